"""AnnealedKMeans's optimiser: anneal by relocating whole centres, with a local repair after each."""
