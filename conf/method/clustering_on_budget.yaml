_target_: annealkit.clustering.budgeted.anneal_partition_on_budget
label: Annealing
