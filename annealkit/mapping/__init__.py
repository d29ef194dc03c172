"""Mapping patterns to a few dimensions so that their distances are kept."""
