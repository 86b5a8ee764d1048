"""Classifiers of fixed-length vectors, to compare with."""
