"""Finds registers: running sums with resets, bounds or decay, on which a threshold separates a contrast.

Start with `model`, which is what the search varies, and `solver`, which runs these stages in turn.

1. `seeds` picks a few of the `terms` by least squares, or `reading` turns a cue in use into a model.
2. `climbing` improves the model by `moves` (ranked by `score_test`) and `rewrites`.
3. `decimals` rounds the constants, `writing` makes the cues, and `thresholds` scores them.

Every stage uses `fitting`, which runs the `recursion` on a `problem`: a contrast in the order of a `track`.
"""

from watchlearn.induction.registers.solver import RegisterSolver

__all__ = ["RegisterSolver"]
