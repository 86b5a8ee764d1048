import numpy as np
import pytest

from watchlearn.validation.sampling import keeping_rare, sample_stretches
from watchlearn.validation.significance import paired_z


def sample(sizes, most, length, labels=None, eligible=None):
    starts = np.cumsum([0, *sizes])
    eligible = np.ones(starts[-1], bool) if eligible is None else eligible
    return sample_stretches(starts, eligible, most, length, np.random.default_rng(0), labels)


def test_stretches_come_from_every_part_of_long_runs():
    steps = sample([50_000, 50_000], 10_000, 100)
    assert len(steps) == 10_000
    assert np.bincount(steps // 10_000) == pytest.approx([1_000] * 10, abs=200)
    assert np.count_nonzero(np.diff(steps) > 1) < 100


def test_short_runs_are_taken_whole():
    assert set(np.bincount(sample([20] * 500, 1_000, 100) // 20)) == {0, 20}


def test_only_eligible_steps_are_taken():
    eligible = np.arange(900) % 3 == 0
    eligible[300:600] = False
    assert eligible[sample([300] * 3, 50, 10, eligible=eligible)].sum() == 50
    assert sample([300] * 3, 500, 10, eligible=eligible).tolist() == np.flatnonzero(eligible).tolist()


def test_rare_actions_are_kept():
    labels = np.zeros(100_000, int)
    labels[[5, 40_000, 99_999]] = 2
    assert labels[sample([100_000], 2_000, 100, labels)].sum() == 6
    kept = keeping_rare(labels, labels >= 0, 2_000, np.random.default_rng(0))
    assert labels[kept].sum() == 6
    assert len(kept) == pytest.approx(2_000, rel=0.1)


def test_paired_z_counts_neighbouring_steps_as_one():
    assert paired_z(np.ones(1_000)) == pytest.approx(10)
    assert paired_z(-np.ones(100), longest_block=1) == pytest.approx(-10)
    assert paired_z(np.zeros(5)) == paired_z(np.zeros(0)) == 0
