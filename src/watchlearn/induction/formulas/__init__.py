"""Formulas: sparse weighted sums of terms, with round constants, whose threshold separates a contrast.

The wanted steps are often a union of regions, so `covering` cuts off one pure region at a time. Each starts
as one of the `seeds`. Its `boundary` is a robust logistic fit, whose terms a `stepwise` search changes: by
small `moves` with terms from a `library`, and then by other `subsets` and by `rearranging`. At last `writing`
rounds its `factors`, and takes the best of its `forms`.
"""

from watchlearn.induction.formulas.covering import solve_formulas

__all__ = ["solve_formulas"]
