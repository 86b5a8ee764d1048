import json
from dataclasses import asdict
from itertools import product

import numpy as np
import pandas as pd
import pytest

import watchlearn as wl
from watchlearn.runs.action_schema import NO_ACTION, UNKNOWN, Output
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.joined_names import JoinedNames
from watchlearn.runs.run import steps_of
from watchlearn.runs.schema import Schema

NO_NUMBERS = np.empty(0)


def schema_of(run):
    return Schema.infer(steps_of(run))


def read(**columns):
    (run,) = wl.read(pd.DataFrame({"x": 0.5} | columns), action=list(columns))
    return run


@pytest.mark.parametrize(
    ("actions", "outputs"),
    [
        (["a", "b"], [Output("action", ("a", "b"))]),
        ([0.5, 1.5], [Output("action", (None,), (0,))]),
        ([wl.Action("kick", {"power": 0.5}), "turn"], [Output("action", ("kick", "turn"), (0,))]),
        (
            [("a", 1, 0.5), ("b", 1, 1.5)],
            [Output("action.1", ("a", "b")), Output("action.2", (1,)), Output("action.3", (None,), (0,))],
        ),
    ],
)
def test_outputs(actions, outputs):
    assert list(schema_of(wl.Run(None, actions)).actions.outputs) == outputs


def test_numbers_without_a_name_have_no_naming_part():
    assert schema_of(wl.Run(None, [wl.Action(None, {"heat": 0.5})])).actions.naming == ()


def test_columns_stay_apart_under_a_joined_name():
    run = read(up=[0, 1, 0], fire=[0, 0, 1])
    schema = schema_of(run)
    actions = schema.actions
    assert run.actions == ["none", "up", "fire"]
    assert actions.outputs == (Output("up", (0, 1)), Output("fire", (0, 1)))
    assert actions.joint_code([1, 1]) == UNKNOWN
    assert actions.decode_outputs([1, 1], NO_NUMBERS) == "up+fire"
    assert actions.encode_outputs("up+fire")[0] == [1, 1]
    query = Arrays.of_query(steps_of(wl.Run({"x": [0, 0, 0]}, ["up+fire", "?", "fire"])), schema, "")
    assert query.done_outputs.tolist() == [[1, 1], [UNKNOWN, UNKNOWN], [0, 1]]
    assert [moment.previous_outputs for moment in query.moments()][:2] == [[NO_ACTION] * 2, [1, 1]]
    assert Schema.of_document(json.loads(json.dumps(asdict(schema)))) == schema


def test_joining_can_be_undone():
    columns = {
        "left": ("grab", "a+b", None),
        "gear": (0, 1, 2),
        "right": ("grab", "a", None),
        "horn": ("no", "yes"),
    }
    joined = JoinedNames(columns)
    for values in product(*columns.values()):
        assert joined.split(joined.join(values)) == values


def test_a_schema_of_format_1_knows_names_that_now_say_their_column():
    run = read(left=["grab", None, "grab"], right=[None, "grab", "grab"])
    old = schema_of(wl.Run(None, ["grab", "grab+grab"])).actions
    assert run.actions == ["left=grab", "right=grab", "left=grab+right=grab"]
    assert old.encode_column(steps_of(run).actions)[0].tolist() == [0, 0, 1]
