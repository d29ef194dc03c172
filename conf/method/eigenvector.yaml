_target_: annealkit.mapping.eigenvector.eigenvector_projection
label: Eigenvector
