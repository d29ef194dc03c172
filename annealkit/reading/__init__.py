"""A user's file → features or distances, in four steps: formats, layout, kinds and roles."""
