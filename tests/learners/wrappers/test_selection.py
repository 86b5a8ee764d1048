import numpy as np
import pytest

import watchlearn as wl
from watchlearn.learners.wrappers import feature_search as search

NAMES = list("abcdef")


def chasing(seed, steps=150):
    """The action depends on the ball and the light, and not on the flags or the noise."""
    random = np.random.default_rng(seed)
    observations = [
        {
            "noise": random.random(),
            "light": ["red", "green"][random.integers(2)],
            "ball": [{"distance": float(random.integers(2))}],
            "flag": [{"distance": each} for each in random.random(random.integers(3))],
        }
        for _ in range(steps)
    ]
    return wl.Run(observations, [f"{seen['light']} {seen['ball'][0]['distance']}" for seen in observations])


@pytest.mark.parametrize("way", [search.forward, search.backward, search.either, search.climb])
def test_a_search_keeps_what_helps_and_nothing_else(way):
    worth = {"b": 0.3, "e": 0.1, "c": -0.2, "d": search.MARGIN / 2}
    assert way(NAMES, lambda kept: sum(worth.get(name, 0) for name in kept)) == {"b": 1, "e": 1}


def test_features_that_help_only_together_are_found():
    def score(kept):
        return float({"c", "e"} <= kept.keys())

    assert len(search.forward(NAMES, score)) == 1
    assert search.either(NAMES, score) == {"c": 1, "e": 1}


def test_a_gain_within_the_noise_adds_nothing():
    gains = {"a": np.array([1, 1]), "b": np.array([0.3, -0.1]), "c": np.array([0.02, 0.01])}
    assert search.forward(list(gains), lambda kept: sum(gains[name] for name in kept)) == {"a": 1, "c": 1}


def test_small_losses_do_not_add_up():
    assert len(search.backward(NAMES, lambda kept: 0.4 * search.MARGIN * len(kept))) == 4


def test_backward_search_is_linear_in_the_features():
    asked = set()

    def score(kept):
        asked.add(frozenset(kept))
        return float("7" in kept)

    assert search.backward([str(each) for each in range(100)], score) == {"7": 1}
    assert len(asked) < 300


def test_climbing_finds_a_weight_that_no_subset_has():
    def score(kept):
        return kept.get("a", 0) + (0.5 - abs(np.log2(kept["b"]) + 4) / 6 if "b" in kept else 0)

    assert search.climb(["a", "b"], score) == {"a": 1, "b": 1 / 16}


@pytest.mark.parametrize(
    "spec",
    [*(f"reactive:select={way}" for way in ("true", "forward", "backward", "weights")), "tree:select=true"],
)
def test_a_learner_keeps_the_features_and_types_that_the_expert_uses(spec):
    clone = wl.learner(spec).fit(chasing(0))
    assert clone.selected == {"light": 1, "ball": 1}
    assert clone.predict(chasing(1)) == chasing(1).actions


def test_a_learner_that_looks_back_keeps_a_feature_that_matters_later():
    table = np.random.default_rng(0).integers(2, size=(300, 3))
    run = wl.Run(table, np.roll(table[:, 1], 1))
    assert wl.learner("tree:window=1,select=true").fit(run).selected == {"x2": 1}


def test_actions_that_are_numbers_select_by_their_error():
    table = np.random.default_rng(0).random((100, 3))
    assert wl.learner("reactive:select=true,adapt=nearest").fit(wl.Run(table, table[:, 2])).selected == {
        "x3": 1
    }


def test_steps_of_weight_zero_have_no_say():
    table = np.random.default_rng(0).integers(2, size=(400, 2))
    run = wl.Run(table, np.r_[table[:300, 0], table[300:, 1]], weights=[0] * 300 + [1] * 100)
    assert wl.learner("tree:select=true").fit(run).selected == {"x2": 1}


def test_what_cannot_be_selected_is_refused():
    with pytest.raises(wl.InputError, match="Did you mean 'forward'"):
        wl.learner("tree:select=forwards")
    with pytest.raises(wl.InputError, match="the limit for select is 500"):
        wl.learner("tree:select=true").fit(wl.Run(np.zeros((2, 501)), ["a", "b"]))
