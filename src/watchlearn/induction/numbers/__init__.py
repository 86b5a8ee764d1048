"""Finds rules for an action's numbers.

Start with `rules`, which chooses a constant, a law or a decision list for each number. `laws` finds linear
laws with `least_squares`. `binning` turns numbers into labels, for the searches that need labels.
"""
