"""Racing among a selection's candidates."""

import numpy as np
import pytest

import watchlearn as wl
from watchlearn.learners.cross_validation import CrossValidation
from watchlearn.learners.wrappers import racing


def expert(seed):
    """Two features that matter, one only for a rare action, among three that do not."""
    table = np.random.default_rng(seed).random((2_000, 5))
    actions = np.where(table[:, 3] > 0.98, "rare", np.where(table[:, 1] > 0.5, "high", "low"))
    return wl.Run([dict(zip("abcde", row, strict=True)) for row in table.tolist()], actions.tolist())


@pytest.mark.parametrize("search", ["forward", "backward", "weights"])
@pytest.mark.parametrize("seed", range(2))
def test_a_race_selects_what_full_scores_do_with_fewer_of_them(search, seed, monkeypatch):
    in_full = []
    resampled = CrossValidation.resampled
    monkeypatch.setattr(CrossValidation, "resampled", lambda *given: in_full.append(1) or resampled(*given))
    learner = wl.learner("reactive", select=search)
    raced = learner.fit(expert(seed)).selected
    n_raced = len(in_full)
    monkeypatch.setattr(racing, "_LEAST_STEPS", np.inf)
    assert raced == learner.fit(expert(seed)).selected
    assert {name for name, weight in raced.items() if weight > 0.1} == {"b", "d"}
    assert n_raced < len(in_full) - n_raced
