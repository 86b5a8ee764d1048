"""Formulas: sparse weighted sums of terms, with round constants, whose threshold separates a contrast.

The wanted steps are often a union of regions, so `covering` cuts off one pure region at a time. Each starts
as one of the `seeds`. Its `boundary` is a robust logistic fit, whose `terms` a `stepwise` search takes from a
`library`. At last its `factors` are rounded, and `writing` gives it the form that a person would.
"""

from watchlearn.induction.solvers.formulas.covering import solve_formulas

__all__ = ["solve_formulas"]
