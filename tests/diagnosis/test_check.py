"""`check` and `Monitor`, on experts whose changes are known."""

import json
from functools import cache

import numpy as np
import pytest

import watchlearn as wl
from watchlearn.diagnosis.checking.cusum import GAP, marked

PUMP = "action\n  'on' if level < 3\n  'off' if level > 7\n  action unless missing\n  'off' otherwise"


def tank(seed, steps=3_000, low=3, slips=0.0, stuck=(), scale=4):
    random = np.random.default_rng(seed)
    levels = 5 + scale * np.sin(np.cumsum(random.uniform(0, 0.4, steps)))
    actions = ["off"]
    for step, level in enumerate(levels):
        is_on = level < low or (level <= 7 and actions[-1] == "on")
        actions.append("on" if step in stuck or is_on != (random.random() < slips) else "off")
    return wl.Run({"level": levels}, actions[1:], times=1.7e9 + 60.0 * np.arange(steps), name=f"day{seed}")


@cache
def pump(slips=0.0):
    return wl.learner("program", text=PUMP).fit([tank(seed, 1_500, slips=slips) for seed in range(4)])


def heater(seed, steps=1_500, shifted=()):
    random = np.random.default_rng(seed)
    x = random.uniform(0, 10, steps)
    power = 2 * x + random.normal(0, 0.1, steps) + np.isin(np.arange(steps), shifted)
    actions = [
        {"mode": "hot" if a > 5 else "cold", "fan": "yes" if a > 8 else "no", "power": b}
        for a, b in zip(x, power.tolist(), strict=True)
    ]
    return wl.Run({"x": x}, actions)


@pytest.mark.parametrize("slips", [0, 0.003, 0.03])
def test_an_unchanged_expert_raises_no_more_than_the_stated_rate(slips):
    runs = [tank(seed, slips=slips) for seed in range(10, 30)]
    assert len(wl.check(pump(slips), runs).departures) <= 6
    assert len(wl.check(pump(slips), runs, false_alarms=1e-3).departures) <= 60
    assert wl.check(pump(slips), runs, false_alarms=1e-9).departures == []


def test_a_stuck_pump_is_found_among_slips_with_its_rule_and_cases():
    (departure,) = wl.check(pump(0.03), tank(9, slips=0.03, stuck=range(1_000, 1_040))).departures
    assert 1_000 - GAP <= departure.start < departure.stop <= 1_040 + GAP
    assert (departure.run, departure.output, departure.expected, departure.happened) == (
        "day9",
        "action",
        "off",
        "on",
    )
    assert departure.rule == "'off' if level > 7"
    assert [case.past[0]["level"] > 7 for case in departure.cases] == [True] * 3
    assert departure.when.startswith("2023-11-15 ")
    assert not departure.novel


def test_a_changed_threshold_is_marked_exactly_where_it_matters():
    run = tank(9, low=3.5)
    mattering = np.flatnonzero(np.array(pump().predict(run)) != np.array(run.actions))
    departures = wl.check(pump(), run).departures
    assert len(mattering) > 30
    assert departures[0].start == mattering[0]
    assert {each.start for each in departures} <= set(mattering)


def test_a_change_that_shows_once_a_run_is_found_over_several():
    runs = [tank(seed, 20, stuck=[5]) for seed in range(10, 20)]
    assert wl.check(pump(), runs[0]).departures == []
    assert len(wl.check(pump(), runs).departures) >= 5


def test_a_new_situation_is_told_apart_and_is_no_departure():
    found = wl.check(pump(), tank(9, 100, scale=8))
    assert found.departures == []
    assert found.novel[0].features == ["level"]
    assert wl.check(pump(), tank(9, 100, scale=8, stuck=range(100))).departures[0].novel


def test_a_shifted_number_is_found_among_several_outputs():
    clone = wl.learner("auto").fit([heater(seed) for seed in range(2)])
    assert wl.check(clone, heater(5)).departures == []
    (departure,) = wl.check(clone, heater(5, shifted=range(700, 730))).departures
    assert departure.outputs == ["action.power"]
    assert (departure.start, departure.stop) == pytest.approx((700, 730), abs=GAP)
    assert json.loads(json.dumps(departure.to_dict()))["output"] == "action.power"


@pytest.mark.parametrize("spec", ["reactive", "k-ordered:k=1", "tree", "auto:cues=lag(level)"])
def test_any_learner_checks_and_an_unknown_action_departs(spec):
    def run_of(seed, odd=()):
        levels = np.random.default_rng(seed).integers(0, 9, 400)
        return wl.Run(
            {"level": levels}, ["new" if t in odd else "ab"[int(x > 4)] for t, x in enumerate(levels)]
        )

    clone = wl.learner(spec).fit([run_of(0), run_of(1)])
    assert wl.check(clone, run_of(2)).departures == []
    (departure,) = wl.check(clone, run_of(2, range(100, 120))).departures
    assert (departure.start, departure.stop, departure.happened) == (100, 120, "new")
    assert bool(departure.cases) == (spec != "tree")


def test_a_monitor_finds_what_check_does_as_it_happens():
    run = tank(9, 400, stuck=range(200, 260))
    monitor = wl.Monitor(pump())
    seen = [monitor.see(*step) for step in zip(run.observations, run.actions, run.times, strict=True)]
    live = list({each.start: each for each in seen if each}.values())
    whole = wl.check(pump(), run).departures
    assert [(each.start, each.stop, each.unlikely, each.times) for each in live] == [
        (each.start, each.stop, each.unlikely, each.times) for each in whole
    ]
    assert live[0].surprise == pytest.approx(whole[0].surprise)
    assert live[0].rule == "'off' if level > 7"
    assert next(step for step, each in enumerate(seen) if each) <= whole[0].start + 3
    monitor.see({"level": 99}, "off", run.times[-1])
    assert monitor.novel == ["level"]


def slow_marks(evidence, steps, threshold, is_burst):
    level, raised, end, marks = 0, [], np.inf, set()
    for step in steps:
        if step > end:
            level, raised, end = 0, [], np.inf
        level += evidence[step]
        if evidence[step] > 0:
            raised.append(step)
            end = step + GAP if is_burst or level >= threshold else end
            marks |= set(raised) if level >= threshold else set()
        raised = raised if level > 0 else []
        level = min(max(level, 0), threshold)
    return marks


@pytest.mark.parametrize("seed", range(5))
def test_the_kernel_marks_as_its_slow_twin(seed):
    random = np.random.default_rng(seed)
    evidence = np.where(random.random((600, 2)) < 0.08, 2.0, -0.15)
    picks = random.integers(0, 3, (600, 1)).astype(np.int16)
    for output, marks in enumerate(marked(evidence, picks, 5.0).T):
        groups = [range(600), *(np.flatnonzero(picks[:, 0] == each) for each in range(3) if output == 0)]
        expected = set()
        for is_burst in (True, False):
            left = evidence[:, output] * ~np.isin(range(600), list(expected))
            expected |= {step for steps in groups for step in slow_marks(left, steps, 5.0, is_burst)}
        assert expected
        assert set(np.flatnonzero(marks)) == expected


def test_bad_input_is_refused():
    with pytest.raises(wl.InputError, match="false_alarms"):
        wl.check(pump(), tank(9), false_alarms=5)
    with pytest.raises(wl.InputError, match="too few cases"):
        wl.check(wl.learner("reactive").fit(tank(0, 10)), tank(9))
