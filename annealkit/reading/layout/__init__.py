"""Step 2: a grid → a table, without what stands above, between and below its rows."""
