"""Scores of learners on held-out runs."""
