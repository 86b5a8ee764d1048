"""What the simulated worlds share.

A program is a generator: given a seeded `random.Random`, it yields the rows of one run, each a dict of
inputs (already rounded) and the `action` that the package chose. Its docstring states the true rule.
"""

from collections.abc import Callable
from typing import NamedTuple

ROWS = 300  # in each run


class Program(NamedTuple):
    run: Callable
    package: str
    licence: str
    noisy: bool


def program(package, licence, noisy=False):
    """Mark a generator as a program. If it is noisy, 1% of its training actions are replaced."""
    return lambda run: Program(run, package, licence, noisy)


def pick(rng, **weights):
    """Draw one of the keywords, in proportion to its value."""
    return rng.choices(list(weights), list(weights.values()))[0]
