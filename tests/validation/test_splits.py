import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from watchlearn.validation.splits import block_folds, run_folds


def test_few_runs_are_left_out_one_at_a_time():
    assert run_folds("abc", 20) == [[0], [1], [2]]


@given(st.lists(st.integers(0, 9), min_size=1), st.integers(1, 12))
def test_every_run_is_held_out_once_and_with_its_group(groups, most):
    folds = run_folds(groups, most)
    held = [{groups[place] for place in fold} for fold in folds]
    assert sorted(place for fold in folds for place in fold) == list(range(len(groups)))
    assert sum(map(len, held)) == len(set(groups))
    assert len(folds) == min(most, len(set(groups)))


def test_blocks_share_out_the_steps_that_have_weight():
    assert block_folds(np.array([0, 0, 0, 1, 1, 2, 1, 0]), 2) == [slice(0, 5), slice(5, 8)]
    assert block_folds(np.array([1, 0, 1]), 5) == [slice(0, 2), slice(2, 3)]
