"""Registers whose constants are solved for, so that one threshold on each separates a contrast.

`terms` lists what a register may add up. For each reset or decay, `seeds` picks a few terms by least squares.
`climbing` improves the best seeds by `moves`, with `fitting` on the true, clipped `recursion`. `decimals`
rounds the constants, and `writing` gives the cue. `solver` runs these in turn.
"""

from watchlearn.induction.registers.solver import RegisterSolver

__all__ = ["RegisterSolver"]
