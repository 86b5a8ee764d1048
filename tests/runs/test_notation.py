import numpy as np
import pytest

from watchlearn.runs.notation import Notation

HALF_PAST_ONE = 1_700_055_000  # on 15 November 2023, in seconds since 1970


@pytest.mark.parametrize(
    ("notation", "numbers", "expected"),
    [
        (Notation(clock=1.0), [HALF_PAST_ONE, 13.5], [13.5, 13.5]),
        (Notation(clock=1e-3), [HALF_PAST_ONE * 1000, np.nan], [13.5, np.nan]),
        (Notation(missing=("-999", "Bad")), [-999, 3, np.inf], [np.nan, 3, np.inf]),
    ],
)
def test_numbers_are_read_alike_one_by_one_and_together(notation, numbers, expected):
    np.testing.assert_allclose([notation.read(each, "x") for each in numbers], expected)
    np.testing.assert_allclose(notation.read_all(np.array(numbers, float)), expected)


@pytest.mark.parametrize("text", ["13:30", "1:30 PM", "2023-11-15 13:30:00", "15.11.2023 13:30", "13.5"])
def test_a_stamp_is_read_as_its_hour(text):
    assert Notation(clock=0.0).read(text, "when") == 13.5
