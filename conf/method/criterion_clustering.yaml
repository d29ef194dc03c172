_target_: annealkit.clustering.sinicc.fitting.criterion_clustering
label: CriterionClustering
criterion: square_error
