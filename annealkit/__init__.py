"""Simulated annealing for mapping data to the plane and for clustering it."""

__version__ = "0.1.0"
