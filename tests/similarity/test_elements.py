import numpy as np
import pytest

import watchlearn as wl
from watchlearn.similarity.scale import training_range


def similarity(stored, value, kind=None, **options):
    """Of `value` to the first of the stored ones."""
    kinds = {"x": kind} if kind else None
    run = wl.Run([{"x": x} for x in stored], ["a"] * len(stored), kinds=kinds)
    clone = wl.learner("reactive", **options).fit(run.with_weights([1] + [0] * (len(stored) - 1)))
    return clone.explain(wl.Run([{"x": value}], ["a"]), 0).cases[0].similarity


@pytest.mark.parametrize(
    ("stored", "value", "kind", "expected"),
    [
        ([2, 0, 10], 5, None, 0.7),
        ([10, 0], 12, None, 0.8),
        ([10, 0], 25, None, 0),
        ([10, 0], np.inf, None, 1),
        ([10, 0], -np.inf, None, 0),
        ([8, 0, np.inf], np.inf, None, 8 / 9),
        ([0, 8, -np.inf], -3.4e38, None, 8 / 9),
        ([7, 7], np.inf, None, 0),
        ([np.inf, 0, 1], np.inf, None, 1),
        ([7, 7], 7, None, 1),
        ([7, 7], 7.001, None, 0),
        ([None, 1, 2], None, None, 1),
        ([None, 1, 2], 2, None, 0),
        ([2, 1, None], np.nan, None, 0),
        ([350, 0], 8, "angle", 0.9),
        ([-180, 0], 180, "angle", 1),
        ([0, 1], np.pi / 2, "radians", 0.5),
        ([5, 0, 100], 6, "category", 0),
        ([5, 0, 100], "5", "category", 1),
        (["red", "blue"], "pink", None, 0),
        ([1e15, 1e15 + 10], 1e15 + 1, None, 0.9),
        ([0, 1e-30], 2.5e-31, None, 0.75),
    ],
)
def test_two_values(stored, value, kind, expected):
    assert similarity(stored, value, kind) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("compare", "stored", "value", "expected"),
    [
        ("equal", [1, 0, 100], 2, 0),
        ("within(0.1)", [0.7, 0], 0.8, 1),
        ("within(0.1)", [0.7, 0], 0.81, 0),
        ("linear(4)", [1, 100], 2, 0.75),
        ({("red", "pink"): 0.5}, ["red", "blue"], "pink", 0.5),
        ({("red", "pink"): 0.5}, ["pink", "blue"], "red", 0.5),
        (lambda a, b: min(a, b) / max(a, b), [2, 100], 8, 0.25),
    ],
)
def test_a_chosen_similarity(compare, stored, value, expected):
    assert similarity(stored, value, compare={"x": compare}) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("wild", [1e9, -1e9, 1e30])
def test_one_wild_value_does_not_flatten_a_feature(wild):
    assert training_range(np.array([*range(11), wild])) == (0, 10)
    assert similarity([*range(11), wild], 1) == pytest.approx(0.9)


def test_a_rare_flag_and_a_long_tail_are_not_wild():
    assert training_range(np.array([0.0] * 999 + [1])) == (0, 1)
    assert training_range(2.0 ** np.arange(30)) == (1, 2**29)


def test_weights_are_proportions():
    run = wl.Run([{"x": 0, "y": 0}, {"x": 1, "y": 1}], ["a", "b"], weights=[1, 0])
    query = wl.Run([{"x": 0, "y": 1}], ["a"])
    for x, y in [(3, 1), (0.003, 0.001), (3e9, 1e9)]:
        why = wl.learner("reactive", weights={"x": x, "y": y}).fit(run).explain(query, 0)
        assert why.cases[0].similarity == 0.75


def test_the_widest_observation_does_not_overflow():
    run = wl.Run(np.random.default_rng(0).random((3, 10_000)), ["a", "b", "c"])
    for name in ("reactive", "tb", "k-ordered", "ordered", "weighted"):
        assert wl.learner(name, neighbours=1).fit(run).predict(run) == run.actions


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": {"sped": 2}}, "Did you mean 'speed'"),
        ({"weights": {"speed": -1}}, "The weight of 'speed' is -1"),
        ({"weights": 2}, "weights.FEATURE=VALUE"),
        ({"compare": {"gear": "within(1)"}}, "'gear' is a category"),
        ({"compare": {"speed": "near"}}, "Give 'equal'"),
        ({"compare": {"speed": "linear(0)"}}, "Give 'equal'"),
        ({"compare": {"gear": {("low", "high"): 2}}}, "from 0 to 1"),
        ({"compare": {"speed": lambda a, b: 2}}, "outside 0 to 1"),
        ({"compare": {"speed": lambda a, b: None}}, "outside 0 to 1"),
    ],
)
def test_bad_weights_and_similarities_are_named(options, message):
    run = wl.Run([{"speed": 1, "gear": "low"}, {"speed": 2, "gear": "high"}], ["a", "b"])
    with pytest.raises(wl.InputError, match=message):
        wl.learner("reactive", **options).fit(run).predict(run)


def test_infinity_is_novel_only_on_a_side_where_no_case_has_it():
    run = wl.Run({"x": [*range(11), np.inf]}, ["a"] * 12)
    query = wl.Run({"x": [np.inf, -np.inf]}, ["a"] * 2)
    assert [why.novel for why in wl.learner("reactive").fit([run, run]).explanations(query)] == [False, True]
