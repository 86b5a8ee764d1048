"""The search on logs at its edges."""

import numpy as np
import pytest
from searching import sample_of

import watchlearn as wl
from watchlearn.induction.automata import whole


def test_a_machine_is_learned_from_some_runs_of_a_large_log(monkeypatch):
    monkeypatch.setattr(whole, "_MOST_STEPS", 1_234)
    random = np.random.default_rng(0)
    presses = random.integers(2, size=(300, 20))
    runs = [wl.Run({"key": ["ab"[x] for x in row]}, ["xyz"[n % 3] for n in row.cumsum()]) for row in presses]
    sample = sample_of(runs)
    found = whole.whole_machine(sample, random)
    answers = sample.signals[sample.meanings.recoded(found.cue, sample.target.meaning)]
    assert (len(found.cue.constants[0]), found.is_conclusive) == (3, True)
    assert answers.tolist() == sample.labels.tolist()


@pytest.mark.parametrize("levels", [(12.0, 12.5, 14.0, 15.5), (-0.25, 0.1, 40_000.0, 70_000.0)])
def test_a_few_numbers_that_no_pair_can_hold_are_searched_and_explained(levels):
    random = np.random.default_rng(0)
    level = np.repeat(random.choice(levels, 100), 6)
    done = np.where(random.random(200) < 0.5, "open", "shut").repeat(3).tolist()
    run = wl.Run({"level": level}, done)
    assert len(wl.learner("auto", budget=0.5).fit(run).predict(run)) == len(run)
    paired = wl.learner("reactive", cues=["lag(pair(action, level))"]).fit(run)
    assert all(each.cues for each in paired.explanations(run, range(0, 600, 25)))
