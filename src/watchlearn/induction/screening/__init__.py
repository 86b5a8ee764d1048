"""Finding useful cues among tens of thousands.

A `vocabulary` holds the values and events that cues are made from.
`tiers` combines those with every operator, in `families`.
The `screen` scores each family cheaply.
The `pool` keeps the best candidates, and improves them by `mutations`.
"""
