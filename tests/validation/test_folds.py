import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import watchlearn as wl
from watchlearn.validation.folds import FOLDS, counted, splits_of


def numbered(lengths, names=None):
    """Runs whose one feature numbers all their steps, so that a step can be followed through a split."""
    ends = np.cumsum(lengths)
    return [
        wl.Run({"n": np.arange(end - length, end)}, np.zeros(length, int), name=names and names[place])
        for place, (length, end) in enumerate(zip(lengths, ends, strict=True))
    ]


def weighted(runs):
    return [seen["n"] for run in runs for seen, w in zip(run.observations, run.weights, strict=True) if w]


@given(st.lists(st.integers(2, 12), min_size=1, max_size=25), st.none() | st.integers(1, 100))
def test_no_step_is_scored_twice_or_after_being_learned_or_without_its_past(lengths, most):
    runs = numbered(lengths)
    splits, starts = splits_of(runs, None, None, most), {run.observations[0]["n"] for run in runs}
    scored = [step for split in splits for step in weighted(split.held_out)]
    assert len(scored) == len(set(scored))
    assert len(scored) == sum(lengths) if most is None else 0 < len(scored) <= most + max(len(splits), FOLDS)
    for split in splits:
        assert not set(weighted(split.train)) & set(weighted(split.held_out))
        assert all(run.observations[0]["n"] in starts for run in split.held_out)


@pytest.mark.parametrize(("runs", "folds"), [(2, 2), (20, 20), (21, 5)])
def test_runs_are_left_out_one_at_a_time_up_to_20(runs, folds):
    assert len(splits_of(numbered([2] * runs), None, None, None)) == folds


def test_one_run_is_left_out_in_contiguous_blocks_with_a_notice(caplog):
    splits = splits_of(numbered([10]), None, None, None)
    assert [weighted(split.held_out) for split in splits] == [[0, 1], [2, 3], [4, 5], [6, 7], [8, 9]]
    assert "contiguous blocks" in caplog.text


def test_a_group_is_left_out_whole():
    runs = numbered([1] * 3, ["game1_a", "game2_a", "game1_b"])
    splits = splits_of(runs, None, r"game\d", None)
    assert [(s.folds[0].name, weighted(s.held_out)) for s in splits] == [("game1", [0, 2]), ("game2", [1])]


def test_the_cap_keeps_short_runs_whole_and_takes_nothing_from_training(caplog):
    (split,) = splits_of(numbered([900]), numbered([100] * 50), None, 1_000)
    assert [len(run) for run in split.held_out] == [100] * 10
    assert counted(split.train) == 900
    assert "Scoring 1,000 of the 5,000 steps" in caplog.text


def test_the_cap_scores_the_start_of_every_long_run():
    (split,) = splits_of(numbered([5]), numbered([20_000] * 3), None, 6_000)
    assert [len(run) for run in split.held_out] == [2_000] * 3


def test_a_run_among_both_training_and_test_is_named(caplog):
    runs = numbered([3, 3], ["one", "two"])
    splits_of(runs, runs[1:], None, None)
    assert "scored too well: 'two'" in caplog.text
