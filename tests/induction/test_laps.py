import numpy as np

from watchlearn.induction.laps import repeats


def test_laps_are_repeats_unless_they_end_differently_or_lie_in_another_run():
    lap = np.arange(200, dtype=np.float64) % 50
    labels, one_run = np.zeros(200, int), np.array([0, 200])
    assert repeats([lap], labels, one_run)[82:].all()
    assert not repeats([lap], labels, one_run)[:50].any()
    assert not repeats([lap], labels, np.arange(0, 201, 50)).any()
    labels[199] = 1
    assert not repeats([lap], labels, one_run)[[149, 199]].any()
