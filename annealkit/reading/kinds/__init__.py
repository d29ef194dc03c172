"""Step 3: a table → the distances that it holds, if it relates objects to each other."""
