"""Gunaratne et al. (2018): A Case-Based Reasoning Approach to Learning State-Based Behavior."""
