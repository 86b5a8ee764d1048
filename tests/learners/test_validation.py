import numpy as np
import pytest
from sklearn.metrics import f1_score

import watchlearn as wl
from watchlearn.clone.clone import cases_of
from watchlearn.learners.registry import recipe
from watchlearn.learners.validation import Validation, _macro_f1, capped_sample
from watchlearn.runs.archive import Archive

REACTIVE, REPEAT = recipe("reactive", {}), recipe("repeat", {})


def cases(*runs):
    return cases_of(Archive.of(runs))


def numbered(first, actions):
    return wl.Run(np.arange(first, first + len(actions), dtype=float), actions)


@pytest.mark.parametrize("like", [REACTIVE, REPEAT])
@pytest.mark.parametrize("count", [1, 2, 7])
def test_each_step_is_scored_once_by_a_fit_that_did_not_learn_it(like, count):
    scored = []
    runs = [numbered(20 * each, ["a", "b"] * 10) for each in range(count)]
    for train, queries in Validation(cases(*runs), like).folds:
        held = [step for query in queries for step in query.columns[0][query.weights > 0]]
        learned = train.columns[0][train.weights > 0]
        assert sorted([*held, *learned]) == list(range(20 * count))
        assert count == 1 or not set(np.array(held) // 20) & set(learned // 20)
        scored += held
    assert scored == list(range(20 * count))


def test_a_held_out_block_keeps_its_past():
    # Repeating is wrong only where the action changes, and not at the blocks' starts.
    validation = Validation(cases(numbered(0, ["a"] * 45 + ["b"] * 5)), REPEAT)
    assert validation(REPEAT) == pytest.approx((90 / 91 + 8 / 9) / 2)


def test_a_capped_sample_keeps_the_rare_action():
    actions = np.where(np.arange(20_000) % 1_000 == 7, "kick", "dash")
    chosen = capped_sample(cases(numbered(0, actions)), 500, stretch=1)
    assert len(chosen) == 500 and (actions[chosen] == "kick").sum() == 20


def test_the_weighted_score_is_scikit_learns():
    random = np.random.default_rng(0)
    truth, predicted, weights = random.choice([0, 2, 3], 50), random.integers(5, size=50), random.random(50)
    expected = f1_score(truth, predicted, labels=[0, 2, 3], average="macro", sample_weight=weights)
    assert _macro_f1(truth, predicted, weights) == pytest.approx(expected)


def test_resampled_scores_spread_by_the_standard_error():
    random = np.random.default_rng(0)
    validation = Validation(cases(wl.Run(random.random(400), random.integers(2, size=400))), REACTIVE)
    scores = validation.resampled(REACTIVE)
    assert scores.mean() == pytest.approx(validation(REACTIVE), abs=0.01)
    assert scores.std() == pytest.approx((0.25 / 400) ** 0.5, rel=0.3)


def test_angles_err_the_shorter_way():
    runs = [wl.Run([[0]], [angle], kinds={"action": "angle"}) for angle in (179.5, -179.5)]
    assert Validation(cases(*runs), REACTIVE)(REACTIVE) == pytest.approx(-1 / 360)
