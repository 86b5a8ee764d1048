"""Fitted models: trees, forests, kernels and local fits. They know nothing of the search that chose them."""
