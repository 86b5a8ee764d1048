"""A register's values and their derivatives, in one pass over the steps."""

import numpy as np

from watchlearn._base.compiled import in_place

LOW, HIGH, RATE = range(3)  # the first columns of the derivatives; the terms' columns follow
N_LIMITS = 3


@in_place
def run_register(
    added: np.ndarray,
    kept: np.ndarray,
    paces: np.ndarray,
    low: float,
    high: float,
    terms: np.ndarray,
    places: np.ndarray,
    values: np.ndarray,
    slopes: np.ndarray,
) -> None:
    """Follow `r = clip(kept * r + added, low, high)` from 0, with forward differentiation.

    Args:
        added, kept: one value for each step. `kept` is 0 at a reset, and otherwise `exp(-rate * paces)`.
        terms: (steps, terms), what one unit of each term's factor would add.
        places: the row of the results that each step is written to, or -1.
        values: gets the register at each row.
        slopes: (rows + 1, 3 + terms); gets its derivatives by `low`, `high`, the rate and each factor.
            The last row is working space.
    """
    running = slopes[-1]
    running[:] = 0
    of_terms = running[N_LIMITS:]
    value = 0.0
    for step in range(len(added)):
        share = kept[step]
        running[LOW] *= share
        running[HIGH] *= share
        running[RATE] = share * (running[RATE] - paces[step] * value)
        value = share * value + added[step]
        if low <= value <= high:
            for term in range(len(of_terms)):
                of_terms[term] = share * of_terms[term] + terms[step, term]
        else:
            running[:] = 0
            running[LOW if value < low else HIGH] = 1
            value = min(max(value, low), high)
        place = places[step]
        if place >= 0:
            values[place] = value
            for column in range(len(running)):
                slopes[place, column] = running[column]
