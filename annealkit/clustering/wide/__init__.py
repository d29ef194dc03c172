"""k-means on rows of many columns: matrix products nominate, and exact distances decide."""
