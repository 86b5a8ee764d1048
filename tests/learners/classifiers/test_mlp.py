import numpy as np
import pytest

import watchlearn as wl


def run_of(law, seed):
    seen = np.random.default_rng(seed).uniform(-1, 1, (400, 2))
    return wl.Run(seen, [law(*row) for row in seen])


def test_it_learns_an_action_of_numbers_alone():
    training, test = (run_of(lambda x, y: np.array([100 * x * y, y]), seed) for seed in (0, 1))
    errors = np.abs(np.subtract(wl.learner("mlp").fit(training).predict(test), test.actions)).mean(axis=0)
    assert (errors < [3, 0.05]).all()


def test_each_name_gets_its_own_numbers():
    def law(x, y):
        return wl.Action("dash", {"power": 50 + 10 * y}) if x > 0 else wl.Action("turn", {"moment": -y})

    clone = wl.learner("mlp").fit(run_of(law, 0))
    assert clone.player().act(np.array([0.5, 0.5])).parameters == pytest.approx({"power": 55}, abs=1)
    assert clone.player().act(np.array([-0.5, 0.5])).parameters == pytest.approx({"moment": -0.5}, abs=0.1)
