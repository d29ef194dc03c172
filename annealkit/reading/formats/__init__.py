"""Step 1: a file's bytes → a grid of cells."""
