"""Step 4: a table of features → which of its columns they are, and which rows have them all."""
