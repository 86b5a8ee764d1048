import numpy as np
import pytest

import watchlearn as wl
from watchlearn.clone.clone import fitted_of


def fit(*runs):
    return wl.learner("reactive").fit(runs)


def test_kinds_are_inferred_unless_given():
    seen = [{"speed": 1, "gear": "low", "lit": True, "id": 7, "turn": 5, "ball": [{"turn": 1, "size": 2}]}]
    schema = fitted_of(fit(wl.Run(seen, ["a"], kinds={"id": "category", "turn": "angle"}))).schema
    assert [each.kind for each in schema.features] == ["number", "category", "category", "category", "angle"]
    assert {each.name: each.kind for each in schema.sets[0].attributes} == {"size": "number", "turn": "angle"}


@pytest.mark.parametrize(
    ("actions", "kinds", "names"),
    [([5.0, 7.0], {}, [5, 7]), ([5.5, 7.0], {}, [None]), ([5, 7], {"action": "number"}, [None])],
)
def test_a_few_whole_numbers_are_names(actions, kinds, names):
    run = wl.Run([[0], [1]], actions, kinds=kinds)
    assert list(fit(run).probabilities(run)[0]) == names
    assert fit(run).predict(run) == actions


def test_features_match_by_name_and_bare_values_by_position():
    clone = fit(wl.Run([{"x": 0, "y": 1}], ["up"]), wl.Run([{"y": 0, "x": 1}], ["right"]))
    assert clone.predict(wl.Run([{"y": 1, "x": 0}, {"y": 0, "x": 1}], ["?", "?"])) == ["up", "right"]
    assert clone.predict(wl.Run([[0, 1], [1, 0]], ["?", "?"])) == ["up", "right"]
    assert [clone.player().act(each) for each in (np.array([1, 0]), [1, 0], {"y": 0, "x": 1})] == [
        "right"
    ] * 3


def test_names_match_as_the_headers_of_logs_do():
    clone = fit(wl.Run({"top_speed": [0, 9]}, ["walk", "run"]))
    assert clone.player().act({" Top Speed": 9}) == "run"
    assert clone.predict(wl.Run({"TOP_SPEED": [9, 0]}, ["?", "?"])) == ["run", "walk"]


def test_a_column_that_is_numbers_in_one_run_and_words_in_another_is_one_category():
    clone = fit(wl.Run([{"x": 5.0}], ["five"]), wl.Run([{"x": "many"}, {"x": "6"}], ["many", "six"]))
    assert [clone.player().act({"x": x}) for x in ("5", 6, "many")] == ["five", "six", "many"]


def test_a_type_of_object_may_be_absent_or_new():
    clone = fit(wl.Run([{"x": 0, "ball": [{"d": 1}]}], ["kick"]), wl.Run([{"x": 0}], ["look"]))
    assert clone.player().act({"x": 0, "bird": [{"d": 1}]}) == "look"


@pytest.mark.parametrize(
    ("observation", "message"),
    [
        ({"speed": 1, "ball": []}, "lacks 'gear'"),
        ({"speed": 1, "gear": "low", "fuel": 2}, "adds 'fuel'"),
        (np.zeros(5), "other features"),
        ({"speed": "fast", "gear": "low"}, "'speed' is 'fast' here"),
        ({"speed": 1, "gear": "low", "ball": 3}, "Give a list of dicts"),
        ({"speed": 1, "gear": "low", "ball": [{"d": 1}] * 1001}, "the limit is 1,000"),
    ],
)
def test_a_query_with_other_features_is_refused(observation, message):
    clone = fit(wl.Run([{"speed": 1, "gear": "low", "ball": [{"d": 1}]}], ["a"]))
    with pytest.raises(wl.InputError, match=message):
        clone.predict(wl.Run([observation], ["a"]))
    with pytest.raises(wl.InputError, match=message):
        clone.player().act(observation)


@pytest.mark.parametrize(
    ("runs", "message"),
    [
        (
            [wl.Run([{"x": 1}], ["a"], name="one"), wl.Run([{"y": 1}], ["a"], name="two")],
            "two has other .* one",
        ),
        ([wl.Run([[1]], [(1, 2)]), wl.Run([[1]], ["a"])], "differ in form"),
        ([wl.Run([[1]], ["a"], weights=[0])], "nothing to learn"),
        ([wl.Run(np.zeros((10_001, 1)), np.arange(10_001))], "declare it a number"),
        ([], "no runs"),
        (["day1.csv"], "Expected runs"),
    ],
)
def test_runs_that_cannot_be_learned_from_are_refused(runs, message):
    with pytest.raises(wl.InputError, match=message):
        fit(*runs)
