"""Odds for an expert who rolls dice: a conditional logit model (McFadden, 1974) on a few cues."""
