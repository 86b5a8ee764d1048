"""Compiled kernels and indexes that find the best cases."""
