"""Finds hidden modes: a statechart whose mode tells the labels apart.

`chart` is what the search varies, and `guards` has the tests that its transitions may make. `replay` scores a
chart on some steps. `annealing` improves one by the `edits` that its errors suggest, and `writing` makes the
result a cue, with a name for each mode.
"""
