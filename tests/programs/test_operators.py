"""Each operator's kernel against its definition, written as a function of the run so far."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import watchlearn as wl
from watchlearn.clone.clone import fitted_of
from watchlearn.programs.circuit import Program, Tracker
from watchlearn.programs.cue import Cue
from watchlearn.programs.kernels import LONG_AGO
from watchlearn.programs.language import FUNCTIONS, parse

NAN = math.nan


def known(values):
    return [each for each in values if each is not None]


def last(steps, value, event, default=NAN):
    return next((step[value] for step in reversed(steps) if event(step)), default)


def since_reset(steps):
    """The steps from the latest one at which `r` holds."""
    return steps[max((t for t, step in enumerate(steps) if step["r"]), default=0) :]


def steps_since(steps, event):
    return next((age for age, step in enumerate(reversed(steps)) if event(step)), LONG_AGO)


def folded(steps, rule, value=0):
    for step in steps:
        value = rule(value, step)
    return value


def stack(held, step):
    return [*held, step["k"]] if step["a"] else held[:-1] if step["b"] else held


def queue(held, step):
    return held[step["b"] :] + [step["k"]] * step["a"]


def mean(values):
    return np.mean(values) if values else NAN


def xs(steps):
    return known(step["x"] for step in steps)


def same_key(steps):
    return lambda step: step["k"] == steps[-1]["k"]


DEFINITIONS = {
    "start": lambda s: len(s) == 1,
    "x > 1 and not a or k == 2": lambda s: ((s[-1]["x"] or 0) > 1 and not s[-1]["a"]) or s[-1]["k"] == 2,
    "x >= 1": lambda s: (s[-1]["x"] or 0) >= 1,
    "k == a": lambda s: s[-1]["k"] == s[-1]["a"],
    "missing(x)": lambda s: s[-1]["x"] is None,
    "modulo(k - a, 3)": lambda s: (s[-1]["k"] - s[-1]["a"]) % 3,
    "lag(k, 3)": lambda s: s[-4]["k"] if len(s) > 3 else NAN,
    "mean(x, 3)": lambda s: mean(xs(s[-3:])),
    "smooth(x, 0.25)": lambda s: folded(xs(s), lambda v, x: v + (x - v) / 4, xs(s)[0]) if xs(s) else NAN,
    "recent(a, 4)": lambda s: sum(step["a"] for step in s[-4:]),
    "since(a)": lambda s: steps_since(s, lambda step: step["a"]),
    "last(k, a)": lambda s: last(s, "k", lambda step: step["a"]),
    "latch(a, b)": lambda s: last(s, "a", lambda step: step["a"] or step["b"], 0),
    "count(a, r)": lambda s: sum(step["a"] for step in since_reset(s)),
    "cycle(a, r, 3)": lambda s: sum(step["a"] for step in since_reset(s)) % 3,
    "balance(a, b, r)": lambda s: sum(step["a"] - step["b"] for step in since_reset(s)),
    "level(a, b, 2)": lambda s: folded(s, lambda v, step: min(max(v + step["a"] - step["b"], 0), 2)),
    "total(x, r)": lambda s: sum(xs(since_reset(s))),
    "backlog(k, 1.5)": lambda s: folded(s, lambda v, step: max(v - 1.5, 0) + step["k"]),
    "highest(x, r)": lambda s: max(xs(since_reset(s)), default=NAN),
    "lowest(x)": lambda s: min(xs(s), default=NAN),
    "recall(a, k)": lambda s: next(
        (s[t + 1]["a"] for t in reversed(range(len(s) - 1)) if same_key(s)(s[t])), NAN
    ),
    "lookup(b, k, a)": lambda s: last(s, "b", lambda step: step["a"] and same_key(s)(step)),
    "times(k, r)": lambda s: sum(map(same_key(s), since_reset(s))),
    "times(k, 2)": lambda s: sum(map(same_key(s), s)) % 2,
    "ago(k)": lambda s: min(steps_since(s[:-1], same_key(s)) + 1, LONG_AGO),
    "stack(k, a, b)": lambda s: (folded(s, stack, []) or [NAN])[-1],
    "queue(k, a, b)": lambda s: (folded(s, queue, []) or [NAN])[0],
}
BIT = st.integers(0, 1)
STEP = st.fixed_dictionaries(
    {
        "x": st.none() | st.integers(-3, 3),
        "k": st.integers(0, 3),
        "a": BIT,
        "b": BIT,
        "r": st.sampled_from([0, 0, 1]),
    }
)


def cases_of(runs):
    kinds = dict.fromkeys(runs[0][0], "number")
    return fitted_of(
        wl.learner("majority").fit([wl.Run(run, ["go"] * len(run), kinds=kinds) for run in runs])
    ).cases


def test_every_function_has_a_definition_here_or_is_an_input():
    used = {part.operator for text in DEFINITIONS for part in parse(text).parts()}
    assert set(FUNCTIONS) - used == {"seen", "nearest", "least", "most", "parameter"}


@given(st.lists(st.lists(STEP, min_size=1, max_size=25), min_size=1, max_size=3))
def test_whole_runs_and_single_steps_match_the_definitions(runs):
    cases = cases_of(runs)
    program = Program([parse(text) for text in DEFINITIONS], cases.schema)
    trackers = [Tracker(program) for _ in runs]
    stepped = [
        tracker.step(moment) for place, tracker in enumerate(trackers) for moment in cases.moments(place)
    ]
    columns = program.columns(cases)
    np.testing.assert_array_equal(np.transpose(stepped), columns)
    for (text, definition), column in zip(DEFINITIONS.items(), columns, strict=True):
        expected = [float(definition(run[: t + 1])) for run in runs for t in range(len(run))]
        np.testing.assert_allclose(column, expected, atol=1e-5, err_msg=text)


def test_a_machine_follows_its_table_and_ignores_other_symbols():
    cases = cases_of([[{"k": k} for k in (1, 1, 0, 3, 2, 1, 1, 1)]])
    machine = Cue("machine", (parse("k"),), (3, 1, 2, 0, 0, 0, 0))
    assert Program([machine], cases.schema).columns(cases).tolist() == [[1, 2, 2, 2, 0, 1, 2, 0]]


@pytest.mark.parametrize("order", [1, -1])
def test_a_set_is_summarised_whatever_its_order(order):
    flags = [{"distance": 5, "height": -2}, {"distance": 1, "height": 7}, {"distance": 9, "height": 3}]
    cases = fitted_of(
        wl.learner("majority").fit(wl.Run([{"flag": flags[::order]}, {"flag": []}], ["a", "b"]))
    ).cases
    texts = "seen('flag')", *(f"{each}('flag', 'height')" for each in ("nearest", "least", "most"))
    columns = Program([parse(text) for text in texts], cases.schema).columns(cases)
    np.testing.assert_array_equal(columns.T, [[3, 7, -2, 7], [0, NAN, NAN, NAN]])
