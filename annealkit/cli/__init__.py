"""The `annealkit` command, for users' own files."""
