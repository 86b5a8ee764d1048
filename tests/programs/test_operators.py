"""Each operator's kernel against its definition, written as a function of the run so far."""

import math
from datetime import UTC, datetime
from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from searching import arrays_of

import watchlearn as wl
from watchlearn.programs.circuit import Circuit, Tracker
from watchlearn.programs.cue import OPERATORS
from watchlearn.programs.interpreter import CODES
from watchlearn.programs.kinds import HEADER, LONG_AGO
from watchlearn.programs.parser import parse
from watchlearn.programs.printer import text_of
from watchlearn.programs.signals import Signals
from watchlearn.programs.tape import Tape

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


def x_now(steps):
    return NAN if steps[-1]["x"] is None else steps[-1]["x"]


def in_a_row(steps, holds):
    """The latest steps at all of which something holds."""
    return steps[len(steps) - min(steps_since(steps, lambda step: not holds(step)), len(steps)) :]


def age(steps, now):
    """The seconds from the first of some steps to now."""
    return now["t"] - steps[0]["t"] if steps else 0


def seconds_since(steps, now, event):
    return now["t"] - last(steps, "t", event, -math.inf)


def register(value, step):
    return min(max(0.5 * (3 if step["r"] else value) + (step["x"] or 0), -1), 4)


def decaying(value, step):
    return min((3 if step["r"] else value) * (1 if step["x"] is None else step["x"]) + step["a"], 4)


def follow(steps):
    """The outputs of a machine whose state 1 lasts from a 2 until a 0."""
    state, outputs = 0, []
    for step in steps:
        outputs.append(int(state == 1 and step["k"] != 3))
        state = {2: 1, 0: 0}.get(step["k"], state)
    return outputs


