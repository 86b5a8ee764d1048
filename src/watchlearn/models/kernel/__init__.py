"""Kernel ridge regression over the stored cases, in a learned metric, for names and for numbers.

Start with `table`, the fitted model. `fitting` makes one: `inputs` gives the coordinates, `tuning` chooses
the metric, and `ridge` solves for the coefficients. `multimodal` handles targets that must not be averaged.
"""
