import enum

import numpy as np
import pandas as pd
import pytest

import watchlearn as wl

ROWS = [{"x1": 1.0, "x2": None}, {"x1": 3.0, "x2": 4.0}]


@pytest.mark.parametrize(
    "observations",
    [
        ROWS,
        [{"x1": 1}, {"x2": np.float32(4), "x1": 3}],
        [[1, None], (3, 4)],
        np.array([[1, np.nan], [3, 4]]),
        {"x1": [1, 3], "x2": np.array([np.nan, 4])},
        pd.DataFrame([[1, None], [3, 4]]),
        pd.DataFrame({"x1": [1, 3], "x2": pd.array([None, 4], "Int64")}),
    ],
)
def test_every_form_of_observations_gives_the_same_run(observations):
    assert wl.Run(observations, ["a", "b"]).observations == ROWS


def test_what_is_nested_gets_a_dotted_name_and_a_list_of_dicts_is_an_object_set():
    run = wl.Run([{"arm": {"joints": np.array([3, 4])}, "ball": [{"at": {"x": 1}}], "goal": []}], ["a"])
    assert run.observations[0] == {"arm.joints.1": 3, "arm.joints.2": 4, "ball": [{"at.x": 1}], "goal": []}


def test_a_run_keeps_its_own_copy():
    seen, done, weights = np.zeros((2, 1), np.float32), np.zeros(2), np.ones(2, np.float32)
    run = wl.Run(seen, done, weights=weights)
    seen[:], done[:], weights[:], run.weights[:] = 9, 9, 9, 9
    assert (run.observations[0], run.actions, run.weights.tolist()) == ({"x1": 0}, [0, 0], [1, 1])


def test_a_slice_keeps_objects_labels_and_weights():
    seen = [{"dot": [{"x": x} for x in range(step)]} for step in range(4)]
    part = wl.Run(seen, list("abcd"), labels=list("ABCD"), weights=[0, 1, 2, 3], name="day")[1::2]
    assert (part.name, part.actions, part.labels) == ("day", ["b", "d"], ["B", "D"])
    assert (part.observations, part.weights.tolist()) == (seen[1::2], [1, 3])


class Gear(enum.IntEnum):
    LOW, HIGH = 1, 2


@pytest.mark.parametrize(
    ("actions", "kind"),
    [
        (["left", "None"], str),
        (["1", "2"], str),
        ([3, 2**60], int),
        (np.array([3, 4]), int),
        (list(Gear), int),
        ([True, False], bool),
        ([0.5, -1.25], float),
        ([(1, "a"), (0, "b")], tuple),
        ([{"move": 1, "aim": 0.5}, {"move": 0, "aim": 0.25}], dict),
        ([wl.Action("kick", {"power": 100.0}), wl.Action("wait")], wl.Action),
        (np.array([[0.5, 1], [2, 3]], np.float32), np.ndarray),
        (np.array([[0, 1], [1, 1]], np.int8), np.ndarray),
    ],
)
def test_actions_come_back_in_the_form_they_went_in(actions, kind, tmp_path):
    run = wl.Run([[0], [1]], actions)
    clone = wl.learner("reactive").fit(run)
    clone.save(tmp_path / "clone.wl")
    for answers in (run.actions, clone.predict(run), wl.load(tmp_path / "clone.wl").predict(run)):
        assert [type(answer) for answer in answers] == [kind, kind]
        if kind is np.ndarray:
            np.testing.assert_array_equal(np.array(answers), actions, strict=True)
        else:
            assert answers == list(actions)


@pytest.mark.parametrize(
    ("observations", "actions", "more", "message"),
    [
        ([], [], {}, "no steps"),
        ([[1], [2]], ["a"], {}, "2 values of 'x1' but 1 actions"),
        ([[1], [2, 3]], ["a", "b"], {}, "Step 1 has 2 values, but step 0 has 1"),
        ([[1], [2]], ["a", None], {}, "Step 1 has no action"),
        ([[1], [2]], np.array([1, np.nan]), {}, "Step 1 has no action"),
        ([[1], [2]], [0.5, np.inf], {}, "Step 1 has no action"),
        ([[1], [2]], "ab", {}, "Give a list with one action a step"),
        ([[1], [2]], [(1, 2), (1, 2, 3)], {}, "in one form"),
        ("text", ["a"], {}, "The observations are a str"),
        ([{"x": object()}], ["a"], {}, "'x' is a object"),
        ([{"x": 1}, {"x": [{"y": 1}]}], ["a", "b"], {}, "a list at some steps"),
        ([{"x": [{"y": [{"z": 1}]}]}], ["a"], {}, "objects of its own"),
        (np.zeros((1, 10_001)), ["a"], {}, "the limit is 10,000"),
        ([[1]], ["a"], {"labels": ["a", "b"]}, "2 labels but 1 actions"),
        ([[1]], ["a"], {"weights": [-1]}, "each 0 or more"),
        ([[1]], ["a"], {"weights": [np.nan]}, "each 0 or more"),
        ([[1]], ["a"], {"kinds": {"x1": "angel"}}, "Did you mean 'angle'"),
        ([[1]], ["a"], {"kinds": {"y": "angle"}}, "Unknown feature in kinds"),
    ],
)
def test_a_bad_run_is_refused_with_the_cause(observations, actions, more, message):
    with pytest.raises(wl.InputError, match=message):
        wl.Run(observations, actions, **more)
