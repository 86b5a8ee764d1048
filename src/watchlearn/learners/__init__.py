"""Learners, the clones that they give, players, and the clone file."""
