"""Finds log odds for an expert who acts at random: a conditional logit model (McFadden, 1974) on a few cues.

`terms` lists the candidate terms, and `search` selects among them. `sums` does so for a smooth
expert who rolls no dice. The fit itself is in `regression.logit`.
"""
