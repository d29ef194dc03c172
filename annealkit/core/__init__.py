"""The annealing core: a move, a chain and a schedule, and the loop that runs them."""
