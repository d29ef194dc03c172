# Normal clusters with covariance spread² · I, centred at random in the unit hypercube
_target_: experiments.generators.gaussian
min_separation: 0
