"""Kernel ridge regression over the stored cases, in a learned metric, for names and for numbers."""
