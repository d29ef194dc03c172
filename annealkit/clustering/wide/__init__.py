"""k-means on rows of many columns: matrix products nominate, and exact distances decide.

Figures beside the constants are changes of the final error, in means of only one to eight seeds.
The problems were MiniLM's token embeddings, patches of scikit-learn's flower image, gaussian and
heavy-tailed rows, and a plane in 96 dimensions, with k from 20 to 256.
"""
