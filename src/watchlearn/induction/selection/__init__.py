"""Forward selection of cues for a tree, by its cross-validated log loss plus the cues' description length.

It runs only where rules leave more than slips to explain. Start with `forward`, which adds one cue a round.
In each round, `additions` screens candidates where the tree errs, and `cross_validation` decides among the
best few. `pairs`, `states` and `sums` supply further candidates.
"""
