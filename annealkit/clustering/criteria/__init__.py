"""A criterion and its data in; the labels that minimise it out, by whichever search suits it."""
