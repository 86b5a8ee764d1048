"""Laws for numbers, as a user gets them: from runs to a program that acts alone on new runs."""

import re

import numpy as np
import pytest
from scipy.signal import lfilter

import watchlearn as wl
from watchlearn.programs.program import size_of

STEPS = 200


def inputs(seed):
    random = np.random.default_rng(seed)
    a, b, noise = random.uniform(1, 8, (3, STEPS)).round(2)
    kind = random.choice(["x", "y", "z"], STEPS)
    return {"a": a, "b": b, "noise": noise, "kind": kind, "on": (np.arange(STEPS) + seed * 7) // 25 % 2}


def runs_of(law, seeds):
    return [wl.Run(seen := inputs(seed), np.round(law(**seen), 3).tolist()) for seed in seeds]


def alone(clone, run):
    player = clone.player()
    return np.array([player.act(each) for each in run.observations])


def slewed(a, **_):
    values = [0.0]
    for target in a:
        values.append(values[-1] + np.clip(target - values[-1], -2, 0.5))
    return values[1:]


def interlocked_pi(a, b, on, **_):
    integral, values = 0.0, []
    for error, runs in zip(a - b, on, strict=True):
        integral = np.clip(integral + 0.3 * error, -4, 4) if runs else 0.0
        values.append(2 * error + integral if runs else 0.0)
    return values


def chilled(a, b, **_):
    """The wind chill in Fahrenheit, which applies only in the cold."""
    chill = 35.74 + 0.6215 * a + (0.4275 * a - 35.75) * b**0.16
    return np.where(a <= 6, chill, a)


def test_a_sum_of_products_gets_whole_exponents():
    clone = wl.learner("auto").fit(
        runs_of(lambda a, b, **_: 1.5 * (a + 20) + (a + 20) ** 2 / (20 * b), range(5))
    )
    assert set(re.findall(r"\*\* ([\d.]+)", clone.program)) == {"2"}


LAWS = {
    "12 * sqrt(": lambda a, b, **_: 12 * np.sqrt(a / b),
    "min(": lambda a, b, **_: np.minimum(2 * a + 1, 20 - 3 * b),
    "table(kind": lambda a, kind, **_: a * np.select([kind == "x", kind == "y"], [2, 5], 0.5),
    "low=3, high=12": lambda a, on, **_: np.where(on, np.clip(2 * a, 3, 12), 20),
    "slew(a, up=0.5, down=2)": slewed,
    "register(0.3 * (a - b)": interlocked_pi,
    "wind_chill(a, b)": chilled,
    "median(a, steps=5)": lambda a, **_: [np.median(a[max(end - 5, 0) : end]) for end in range(1, STEPS + 1)],
    "lag(parameter('action'))": lambda a, **_: lfilter([0.5, -0.2, 0.4], [1, -0.6, 0.3], a),
}


@pytest.mark.parametrize("part", LAWS)
def test_a_law_is_found_and_holds_on_new_runs(part):
    clone = wl.learner("auto").fit(runs_of(LAWS[part], range(10)))
    assert part in clone.program
    assert "noise" not in clone.program
    assert size_of(clone.program) < 200
    assert clone.verdict == "exact"
    (run,) = runs_of(LAWS[part], [99])
    np.testing.assert_allclose(alone(clone, run), run.actions, atol=0.002)


def test_overrides_bend_no_constant():
    seen = inputs(0)
    actions = 3 * seen["a"] * seen["b"]
    actions[40:46] = 7
    assert "3 * a * b" in wl.learner("auto").fit(wl.Run(seen, actions.round(2).tolist())).program.replace(
        "b * a", "a * b"
    )


def test_noise_gets_no_law():
    diagnosis = wl.diagnose(wl.Run(inputs(0), np.random.default_rng(5).normal(size=STEPS).tolist()))
    assert (diagnosis.verdict, diagnosis.program) == ("none", None)


@pytest.mark.parametrize("odd", [np.nan, np.inf, -1e300, 0.0])
def test_odd_readings_leave_the_law_as_it_is(odd):
    seen = inputs(0)
    actions = (2 * seen["a"] + 1).round(2).tolist()
    seen["b"][::7] = odd
    assert "2 * a + 1" in wl.learner("auto").fit(wl.Run(seen, actions)).program


def plant(seed, days=4):
    """A fan on a schedule, a pressure that it causes, a second fan that follows it, and a valve in a loop."""
    random = np.random.default_rng(seed)
    occupied = (np.arange(days * 240) % 240 >= 80) * 1
    temp, integral, rows, actions = 24.0, 0.0, [], []
    for step, load in enumerate(
        3 + np.sin(np.arange(len(occupied)) / 37) + random.normal(0, 0.3, len(occupied))
    ):
        runs = step > 2 and occupied[step - random.integers(2, 4)]
        for _ in range(6):  # the loop is faster than the log
            integral = np.clip(integral + 0.004 * (temp - 20), 0, 1) if runs else 0
            valve = np.clip(integral + 0.03 * (temp - 20), 0, 1) if runs else 0
            temp += 0.03 * (20 + load - 8 * valve - temp) + random.normal(0, 0.04)
        supply = 0.6 + 0.1 * np.sin(step / 23 + seed) + random.normal(0, 0.02) if runs else 0.0
        rows.append(
            {
                "occupied": occupied[step],
                "temp": round(temp, 1),
                "wanted": 20,
                "pressure": round(runs * 1.4 + random.random() / 9, 2),
            }
        )
        numbers = {
            "supply": round(supply, 2),
            "back": round(0.8 * supply, 2),
            "valve": round(float(valve), 2),
        }
        actions.append(wl.Action("on" if runs else "off", numbers))
    return rows, actions


def test_a_number_follows_another_output_and_that_exports(tmp_path):
    rows, actions = plant(0)
    run = wl.Run(
        rows,
        [wl.Action(None, {name: each.parameters[name] for name in ("supply", "back")}) for each in actions],
    )
    diagnosis = wl.diagnose(run, memory=False)
    assert "0.8 * output('supply')" in diagnosis.program
    assert diagnosis.numbers["back"].follows == "supply"
    assert "pressure" not in diagnosis.program
    clone = wl.learner("program", text=diagnosis.program).fit(run)
    clone.save(tmp_path / "clone.wl")
    clone.export(tmp_path / "plant.py")
    names = {}
    exec((tmp_path / "plant.py").read_text(), names)
    numbers = wl.load(tmp_path / "clone.wl").player().act(rows[100]).parameters
    assert numbers["back"] == pytest.approx(0.8 * numbers["supply"]) != 0
    assert str(round(numbers["back"], 3)) in str(names["Player"]().act(rows[100]))


def test_a_fan_is_explained_by_its_schedule_and_not_by_its_pressure():
    rows, actions = plant(0, days=8)
    program = wl.diagnose(wl.Run(rows, [each.name for each in actions])).program
    assert "occupied" in program
    assert "pressure" not in program


def test_a_loop_that_is_faster_than_its_log_is_shown_as_a_loop():
    rows, actions = plant(0, days=6)
    program = wl.learner("auto").fit(wl.Run(rows, [each.parameters["valve"] for each in actions])).program
    assert re.search(r"parameter.*change\(temp\) \+ 0.02[3-5] \* \(temp - (19.[89]|20)", program)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("back\n  output('supply') otherwise", "No rules above"),
        ("supply\n  1 if temp > 3\nback\n  output('supply') otherwise", "No rules above"),
        ("supply\n  1 otherwise\nback\n  output('suply') otherwise", "No rules above"),
    ],
)
def test_only_whole_rules_above_can_be_read(text, message):
    with pytest.raises(wl.InputError, match=message):
        wl.learner("program", text=text)


def test_a_law_that_copies_the_last_action_does_not_replace_a_kernel(shared):
    """A hopper falls at once if its torques are read off their own last values."""
    stored = np.load(shared / "control" / "Hopper.npz")
    runs = [
        wl.Run(stored["observations"][at : at + 400], stored["actions"][at : at + 400]) for at in (0, 1000)
    ]
    clone = wl.learner("auto", budget=0.3).fit(runs)
    assert "parameter(" not in (clone.program or "") and "change(" not in (clone.program or "")
