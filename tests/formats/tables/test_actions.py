import numpy as np
import pandas as pd
import pytest

import watchlearn as wl
from watchlearn.runs.action_schema import ActionSchema
from watchlearn.runs.run import steps_of

RANDOM = np.random.default_rng(0)
X, Y, Z = RANDOM.uniform(size=(3, 2000))


def read(**actions):
    frame = pd.DataFrame({"x": X, "y": Y, "z": Z} | actions)
    (run,) = wl.read(frame, action=list(actions), keep="x,y,z")
    return run


def named_outputs(run):
    return [output.name for output in ActionSchema.infer(steps_of(run)).outputs if output.is_named]


def bins(count):
    return (X * count).astype(int)


@pytest.mark.parametrize(
    "codes",
    [
        RANDOM.permutation(100 + 7 * np.arange(25))[bins(25)],
        RANDOM.permutation(300)[bins(300)],
        RANDOM.integers(0, 40, 2000),
        100 * (bins(30) // 5) + bins(30) % 5,
    ],
)
def test_many_codes_are_names(codes):
    assert named_outputs(read(action=codes)) == ["action"]


@pytest.mark.parametrize(
    "quantity",
    [
        100 * X,
        30 * (X + Y - Z),
        60 * abs(X - 0.5),
        40 * np.roll(Y, 1),
        np.cumsum(X - 0.5) * 4,
        np.where(Y < 0.3, 0, 800 + 50 * X),
        RANDOM.normal(50, 10, 2000),
        RANDOM.uniform(0, 1e6, 2000),
    ],
)
def test_whole_quantities_are_numbers(quantity):
    assert named_outputs(read(action=quantity.round())) == []


def test_codes_beside_other_columns_are_outputs_that_come_back_as_numbers():
    run = read(heater=X > 2, fan=bins(4), valve=np.array([17, 203, 88])[bins(3)], steer=Y)
    assert named_outputs(run) == ["heater", "fan", "valve"]
    answer = wl.learner("majority").fit(run).player().act({"x": 0, "y": 0, "z": 0})
    assert {name: type(value) for name, value in answer.parameters.items()} == dict.fromkeys(
        ["fan", "valve", "steer"], float
    )


@pytest.mark.parametrize("levels", [[0, 15, 30, 90], [12, 37, 62, 85]])
def test_held_levels_are_numbers(levels):
    held = np.repeat(levels, 500)
    assert named_outputs(read(heat_a=held, heat_b=held[::-1])) == []
