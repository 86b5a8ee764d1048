"""Finds formulas: short weighted sums with round constants, on which a threshold separates a contrast.

Start with `covering`, which cuts off one region at a time in which nearly all `examples` have one answer.
Each region's `boundary` is a logistic fit to some `terms`, and starts as one of the `seeds`.

`stepwise` improves the terms. It tries small `moves` first, with new terms from `library` and `origins`. Then
it tries other `subsets` of terms, and `rearranging`. An `approximation` ranks these without a fit. Last,
`writing` rounds the factors and chooses among the `forms` of the sum.
"""

from watchlearn.induction.formulas.covering import solve_formulas

__all__ = ["solve_formulas"]
