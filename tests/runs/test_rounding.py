import numpy as np
import pytest

import watchlearn as wl
from watchlearn.runs.action_schema import ActionSchema
from watchlearn.runs.run import steps_of


def answer(actions, estimate):
    schema = ActionSchema.infer(steps_of(wl.Run(None, actions, kinds={"action": "number"})))
    return schema.decode(0, np.array([estimate]))


@pytest.mark.parametrize(
    ("actions", "estimate", "expected"),
    [
        ([0.0, 50.0, 100.0] * 20, 70.0, 50),
        (np.arange(50.0), 70.6, 71),
        (np.arange(50.0), -3.0, 0),
        (np.arange(-5.0, 50.0), -7.6, -8),
        (np.repeat([0.0, 30.0, 60.0], 40), 45.0, 45),  # a level that is held is seen only once
        ([0.0, 1.0], 0.5, 0.5),
        ([0.5, 1.0] * 30, 0.7, 0.7),
        (np.array([[3], [90]]), 41.9, 42),
        (np.array([[3], [255]], np.uint8), 260.0, 255),
    ],
)
def test_an_answer_is_a_value_that_its_column_can_have(actions, estimate, expected):
    assert answer(actions, estimate) == expected
