"""Loops, keys, modes and blocks, each against a plain Python loop."""

import random
import re
from collections import defaultdict

import numpy as np
import pytest

import watchlearn as wl


def steps_of(seed, length=120):
    draw = random.Random(seed)
    time = 0.0
    return [
        {"x": draw.randint(-4, 9), "on": draw.random() < 0.6, "who": draw.choice("abc"), "t": time}
        for _ in range(length)
        if (time := time + draw.choice([0.5, 1, 2]))
    ]


def run_of(steps, actions):
    observations = [{name: step[name] for name in ("x", "on", "who")} for step in steps]
    return wl.Run(observations, actions, times=[step["t"] for step in steps])


def values_of(definitions, cue, steps):
    """A cue's values over a whole run, which a player must give too."""
    run = run_of(steps, [0.123 * each for each in range(len(steps))])
    clone = wl.learner("program", text=f"{definitions}\naction\n  {cue} otherwise").fit(run)
    player = clone.player()
    played = [player.act({name: step[name] for name in ("x", "on", "who")}, step["t"]) for step in steps]
    np.testing.assert_allclose(played, clone.predict(run), atol=1e-6)
    return played


def two_tanks(steps):
    first = second = 0
    for step in steps:
        first, second = first / 2 + second / 4 + step["x"], max(first - 1, 0)
        yield first + second


def credits(steps):
    held = defaultdict(lambda: 3)
    for step in steps:
        held[step["who"]] = min(held[step["who"]] + (1 if step["on"] else -2), 5)
        yield held[step["who"]]


def own_last_and_all(steps):
    last = {}
    for count, step in enumerate(steps):
        yield last.get(step["who"], 0) + 100 * count
        last[step["who"]] = step["x"]


def modes(steps, key=lambda step: None):
    states = {}
    for step in steps:
        mode, age, entered = states.get(key(step), ("idle", 0, step["t"]))
        if mode != "fault" and step["x"] == 9:
            mode, age, entered = "fault", 0, step["t"]
        elif mode == "idle" and step["on"] and age >= 2:
            mode, age, entered = "busy", 0, step["t"]
        elif mode != "idle" and step["t"] - entered > 3:
            mode, age, entered = "idle", 0, step["t"]
        states[key(step)] = mode, age + 1, entered
        yield 1000 * ["idle", "busy", "fault"].index(mode) + 50 * age + step["t"] - entered


TRANSITIONS = """
  'idle' | 'busy'  -> 'fault' if x == 9
  'idle'           -> 'busy'  if on and steps_in(m) >= 2
  'busy' | 'fault' -> 'idle'  if seconds_in(m) > 3
"""
OF_MODES = "1000 * table(m, {'idle': 0, 'busy': 1, 'fault': 2}) + 50 * steps_in(m) + seconds_in(m)"
FORMS = {
    "two names that read each other": (
        "remember\n  a = default(lag(a) / 2 + lag(b) / 4, 0) + x\n  b = default(max(lag(a) - 1, 0), 0)",
        "a + b",
        two_tanks,
    ),
    "a loop for each key": (
        "remember for each who\n  credit = min(default(lag(credit), 3) + (1 if on else -2), 5)",
        "credit",
        credits,
    ),
    "all steps within one key": (
        "remember for each who\n  both = default(lag(x), 0) + 100 * overall(count(not start))",
        "both",
        own_last_and_all,
    ),
    "modes": (f"modes m{TRANSITIONS}", OF_MODES, modes),
    "modes for each key": (
        f"modes m for each who{TRANSITIONS}",
        OF_MODES,
        lambda steps: modes(steps, lambda step: step["who"]),
    ),
    "two calls of a block keep their own states": (
        "block sum_of(v)\n  s = default(lag(s), 0) + v\n  s",
        "sum_of(x) - sum_of(2 * x)",
        lambda steps: -np.cumsum([step["x"] for step in steps]),
    ),
}