DEFINITIONS = {
    "always and not never": lambda s: True,
    "x < 1 or x <= -2": lambda s: x_now(s) < 1,
    "abs(x) + 2 * k": lambda s: abs(x_now(s)) + 2 * s[-1]["k"],
    "x * a": lambda s: x_now(s) if s[-1]["a"] else 0,
    "k / (a - b)": lambda s: (
        s[-1]["k"] / (s[-1]["a"] - s[-1]["b"]) if s[-1]["a"] != s[-1]["b"] else s[-1]["k"] * math.inf
    ),
    "2 ** x": lambda s: 2 ** x_now(s),
    "min(x, k) - max(k, x)": lambda s: -abs((s[-1]["k"] if s[-1]["x"] is None else s[-1]["x"]) - s[-1]["k"]),
    "clip(k, low=1, high=2)": lambda s: min(max(s[-1]["k"], 1), 2),
    "learned(k, a, 0.5, 2)": lambda s: reduce(lambda v, step: (v + step["k"]) / 2 if step["a"] else v, s, 2),
    "sqrt(k)": lambda s: s[-1]["k"] ** 0.5,
    "sqrt(-1 - k)": lambda s: NAN,
    "log(k + 1)": lambda s: math.log(s[-1]["k"] + 1),
    "exp(x)": lambda s: math.exp(x_now(s)),
    "floor(x / 2)": lambda s: x_now(s) // 2,
    "x // 2": lambda s: x_now(s) // 2,
    "x % 2.5": lambda s: x_now(s) % 2.5,
    "max(k, a, 2 * b)": lambda s: max(s[-1]["k"], s[-1]["a"], 2 * s[-1]["b"]),
    "maximum(x, 3)": lambda s: max(xs(s[-3:]), default=NAN),
    "deviation(x, 4)": lambda s: np.std(xs(s[-4:])) if xs(s[-4:]) else NAN,
    "percentile(x, 5, 30)": lambda s: np.percentile(xs(s[-5:]), 30) if xs(s[-5:]) else NAN,
    "percentile(k, 4, 100)": lambda s: max(step["k"] for step in s[-4:]),
    "cached(k, 2)": lambda s: s[-1]["k"] in list(dict.fromkeys(step["k"] for step in s[-2::-1]))[:2],
    "atan(x)": lambda s: np.degrees(np.arctan(x_now(s))),
    "cos(60 * k)": lambda s: (1, 0.5, -0.5, -1)[s[-1]["k"]],
    "default(x, 9)": lambda s: 9 if s[-1]["x"] is None else s[-1]["x"],
    "(k if a else 7)": lambda s: s[-1]["k"] if s[-1]["a"] else 7,
    "table(x, {1 | 3: 5, -2: 6, ...: 0})": lambda s: {1: 5, 3: 5, -2: 6}.get(s[-1]["x"], 0),
    "(a, k) == (1, 2)": lambda s: (s[-1]["a"], s[-1]["k"]) == (1, 2),
    "float32(k / 10)": lambda s: np.float32(s[-1]["k"] / 10),
    "low_byte(100 * k)": lambda s: 100 * s[-1]["k"] % 256,
    "begins(a)": lambda s: len(in_a_row(s, lambda step: step["a"])) == 1,
    "ends(a)": lambda s: [step["a"] for step in s[-2:]] == [1, 0],
    "held(a)": lambda s: len(in_a_row(s, lambda step: step["a"])),
    "streak(k)": lambda s: len(in_a_row(s, same_key(s))),
    "seconds_since(a)": lambda s: seconds_since(s, s[-1], lambda step: step["a"]),
    "seconds_since(action == 1)": lambda s: seconds_since(s[:-1], s[-1], lambda step: step["b"]),
    "seconds_held(a)": lambda s: age(in_a_row(s, lambda step: step["a"]), s[-1]),
    "seconds_held(action == 1)": lambda s: age(in_a_row(s[:-1], lambda step: step["b"]), s[-1]),
    "seconds_unchanged(k)": lambda s: age(in_a_row(s, same_key(s)), s[-1]),
    "seconds_ago(k)": lambda s: seconds_since(s[:-1], s[-1], same_key(s)),
    "within(x, 20000)": lambda s: sum(xs([step for step in s if s[-1]["t"] - step["t"] < 20_000])),
    "seconds_until(x)": lambda s: np.nan if s[-1]["x"] is None else s[-1]["x"] - s[-1]["t"],
    "elapsed()": lambda s: age(s[-2:], s[-1]),
    "time_of_day()": lambda s: datetime.fromtimestamp(s[-1]["t"], UTC).hour + s[-1]["t"] % 3600 / 3600,
    "weekday()": lambda s: datetime.fromtimestamp(s[-1]["t"], UTC).weekday(),
    "register(x, r, start=3, low=-1, high=4, decay=0.5)": lambda s: folded(s, register, 3),
    "decaying(a, x, r, start=3, high=4)": lambda s: folded(s, decaying, 3),
    "register_by(x, k, r, start=3, low=-1, high=4, decay=0.5)": lambda s: folded(
        filter(same_key(s), s), register, 3
    ),
    "machine(k, {0: {2: (0, 1), ...: (0, 0)}, 1: {0: (1, 0), 3: (0, 1), ...: (1, 1)}})": lambda s: follow(s)[
        -1
    ],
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
    "share(a, b)": lambda s: mean([step["a"] for step in s if step["b"]]),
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
        "gap": st.sampled_from([0, 0.25, 5_000, 10_000, 70_000]),
    }
)


def cases_of(runs):
    """The action repeats `b`, and `t` is the time."""
    made = []
    for run in runs:
        times = 1.7e9 + np.cumsum([step.get("gap", 1) for step in run])
        for step, time in zip(run, times.tolist(), strict=True):
            step["t"] = time
        actions = [step.get("b", 0) for step in run]
        made.append(wl.Run(run, actions, times=times, kinds=dict.fromkeys(run[0], "number")))
    return arrays_of(made)


def is_computed(cue):
    """Whether the interpreter has an instruction for a cue."""
    return cue.operator in CODES


def values_of(text, cases):
    """A cue's values over whole runs, which a tracker must give too."""
    circuit = Circuit([parse(text)], cases.schema)
    tracker = Tracker(circuit)
    (column,) = circuit.columns(cases)
    np.testing.assert_array_equal([tracker.step(moment)[0] for moment in cases.moments()], column)
    return column


def test_every_operator_with_a_step_has_a_definition_here():
    used = {part.operator for text in DEFINITIONS for part in parse(text).parts()}
    assert {each for each in OPERATORS.values() if each.step and each.is_written} <= used


@pytest.mark.parametrize("text", DEFINITIONS)
def test_every_cue_is_printed_as_text_that_reads_back(text):
    assert parse(text_of(parse(text))) is parse(text)


