"""The search on logs at its edges."""

import numpy as np
from searching import arrays_of

import watchlearn as wl
from watchlearn.induction.odds.logit import as_odds, fit_logit
from watchlearn.induction.search import machines
from watchlearn.induction.target import Target


def test_a_machine_is_learned_from_some_runs_of_a_large_log(monkeypatch):
    monkeypatch.setattr(machines, "_MOST_STEPS", 1_234)
    random = np.random.default_rng(0)
    presses = random.integers(2, size=(300, 20))
    runs = [wl.Run({"key": ["ab"[x] for x in row]}, ["xyz"[n % 3] for n in row.cumsum()]) for row in presses]
    cases = arrays_of(runs)
    found = machines.whole_machine(cases, Target.of_joint_name(cases), random)
    assert (found.n_states, found.n_errors, found.is_conclusive) == (3, 0, True)


def test_log_odds_are_fitted_through_missing_and_infinite_values():
    design = np.zeros((6, 2, 1))
    design[:, 1, 0] = [1, 2, -1, -2, np.nan, np.inf]
    assert np.isfinite(fit_logit(as_odds(design), np.array([1, 1, 0, 0, 1, 1]), np.ones(6)).loss)
