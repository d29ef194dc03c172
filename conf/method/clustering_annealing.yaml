_target_: annealkit.clustering.annealing.anneal_partition
label: Annealing
start_factor: 2
max_proposals: 20000
