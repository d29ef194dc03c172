# Cubic grids with edge `spread`, each turned at random
_target_: experiments.generators.lattice
side: 3
