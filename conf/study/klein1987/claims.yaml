# The thesis's sixteen claims. In each comparison, the claim is that `greater` exceeds `less`.

cooling:
  text: Slower cooling gives maps with lower stress (less error in their distances)
  where: §4.5
  experiments: [M1, M2, M3, M4]
  label: stress, fastest ÷ slowest δ
  measure: stress
  greater: &fastest {method: annealing, levels: {delta: greatest}}
  less: &annealing {method: annealing, levels: {delta: least}}

tight:
  text: Cooling speed matters more for tight clusters
  where: §6.1
  experiments: [M1, M3]
  label: that ratio, least ÷ greatest σ
  measure: stress
  greater: {greater: *fastest, less: *annealing, levels: {spread: least}}
  less: {greater: *fastest, less: *annealing, levels: {spread: greatest}}

stress:
  text: Annealing reaches lower stress than gradient descent
  where: §4.2, §6.1
  experiments: [M2, M3, M4]
  measure: stress
  less: *annealing
  comparisons:
    - label: stress, Sammon ÷ annealing
      greater: &sammon {method: [sammon_mf0.3, sammon_mf0.6], best_by: stress}
    - label: stress, descent on eq. 1 ÷ annealing
      greater: {method: descent_absolute}
      beside: true
      part: against descent on the same stress

as-good:
  text: Annealing maps as well as gradient descent (at most 5% worse)
  where: abstract, §4.1
  experiments: M1
  label: stress, Sammon ÷ annealing, above 0.95
  measure: stress
  greater: *sammon
  less: *annealing
  tolerance: 0.05

headline:
  text: On large, tight gaussian clusters, annealing maps with lower stress and keeps structure better than gradient descent
  where: abstract
  experiments: M3
  levels: {spread: 0.01}
  greater: *sammon
  less: *annealing
  comparisons:
    - {label: "stress at σ = 0.01, Sammon ÷ annealing", measure: stress, part: stress}
    - {label: "alocal at σ = 0.01, Sammon ÷ annealing", measure: alocal, part: alocal}
    - {label: "adist at σ = 0.01, Sammon ÷ annealing", measure: adist, part: adist}

global:
  text: Annealing keeps the distances between clusters better than gradient descent
  where: §4.5
  experiments: [M3, M4]
  label: adist, Sammon ÷ annealing
  measure: adist
  greater: *sammon
  less: *annealing

local-gaussian:
  text: Annealing keeps the widths of gaussian clusters better than gradient descent
  where: §4.5
  experiments: M3
  label: alocal, Sammon ÷ annealing
  measure: alocal
  greater: *sammon
  less: *annealing

local-lattice:
  text: Gradient descent keeps the widths of grid-shaped clusters better than annealing
  where: §4.5
  experiments: M4
  label: alocal, annealing ÷ Sammon
  measure: alocal
  greater: *annealing
  less: *sammon

eigen:
  text: On large sets, principal components keep the distances between clusters worse than annealing
  where: §4.3, §4.4
  experiments: [M3, M4]
  label: adist, eigenvector ÷ annealing
  measure: adist
  greater: {method: eigenvector}
  less: *annealing

scaling:
  text: Annealing is slower than gradient descent, less so on large sets
  where: §6.1
  measure: cpu_seconds
  comparisons:
    - label: CPU, annealing ÷ Sammon
      experiments: [M2, M3, M4]
      greater: *annealing
      less: *sammon
      part: slower
    - label: that ratio, small ÷ large sets
      experiments: [M3, M4]
      greater: {experiment: M2, greater: *annealing, less: *sammon}
      less: {greater: *annealing, less: *sammon}
      part: less so on large sets

forgy-fast:
  text: Forgy's k-means finds the true clusters better than fast annealing
  where: §5.1
  averaged_over: n_clusters
  experiments: C1
  label: Rand, Forgy − annealing
  measure: rand
  greater: {method: forgy}
  less: {method: annealing}

forgy-slow:
  text: Slow annealing finds the true clusters as well as Forgy's k-means, where they are tight
  where: §5.3
  averaged_over: n_clusters
  experiments: C1
  label: Rand, slow annealing − Forgy, above −0.02
  measure: rand
  greater: {method: annealing_slow}
  less: &forgy_beside_slow {method: forgy, in_cells_of: annealing_slow}
  tolerance: 0.02

