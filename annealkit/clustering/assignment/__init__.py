"""Each row's cost in each cluster, and limits on sizes, in; the cheapest labels within them out.

This is a flow problem with a node for each cluster, solved by successive shortest paths (Ahuja,
Magnanti and Orlin 1993, "Network Flows"). Each cluster has a price, and each row is always where
its cost plus the price is least. A cluster that would be too large ends with a positive price, and
one that would be too small with a negative one. Prices from similar costs leave few rows to move.
"""

from annealkit.clustering.assignment.solving import assign

__all__ = ["assign"]
