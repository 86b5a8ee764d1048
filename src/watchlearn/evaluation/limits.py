"""A default that `--help` shows, kept apart so that showing it loads no NumPy."""

MAX_STEPS = 30_000  # scored by one evaluation
