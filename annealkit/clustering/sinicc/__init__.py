"""Annealing a labelling under any criterion (Brown and Huntley 1992)."""
