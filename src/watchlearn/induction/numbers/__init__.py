"""Finds rules for an action's numbers.

Start with `rules`, which gives each number a law (see `induction/laws`) or a decision list. `binning` turns
numbers into labels, for the searches that need labels.
"""
