"""Partitioning patterns into clusters."""
