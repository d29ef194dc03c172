"""Each number that a command prints, in a few words."""

from collections.abc import Mapping

from annealkit.inputs.parameters import Stress

STRESS_NAMES: Mapping[Stress, str] = {
    "sammon": "Sammon's stress",
    "absolute": "absolute stress",
    "raw": "raw stress",
    "ordinal": "Kruskal's stress-1",
}
KRUSKAL = STRESS_NAMES["ordinal"]

MEANINGS = {
    "Sammon's stress": "the squared errors of the distances, with near pairs counting more. 0 is exact",
    "absolute stress": "the errors of the distances, each as a share of its own size. 0 is exact",
    "raw stress": "the sum of the squared errors of the distances, in the data's units. 0 is exact",
    KRUSKAL: "how far the map breaks the order of the dissimilarities. Kruskal called 0.05 good, "
    "0.1 fair and 0.2 poor",
    "alocal": "how much the map changes the spreads of the labelled groups. 0 is not at all",
    "adist": "how much it changes the distances between those groups. 0 is not at all",
    "square_error": "the sum of the squared distances from the rows to their clusters' means",
    "criterion": "the sum of dissimilarities that was minimised",
    "threshold": "pairs that are nearer than this attract each other, and others repel",
    "gamma": "how well the distances between clusters follow those between their rows. 1 is best",
    "silhouette": "how much nearer rows are to their own cluster than to the next. 1 is best, and "
    "below 0.25 the clusters are faint",
    "rand": "agreement with the label (the adjusted Rand index). 1 is full, and 0 is chance",
}
