"""The kernels that choose tests, against trying every test."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from watchlearn.induction.rules import splits
from watchlearn.induction.rules.refining import least_errors

ROWS = st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=2, max_size=30)


@given(ROWS, st.sampled_from([0.5, 1.0, 8.0]))
def test_each_kind_of_test_has_the_best_merit_of_its_kind(rows, penalty):
    ranks, is_wanted = map(np.array, zip(*rows, strict=True))
    found = np.empty((1, len(splits.KINDS), len(splits.FIELDS)), np.float32)
    flags = np.ones(1, bool)
    places = np.flatnonzero(is_wanted), np.flatnonzero(~is_wanted)
    columns = ranks[None].astype(np.int32), np.array([0, 6]), flags, flags
    splits.best_splits(*columns, *places, penalty, np.zeros(31), np.empty((2, 6), np.int64), found)

    def best(tests):
        return max((np.where(is_wanted, 1, -penalty)[each].sum() for each in tests), default=-np.inf)

    cuts = sorted(set(ranks) - {0})[:-1]
    with_missing = [(ranks == 0) & each for each in (False, True)]
    assert found[0, : splits.AMONG, splits.MERIT].tolist() == [
        best((ranks > cut) | extra for cut in cuts for extra in with_missing),
        best((ranks > 0) & (ranks <= cut) | extra for cut in cuts for extra in with_missing),
        best(ranks == rank for rank in set(ranks)),
        best(ranks != rank for rank in set(ranks)),
    ]


@given(ROWS)
def test_the_least_errors_are_those_of_the_best_threshold(rows):
    values, wanted = map(np.array, zip(*rows, strict=True))
    errors = [np.count_nonzero((values > cut) != wanted) for cut in range(-1, 6)]
    assert least_errors(values[None].astype(float), wanted) == min(*errors, len(rows) - max(errors))
