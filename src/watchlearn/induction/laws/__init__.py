"""Finds a law: a short formula for one number, with conditions and memory where it needs them.

This is symbolic regression by local search. Start with `search`, which climbs from some `seeds` and `calls`
of blocks. A law grows by the `terms` that a score test picks (`growing`), by `limits`, by `regimes` and by
changes to its `memory`, and it shrinks by `pruning`. `problem` fits each candidate's constants and gives its
price. `tidying` keeps a formula in the form that a person would write, and `writing` turns the best one into
rules.
"""
