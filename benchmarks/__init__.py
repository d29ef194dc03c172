"""Speed and quality targets, each measured beside its peers in one run."""
