"""Forward selection of cues, by a tree's cross-validated log loss plus the cues' description length.

`selection` adds cues one at a time, and restarts. Each time, `additions` collects a `vocabulary`, from which
`proposals` makes tens of thousands of candidates. The `screen` scores them cheaply, the `pool` keeps and
improves the best, and `cross_validation` decides among a few of those.
"""
