"""Cues whose constants are solved for, and not enumerated. Each solver is given a `Contrast`."""
