import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import watchlearn as wl
from watchlearn.validation.folds import last_fold, splits_of, unseen
from watchlearn.validation.weights import counted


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
    assert len(scored) == min(sum(lengths), most or np.inf)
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
    runs = numbered([900] + [100] * 50)
    (split,) = splits_of(runs[:1], runs[1:], None, 1_000)
    assert [len(run) for run in split.held_out] == [100] * 10
    assert counted(split.train) == 900
    assert "Scoring 1,000 of the 5,000 steps" in caplog.text


@pytest.mark.parametrize("count", [1, 3, 20])
def test_the_cap_scores_every_part_of_long_runs(count):
    splits = splits_of(numbered([6_000] * count), None, None, 1_000)
    scored = np.concatenate([np.flatnonzero(run.weights) for split in splits for run in split.held_out])
    assert np.bincount(scored // 2_000) == pytest.approx([333] * 3, abs=70)


def assert_apart(splits):
    for split in splits:
        assert split.train
        assert not set(weighted(split.train)) & set(weighted(split.held_out))


def test_copies_and_snapshots_are_left_out_together(caplog):
    one, two, three = numbered([100] * 3, ["one", "two", "three"])
    runs = [one, two[:60], three, two, one]
    splits = splits_of(runs, None, None, None)
    assert [len(split.held_out) for split in splits] == [2, 2, 1]
    assert "Left out together with the runs that they repeat: 'two', 'one'" in caplog.text
    assert_apart([*splits, last_fold(runs), last_fold(runs[::-1])])


def test_a_copy_joins_its_group_to_the_originals():
    a, b, c, d = numbered([100] * 4, ["g1", "g1", "g2", "g3"])
    copy = wl.Run({"n": np.arange(100)}, a.actions, name="g3")
    assert [len(split.held_out) for split in splits_of([a, b, c, d, copy], None, r"g\d", None)] == [4, 1]


@pytest.mark.parametrize(
    "spans", [[(0, 300), (0, 300)], [(0, 100), (0, 300), (0, 200)], [(0, 200), (100, 300)]]
)
def test_snapshots_of_one_log_are_left_out_in_blocks_and_scored_once(spans):
    (log,) = numbered([300])
    runs = [log[start:stop] for start, stop in spans]
    splits = splits_of(runs, None, None, None)
    assert [step for split in splits for step in weighted(split.held_out)] == list(range(300))
    assert_apart([*splits, last_fold(runs)])


def test_test_steps_that_were_learned_are_not_scored(caplog):
    (log,) = numbered([300], ["log"])
    (split,) = splits_of([log[:200]], [log], None, None)
    assert weighted(split.held_out) == weighted(unseen([log], [log[:200]])) == list(range(200, 300))
    assert len(split.held_out[0]) == 300
    assert "Not scoring 200 test steps that are also in the training runs: 'log'" in caplog.text


def test_test_runs_that_are_all_among_the_training_runs_are_not_learned():
    runs = numbered([100] * 3)
    (split,) = splits_of(runs, runs[2:], None, None)
    assert weighted(split.train) == list(range(200))
    assert counted(split.held_out) == 100


def test_runs_that_are_tested_on_themselves_are_left_out_in_turn():
    runs = numbered([100] * 3)
    splits = splits_of(runs, runs, None, None)
    assert len(splits) == 3
    assert_apart(splits)
