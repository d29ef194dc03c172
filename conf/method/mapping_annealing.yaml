_target_: annealkit.mapping.annealing.anneal_map
label: Annealing
window: 10
first_move: 0.05
shrink: 0.9
max_proposals: 20000
