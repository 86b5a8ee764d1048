"""The learner that finds out what the expert remembers, and learns its own similarity."""