@pytest.mark.parametrize("name", FORMS)
def test_a_form_does_as_its_twin(name):
    definitions, cue, twin = FORMS[name]
    steps = steps_of(1)
    np.testing.assert_allclose(values_of(definitions, cue, steps), list(twin(steps)), atol=1e-6)


def test_a_program_prints_a_blocks_name_and_its_own_blocks():
    text = "block twice(v)  # mine\n  2 * v\n\naction\n  twice(slew(x, up=2, down=1)) otherwise"
    program = wl.learner("program", text=text).fit(run_of(steps_of(3), [0.5, 1.5] * 60)).program
    assert program.startswith("block twice(v)  # mine\n  2 * v\n")
    assert "twice(slew(x, up=2, down=1))" in program


def test_a_cue_with_the_name_of_a_feature_reads_that_feature(tmp_path):
    text = "remember\n  before = lag(x)\n  x = 2 * x\n\naction\n  x + default(before, 0) otherwise"
    steps = steps_of(4)
    run = run_of(steps, [0.5, 1.5] * 60)
    wl.learner("program", text=text).fit(run).save(tmp_path / "clone.wl")
    xs = np.array([step["x"] for step in steps])
    assert wl.load(tmp_path / "clone.wl").predict(run) == list(2 * xs + np.append(0, xs[:-1]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("remember\n  a = b + 1\n  b = lag(x) + a", "'a', 'b' depend on one another at the same step"),
        ("remember\n  a = a + x", "'a' depends on itself at the same step"),
        ("modes m\n  'a' -> 'b' if n == 'c'\nmodes n\n  'c' -> 'd' if m == 'a'", "'m', 'n' depend"),
        ("modes m\nremember\n  a = x", "have no transition"),
        ("modes m\n  'a' 'b'", "Write a transition as"),
        ("remember\n  a = steps_in(x)", "takes the name of some modes"),
        ("remember for each who\n  a = ago(x)", "has a key of its own"),
        ("remember for each who\n  a = 1 + for_each(on, lag(x))", "stands within another"),
        ("remember for each who\n  a = ttl_cache(x, seconds=3)", "stands within another"),
        ("block f(v)\n  f(v)\nremember\n  a = f(x)", "'f'"),
        ("block f(v)\n  v + x\nremember\n  a = f(x)", "in the block f"),
        ("block mean(v)\n  v", "There is a function 'mean' already"),
    ],
)
def test_a_mistake_is_named_with_its_line(text, message):
    with pytest.raises(wl.InputError, match=rf"Line \d.*{re.escape(message)}"):
        wl.learner("program", text=f"{text}\naction\n  1 otherwise").fit(run_of(steps_of(5), [0.5, 1.5] * 60))


def test_a_mode_that_no_run_shows_is_still_an_action():
    text = "modes m\n  'calm' -> 'alarm' if x > 50\naction\n  m otherwise"
    clone = wl.learner("program", text=text).fit(wl.Run({"x": range(30)}, ["calm"] * 30))
    assert "action\n  m otherwise  # 30 cases\n" in clone.program
    assert clone.player().act({"x": 51}) == "alarm"


def test_an_explanation_and_the_report_name_the_modes(tmp_path):
    text = "modes m\n  'calm' -> '<b>loud' if x > 20\naction\n  m otherwise"
    runs = [
        wl.Run({"x": range(start, start + 40)}, ["calm"] * (21 - start) + ["<b>loud"] * (19 + start))
        for start in (0, 3, 6)
    ]
    learner = wl.learner("program", text=text)
    assert "'<b>loud'" in repr(learner.fit(runs).explain(runs[0], 30).cues)
    wl.write_report(runs, tmp_path / "report.html", learner)
    page = (tmp_path / "report.html").read_text()
    assert '<p class="heading">modes m</p>' in page
    assert "-&gt; &#39;&lt;b&gt;loud&#39; if x &gt; 20</p>" in page
