"""Dissimilarities and k in; medoids and labels out, by annealing over relocations of medoids."""
