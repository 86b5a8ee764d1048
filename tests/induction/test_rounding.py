import math

import pytest

from watchlearn.induction.rounding import roundest


@pytest.mark.parametrize(
    ("low", "high", "number"),
    [
        (-1, 3, 0),
        (19.93, 20.4, 20),
        (7.31, 7.72, 7.5),
        (24, 25, 24),
        (3e9 + 0.5, 3e9 + 2, 3e9 + 1),
        (3.2, math.inf, 5),
    ],
)
def test_the_roundest_number_in_a_gap(low, high, number):
    assert roundest(low, high) == number
