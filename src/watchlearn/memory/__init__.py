"""Cues, and the search for them."""
