"""The learner that finds out what the expert remembers, and learns its own similarity."""

from watchlearn.learners.auto.recipe import finalists

__all__ = ["finalists"]
