"""The search for a program that explains the actions. `induce.py` is its entry, and `loop.py` its loop."""
