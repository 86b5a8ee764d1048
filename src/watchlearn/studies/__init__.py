"""The two papers' experiments, written with the public API alone."""
