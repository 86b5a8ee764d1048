"""Every kind of model and every form of action exports."""

import logging
from functools import cache

import numpy as np
import pandas as pd
import pytest
from exported import differences

import watchlearn as wl
from watchlearn.clone.clone import fitted_of


def observed(seed, length=240):
    random = np.random.default_rng(seed)
    x, y = random.uniform(-1, 1, (2, length)).round(1)  # so that distances tie
    kinds = random.choice(["ant", "bee", "cow"] + ["dog"] * (seed > 1), length)
    rows = [
        {"x": a, "y": b, "kind": kind}
        for a, b, kind in zip(x.tolist(), y.tolist(), kinds.tolist(), strict=True)
    ]
    for row in rows[::17]:
        row["y"] = None
    return rows, x, y, random


def names(x, y, random):
    return np.where(
        x + y + random.normal(0, 0.3, len(x)) > 0, "up", np.where(x > y, "right", "left")
    ).tolist()


def numbers(x, y, random):
    return np.column_stack([np.sin(3 * x) + y, x * y + random.normal(0, 0.05, len(x))]).astype(np.float32)


def two_ways(x, y, random):
    return (random.choice([-1, 1], len(x)) + 0.05 * x).tolist()


def named_numbers(x, y, random):
    return [
        wl.Action("kick", {"power": 50 + 30 * a, "turn": b})
        if a > 0
        else wl.Action("dash", {"power": b})
        if b > 0
        else "wait"
        for a, b in zip(x, y, strict=True)
    ]


def several(x, y, random):
    return [
        {"pump": "on" if a > 0 else "off", "__proto__": bool(b > 0), "gear": (str(a > b), 2.5 * a)}
        for a, b in zip(x.tolist(), y.tolist(), strict=True)
    ]


def whole_numbers(x, y, random):
    return np.column_stack(
        [np.rint(100 * x + 20 * y + random.integers(0, 9, len(x))), 10 * np.rint(y)]
    ).tolist()


LAWS = "'action.1'\n  7.5 if x > 0.8\n"
PROGRAMS = {
    "tree": (names, "action\n  learn trees(x, y, kind, lag(action), pruning=0)"),
    "forest": (names, "action\n  learn trees(x, y, kind, since(x > 0), min_leaf=3, balance=0.5, seed=4)"),
    "kernel of names": (names, "action\n  learn kernel(x, y, kind)"),
    "odds": (
        names,
        "action\n  'up' with log odds 2 * (x + y)\n  'left' with log odds y\n  'right' with log odds 0",
    ),
    "rules before odds": (
        names,
        "action\n  'stop' if x > 0.8\n  'up' with log odds x\n  'left' with log odds y",
    ),
    "rules before a tree": (
        names,
        "action\n  'stop' if x > 0.8\n  action if kind == 'ant'\n  learn trees(x, y)",
    ),
    "kernel of numbers": (numbers, "all numbers\n  learn kernel(x, y, kind)"),
    "kernel of two ways": (two_ways, "all numbers\n  learn kernel(x, y)"),
    "forest of numbers": (numbers, "all numbers\n  learn forest(x, y, kind, parameter('action.1'))"),
    "local fit": (numbers, "all numbers\n  learn local(x, y)"),
    "rules before numbers": (numbers, LAWS + "all numbers\n  learn forest(x, y)"),
    "numbers by name": (
        named_numbers,
        "action\n  learn trees(x, y)\npower of 'dash'\n  2 * y unless missing\n"
        "all numbers\n  learn forest(x, y)",
    ),
    "several outputs": (
        several,
        "action.pump\n  'on' if x > 0 or action == ('off', True, 'True')\n  'off' otherwise\n"
        "action.__proto__\n  True if previous('action.pump') == 'on'\n  False otherwise\n"
        "'action.gear.1'\n  learn trees(x, y)\nall numbers\n  learn forest(x)",
    ),
    "whole numbers": (whole_numbers, "all numbers\n  learn local(x, y)"),
}


def run_of(expert, seed):
    rows, *drawn = observed(seed)
    return wl.Run(rows, expert(*drawn))


@cache
def made(name):
    expert, text = PROGRAMS[name]
    return wl.learner("program", text=text).fit([run_of(expert, 0), run_of(expert, 1)]), [run_of(expert, 2)]


@pytest.mark.parametrize("name", PROGRAMS)
def test_an_export_gives_the_clones_actions(name, suffix, tmp_path):
    assert differences(*made(name), suffix, tmp_path) == []


@pytest.mark.parametrize("name", PROGRAMS)
def test_the_text_and_the_clone_file_read_back(name, tmp_path):
    clone, (run,) = made(name)
    assert differences(clone, [run], ".rules", tmp_path) == []
    clone.save(tmp_path / "clone.wl")
    again = wl.load(tmp_path / "clone.wl")
    assert str(again.predict(run)) == str(clone.predict(run))
    assert again.explain(run, 5).cases


def test_the_kernel_of_two_ways_has_two():
    ((regressor, _),) = fitted_of(made("kernel of two ways")[0]).model.on_cues().numbers.regressors.values()
    assert regressor.gap


def test_columns_side_by_side_give_their_joined_name(suffix, tmp_path):
    _, x, y, _ = observed(0)
    frame = pd.DataFrame(
        {"x": x, "y": np.where(x == 0.3, -999, y), "move": np.where(x > 0, "up", "down"), "fire": y > 0}
    )
    frame.to_csv(tmp_path / "log.csv", index=False)
    runs = wl.read(tmp_path / "log.csv", action="move,fire", missing="-999")
    text = "move\n  'up' if missing(y)\n  'jump' if x > 0.5\n  'down' otherwise\n"
    text += "fire\n  True if previous('move') == 'down'\n  False otherwise"
    clone = wl.learner("program", text=text).fit(runs)
    assert {"jump+fire", "up", "down"} <= set(clone.predict(runs[0]))
    assert differences(clone, runs, suffix, tmp_path, corrected=True) == []


@pytest.mark.parametrize(
    ("name", "holds_cases"), [("kernel of names", True), ("local fit", True), ("tree", False)]
)
def test_tables_of_cases_are_announced(name, holds_cases, tmp_path, caplog):
    clone, _ = made(name)
    with caplog.at_level(logging.WARNING):
        clone.export(tmp_path / "bot.py")
    assert ("made of recorded cases" in caplog.text) == holds_cases