true-k:
  text: The true clusters are found best when their number is given right, and when they are tight
  where: §5.1
  averaged_over: n_clusters
  experiments: C1
  measure: rand
  comparisons:
    - {label: "Rand of annealing, at k = 4 − at 2", greater: {method: annealing, levels: {n_clusters: 4}}, less: {method: annealing, levels: {n_clusters: 2}}}
    - {label: "Rand of annealing, at k = 4 − at 3", greater: {method: annealing, levels: {n_clusters: 4}}, less: {method: annealing, levels: {n_clusters: 3}}}
    - {label: "Rand of annealing, at k = 4 − at 5", greater: {method: annealing, levels: {n_clusters: 4}}, less: {method: annealing, levels: {n_clusters: 5}}}
    - {label: "Rand of annealing, at k = 4 − at 6", greater: {method: annealing, levels: {n_clusters: 4}}, less: {method: annealing, levels: {n_clusters: 6}}}
    - {label: "Rand of annealing, at k = 4 − at 7", greater: {method: annealing, levels: {n_clusters: 4}}, less: {method: annealing, levels: {n_clusters: 7}}}
    - {label: "Rand of annealing, at k = 4 − at 8", greater: {method: annealing, levels: {n_clusters: 4}}, less: {method: annealing, levels: {n_clusters: 8}}}
    - {label: "Rand of annealing, at σ = 0.05 − at 0.1", greater: {method: annealing, levels: {spread: 0.05}}, less: {method: annealing, levels: {spread: 0.1}}}
    - {label: "Rand of annealing, at σ = 0.1 − at 0.15", greater: {method: annealing, levels: {spread: 0.1}}, less: {method: annealing, levels: {spread: 0.15}}}
    - {label: "Rand of annealing, at σ = 0.15 − at 0.2", greater: {method: annealing, levels: {spread: 0.15}}, less: {method: annealing, levels: {spread: 0.2}}}
    - {label: "Rand of Forgy, at k = 4 − at 2", greater: {method: forgy, levels: {n_clusters: 4}}, less: {method: forgy, levels: {n_clusters: 2}}}
    - {label: "Rand of Forgy, at k = 4 − at 3", greater: {method: forgy, levels: {n_clusters: 4}}, less: {method: forgy, levels: {n_clusters: 3}}}
    - {label: "Rand of Forgy, at k = 4 − at 5", greater: {method: forgy, levels: {n_clusters: 4}}, less: {method: forgy, levels: {n_clusters: 5}}}
    - {label: "Rand of Forgy, at k = 4 − at 6", greater: {method: forgy, levels: {n_clusters: 4}}, less: {method: forgy, levels: {n_clusters: 6}}}
    - {label: "Rand of Forgy, at k = 4 − at 7", greater: {method: forgy, levels: {n_clusters: 4}}, less: {method: forgy, levels: {n_clusters: 7}}}
    - {label: "Rand of Forgy, at k = 4 − at 8", greater: {method: forgy, levels: {n_clusters: 4}}, less: {method: forgy, levels: {n_clusters: 8}}}
    - {label: "Rand of Forgy, at σ = 0.05 − at 0.1", greater: {method: forgy, levels: {spread: 0.05}}, less: {method: forgy, levels: {spread: 0.1}}}
    - {label: "Rand of Forgy, at σ = 0.1 − at 0.15", greater: {method: forgy, levels: {spread: 0.1}}, less: {method: forgy, levels: {spread: 0.15}}}
    - {label: "Rand of Forgy, at σ = 0.15 − at 0.2", greater: {method: forgy, levels: {spread: 0.15}}, less: {method: forgy, levels: {spread: 0.2}}}

stopping:
  text: When annealing stops, its moves at each temperature, and the two together all affect the clusters' square error
  where: §5.2
  averaged_over: [epsilon, chain_length]
  experiments: C2
  measure: square_error
  test: nonzero
  comparisons:
    - label: square error, greatest − least ε
      greater: &early_stop {method: annealing, levels: {epsilon: greatest}}
      less: &late_stop {method: annealing, levels: {epsilon: least}}
      part: ε
    - label: square error, least − greatest L
      greater: &short_chains {method: annealing, levels: {chain_length: least}}
      less: &long_chains {method: annealing, levels: {chain_length: greatest}}
      part: L
    - label: ε's effect, least − greatest L
      greater: {greater: *early_stop, less: *late_stop, levels: {chain_length: least}}
      less: {greater: *early_stop, less: *late_stop, levels: {chain_length: greatest}}
      part: ε × L

gamma:
  text: How well clusters fit the data's distances depends on when annealing stops, but not on its moves at each temperature
  where: §5.2, resting on a table with an erratum
  averaged_over: [epsilon, chain_length]
  experiments: C2
  measure: gamma
  comparisons:
    - {label: "Γ, least − greatest ε", greater: *late_stop, less: *early_stop, test: nonzero, part: ε}
    - label: Γ, greatest − least L, within ±0.02
      greater: *long_chains
      less: *short_chains
      test: within
      tolerance: 0.02
      part: L

impractical:
  text: Annealing clusters far more slowly than Forgy's k-means
  where: §5.3
  averaged_over: n_clusters
  experiments: C1
  measure: cpu_seconds
  comparisons:
    - {label: "CPU, annealing ÷ Forgy", greater: {method: annealing}, less: {method: forgy}}
    - label: CPU, slow annealing ÷ Forgy
      greater: {method: annealing_slow}
      less: *forgy_beside_slow
      beside: true
      part: when slow