@given(st.lists(st.lists(STEP, min_size=1, max_size=25), min_size=1, max_size=3))
def test_whole_runs_single_steps_the_interpreter_and_restored_states_match_the_definitions(runs):
    cases = cases_of(runs)
    circuit = Circuit([parse(text) for text in DEFINITIONS], cases.schema)
    stepped = []
    for place in range(len(runs)):
        tracker = Tracker(circuit)
        for moment in cases.moments(place):
            stepped.append(tracker.step(moment))
            if moment.step % 7 == 3:
                tracker = Tracker(circuit, tracker.state())
    columns = circuit.columns(cases)
    np.testing.assert_allclose(np.transpose(stepped), columns, rtol=1e-14)
    on_a_tape = Tape([parse(text) for text in DEFINITIONS], Signals.of(cases), is_computed).values()[:, :, 0]
    np.testing.assert_allclose(on_a_tape, columns, rtol=1e-12, atol=1e-9)
    for (text, definition), column in zip(DEFINITIONS.items(), columns, strict=True):
        expected = [float(definition(run[: t + 1])) for run in runs for t in range(len(run))]
        np.testing.assert_allclose(column, expected, atol=1e-9, err_msg=text)


@pytest.mark.parametrize("bad", [math.inf, -math.inf, 3.4e38])
@pytest.mark.parametrize(
    "text",
    [
        "mean(x, 5)",
        "smooth(x, 0.1)",
        "total(x)",
        "backlog(x, 1)",
        "highest(x)",
        "lowest(x)",
        "register(x)",
        "within(x, 9)",
    ],
)
def test_a_bad_reading_counts_as_a_missing_one(text, bad):
    with_bad, with_gap = (cases_of([[{"x": x} for x in (1, 2, odd, *range(20))]]) for odd in (bad, None))
    np.testing.assert_array_equal(values_of(text, with_bad), values_of(text, with_gap))


@pytest.mark.parametrize("text", ["lag(k, 40)", "mean(k, 40)", "deviation(k, 40)", "percentile(k, 40, 80)"])
def test_a_window_that_is_longer_than_the_run_keeps_within_its_room(text):
    cue = parse(text)
    cells = [0.0] * HEADER
    for value in range(30):
        cells += [NAN, NAN]  # all that a tape adds for one more step; a list refuses any other place
        last = cue.operator.step(cells, -value, *cue.constants)
    np.testing.assert_allclose(last, values_of(text, cases_of([[{"k": -k} for k in range(30)]]))[-1])


def test_a_mean_forgets_a_huge_reading_with_its_rounding_error():
    assert (
        values_of("mean(x, 3)", cases_of([[{"x": x} for x in (1e25, *[0.5] * 9)]]))[-4:].tolist() == [0.5] * 4
    )


def test_infinities_keep_their_order():
    cases = cases_of([[{"x": x} for x in (-math.inf, -1e35, 1e35, math.inf)]])
    assert values_of("x > lag(x)", cases).tolist() == [0, 1, 1, 1]


def test_a_large_counter_keeps_its_increments():
    assert values_of("x - lag(x)", cases_of([[{"x": 3e9 + x} for x in (0, 1, 3)]]))[1:].tolist() == [1, 2]


def test_any_number_of_keys_are_told_apart():
    keys = [*(each / 2 for each in range(1_000)), 0]
    assert values_of("times(k)", cases_of([[{"k": k} for k in keys]])).tolist() == [1] * 1_000 + [2]


def test_two_features_are_compared_by_name_whatever_their_codes():
    cases = arrays_of([wl.Run({"a": ["x", "y", "z", "y"], "b": ["y", "x", "z", "y"]}, [0] * 4)])
    assert values_of("a == b", cases).tolist() == [0, 0, 1, 1]


def test_a_cue_in_seconds_asks_for_a_clock():
    with pytest.raises(wl.InputError, match="--time"):
        values_of("seconds_since(x)", arrays_of([wl.Run({"x": [0, 1]}, [0, 0])]))


@pytest.mark.parametrize("order", [1, -1])
def test_a_set_is_summarised_whatever_its_order(order):
    flags = [{"distance": 5, "height": -2}, {"distance": 1, "height": 7}, {"distance": 9, "height": 3}]
    cases = arrays_of([wl.Run([{"flag": flags[::order]}, {"flag": []}], ["a", "b"])])
    texts = "seen('flag')", *(f"{each}('flag', 'height')" for each in ("nearest", "least", "most"))
    columns = Circuit([parse(text) for text in texts], cases.schema).columns(cases)
    np.testing.assert_array_equal(columns.T, [[3, 7, -2, 7], [0, NAN, NAN, NAN]])
