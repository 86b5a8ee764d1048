"""The search on logs at its edges."""

import numpy as np
import pytest
from searching import arrays_of

import watchlearn as wl
from watchlearn.induction.selection import machines
from watchlearn.induction.target import Target
from watchlearn.models.odds import as_odds, fit_logit


def test_a_machine_is_learned_from_some_runs_of_a_large_log(monkeypatch):
    monkeypatch.setattr(machines, "_MOST_STEPS", 1_234)
    random = np.random.default_rng(0)
    presses = random.integers(2, size=(300, 20))
    runs = [wl.Run({"key": ["ab"[x] for x in row]}, ["xyz"[n % 3] for n in row.cumsum()]) for row in presses]
    cases = arrays_of(runs)
    found = machines.whole_machine(cases, Target.of_joint_name(cases), True, random)
    assert (found.n_states, found.n_errors, found.is_conclusive) == (3, 0, True)


def test_log_odds_are_fitted_through_missing_and_infinite_values():
    design = np.zeros((6, 2, 1))
    design[:, 1, 0] = [1, 2, -1, -2, np.nan, np.inf]
    assert np.isfinite(fit_logit(as_odds(design), np.array([1, 1, 0, 0, 1, 1]), np.ones(6)).loss)


@pytest.mark.parametrize("levels", [(12.0, 12.5, 14.0, 15.5), (-0.25, 0.1, 40_000.0, 70_000.0)])
def test_a_few_numbers_that_no_pair_can_hold_are_searched_and_explained(levels):
    random = np.random.default_rng(0)
    level = np.repeat(random.choice(levels, 100), 6)
    done = np.where(random.random(200) < 0.5, "open", "shut").repeat(3).tolist()
    run = wl.Run({"level": level}, done)
    assert len(wl.learner("auto", budget=0.5).fit(run).predict(run)) == len(run)
    paired = wl.learner("reactive", cues=["lag(pair(action, level))"]).fit(run)
    assert all(each.cues for each in paired.explanations(run, range(0, 600, 25)))
