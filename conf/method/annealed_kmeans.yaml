_target_: annealkit.clustering.relocation.fitting.annealed_kmeans
label: AnnealedKMeans
