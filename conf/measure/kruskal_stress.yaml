_target_: annealkit.mapping.quality.kruskal_stress
label: Kruskal's stress-1
of: [patterns, embedding]
better: lower
meaning: How far a map, of any size, breaks the order of the distances. 0 is not at all, and 0.2 is poor.
