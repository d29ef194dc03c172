# Clusters whose points are all `spread` apart, and which all face the same way
_target_: experiments.generators.simplex
