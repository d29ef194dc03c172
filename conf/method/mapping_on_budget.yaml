_target_: annealkit.mapping.annealing.anneal_map_on_budget
label: Annealing
