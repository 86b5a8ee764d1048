import numpy as np
import pytest

import watchlearn as wl
from watchlearn.clone.clone import cases_of
from watchlearn.learners.cross_validation import CrossValidation
from watchlearn.learners.registry import recipe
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
    for train, queries in CrossValidation(cases(*runs), like).folds:
        held = [step for query in queries for step in query.columns[0][query.weights > 0]]
        learned = train.columns[0][train.weights > 0]
        assert sorted([*held, *learned]) == list(range(20 * count))
        assert count == 1 or not set(np.array(held) // 20) & set(learned // 20)
        scored += held
    assert scored == list(range(20 * count))


@pytest.mark.parametrize("like", [REACTIVE, REPEAT])
@pytest.mark.parametrize("logs", [1, 2, 7])
def test_a_step_is_not_learned_from_a_copy_of_its_run(like, logs):
    runs = [numbered(100 * each, ["a", "b"] * 50) for each in range(logs)]
    for train, queries in CrossValidation(cases(*runs, *(run[:60] for run in runs)), like).folds:
        held = {step for query in queries for step in query.columns[0][query.weights > 0]}
        assert held and train.weights.any()
        assert not held & set(train.columns[0][train.weights > 0])


def test_a_held_out_block_keeps_its_past():
    folds = CrossValidation(cases(numbered(0, ["a"] * 45 + ["b"] * 5)), REPEAT).folds
    assert [(len(query), np.count_nonzero(query.weights)) for _, (query,) in folds] == [
        (stop, 10) for stop in range(10, 51, 10)
    ]


def test_steps_of_weight_0_stay_as_the_past_of_those_that_count():
    run = numbered(0, ["a", "b"] * 10).with_weights([0, 0, 0, 1] * 5)
    _, (query,) = CrossValidation(cases(run), REPEAT).folds[-1]
    assert query.columns[0].tolist() == list(range(20))


def test_a_capped_sample_keeps_the_rare_action():
    actions = np.where(np.arange(20_000) % 1_000 == 7, "kick", "dash")
    train, _ = CrossValidation(cases(numbered(0, actions)), REACTIVE, 500).folds[0]
    assert len(train) == 500
    assert (actions[train.columns[0].astype(int)] == "kick").sum() == 20


def test_resampled_scores_spread_by_the_standard_error():
    random = np.random.default_rng(0)
    run = wl.Run(random.random(400), random.integers(2, size=400))
    validation = CrossValidation(cases(run), REACTIVE)
    scores = validation.resampled(validation.models(REACTIVE))
    assert scores.mean() == pytest.approx(wl.evaluate(run, "reactive").results[0].macro_f1, abs=0.01)
    assert scores.std() == pytest.approx((0.25 / 400) ** 0.5, rel=0.3)


def test_angles_err_the_shorter_way():
    runs = [wl.Run([[0]], [angle], kinds={"action": "angle"}) for angle in (179.5, -179.5)]
    validation = CrossValidation(cases(*runs), REACTIVE)
    assert validation.resampled(validation.models(REACTIVE)) == pytest.approx(-1 / 360)
