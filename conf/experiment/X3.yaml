defaults:
  - /data: gaussian
  - /method@methods.square_error: criterion_clustering
  - /method@methods.dissimilarity: criterion_clustering
  - /method@methods.thresholded: criterion_clustering
  - _self_

title: Which criterion recovers known clusters (Brown and Huntley 1992)
data: {clusters: 4, size: 30, dimensions: 2, min_separation: 0.3}
factors:
  imbalance: [1, 4, 16]  # the largest cluster over the smallest
  spread: [0.05, 0.1, 0.15]
methods:
  # One annealer, with one budget, and the true number of clusters as its bound.
  square_error: {label: Square error, criterion: square_error, search: sinicc, max_clusters: 4}
  dissimilarity: {label: Dissimilarity, criterion: dissimilarity, search: sinicc, max_clusters: 4}
  thresholded:
    {label: Thresholded, criterion: thresholded, threshold: mean, search: sinicc, max_clusters: 4}
replications: 30
measures: [rand]

tables:
  - {name: differences, kind: differences, measure: rand, against: {method: square_error}}
  - {name: rand, kind: means, measure: rand}
  - {name: anova, kind: anova}
  - {name: times, kind: times}

figures:
  - {name: rand, kind: runs, measure: rand}
  - {name: time, kind: time, measure: rand}
  - name: clusters
    kind: panels
    title: Clusters of very unequal sizes
    levels: {imbalance: greatest, spread: least}
    panels:
      - {show: clusters, method: square_error}
      - {show: clusters, method: dissimilarity}
      - {show: clusters, method: thresholded}
