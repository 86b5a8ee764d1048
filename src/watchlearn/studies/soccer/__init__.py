"""Floyd and Esfandiari: Comparison of Classifiers for use in a Learning by Demonstration System."""
