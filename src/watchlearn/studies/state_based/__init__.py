"""Gunaratne, Esfandiari and Fawaz, "A Case-Based Reasoning Approach to Learning State-Based Behavior", 2018."""
