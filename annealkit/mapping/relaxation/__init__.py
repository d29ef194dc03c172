"""SammonMapping's optimiser: annealed pairwise relaxation, then a quasi-Newton polish."""
