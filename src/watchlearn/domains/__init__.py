"""The two papers' worlds."""
