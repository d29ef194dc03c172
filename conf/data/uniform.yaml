# No clusters: uniform in the unit hypercube
_target_: experiments.generators.uniform
