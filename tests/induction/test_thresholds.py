"""The best threshold on a signal, against trying every threshold."""

import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from watchlearn.induction.thresholds import best_side, least_errors

VALUES = st.sampled_from([math.nan, -2.5, 0.0, 1.0, 1.25, 2.0, 700.0])
ROWS = st.lists(st.tuples(VALUES, VALUES, st.booleans()), min_size=1, max_size=30)


def every_side(values):
    """Both sides of each threshold. A missing value lies below all others."""
    values = np.nan_to_num(values, nan=-np.inf)
    above = [values >= value for value in values]
    return [*above, *(~each for each in above)]


@given(ROWS)
def test_the_least_errors_are_those_of_the_best_threshold(rows):
    *signals, wanted = map(np.array, zip(*rows, strict=True))
    expected = [min(np.count_nonzero(side != wanted) for side in every_side(each)) for each in signals]
    assert least_errors(np.array(signals), wanted).tolist() == expected


@given(ROWS)
def test_the_best_side_is_that_of_a_threshold_with_the_least_errors(rows):
    values, _, wanted = map(np.array, zip(*rows, strict=True))
    sides = every_side(values)
    least = min(np.count_nonzero(side != wanted) for side in sides)
    best = [side.tolist() for side in sides if np.count_nonzero(side != wanted) == least]
    assert best_side(values, wanted).tolist() in best


def test_no_threshold_lies_between_sums_that_differ_by_rounding_alone():
    assert least_errors(np.array([[0.3, 0.1 + 0.2]]), np.array([False, True])).tolist() == [1]
