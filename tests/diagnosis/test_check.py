"""`check` and `Monitor`, on experts whose changes are known."""

import json
from functools import cache
from itertools import accumulate, groupby

import numpy as np
import pytest
from scipy.signal import lfilter

import watchlearn as wl
from watchlearn.diagnosis.checking.cusum import GAP, marked, peaks
from watchlearn.diagnosis.checking.extremes import limit
from watchlearn.diagnosis.checking.gross import Dwells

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


@pytest.mark.parametrize(("overflow", "came_first"), [(15, True), (25, False)])
def test_the_clone_may_be_at_fault_only_where_the_new_situation_came_first(overflow, came_first):
    steps = np.arange(40)
    run = wl.Run({"level": np.where(steps < overflow, 8.0, 20.0)}, np.where(steps < 20, "off", "on").tolist())
    monitor = wl.Monitor(pump())
    *_, live = map(monitor.see, run.observations, run.actions)
    (departure,) = wl.check(pump(), run).departures
    assert departure.novel == live.novel == came_first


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


def days(seed, steps=1_500, overrides=(), unit=0.01):
    """A thermostat's inputs and its actions, which an operator turns round in some stretches."""
    random = np.random.default_rng(seed)
    temp = 20 + 2 * lfilter([1], [1, -0.97], random.normal(size=steps) * 0.243)
    heats = temp < 19
    for start, stop in overrides:
        heats[start:stop] ^= True
    return (temp / unit).round() * unit, heats


def thermostat_run(temp, heats):
    return wl.Run({"temp": temp}, np.where(heats, "heat", "idle").tolist())


THERMOSTAT = "action\n  'heat' if temp < 19\n  'idle' otherwise"


def with_bursts(seed, steps):
    random = np.random.default_rng(seed)
    starts = np.flatnonzero(random.random(steps) < 0.003)
    return days(seed, steps, zip(starts, starts + random.geometric(1 / 20, len(starts)), strict=True))


@cache
def overridden():
    return wl.learner("program", text=THERMOSTAT).fit(thermostat_run(*with_bursts(0, 4_000)))


def test_slips_in_bursts_keep_the_stated_rate():
    runs = [thermostat_run(*with_bursts(seed, 10_000)) for seed in range(1, 9)]
    assert len(wl.check(overridden(), runs).departures) <= 8


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        (lambda temp, heats: (temp, ~heats), None),
        (lambda temp, heats: (temp, heats | True), "stuck"),
        (lambda temp, heats: (np.where(np.arange(len(temp)) < 900, temp, np.nan), heats), "failed sensor"),
        (lambda temp, heats: (np.where(np.arange(len(temp)) < 900, temp, 23.5), heats), "failed sensor"),
    ],
    ids=["inverted", "stuck", "dead sensor", "frozen sensor"],
)
def test_gross_changes_are_found_in_spite_of_bursts(change, kind):
    run = thermostat_run(*change(*days(5)))
    departures = wl.check(overridden(), run).departures
    assert sum(each.stop - each.start for each in departures) >= 500
    assert kind in (None, departures[-1].kind)
    assert departures[-1].sensors == ["temp"] * (kind == "failed sensor")
    monitor = wl.Monitor(overridden())
    live = [each for step in zip(run.observations, run.actions, strict=True) if (each := monitor.see(*step))]
    assert live
    assert kind in (None, live[-1].kind)


def test_one_action_that_training_never_showed_departs():
    run = thermostat_run(*days(5, 300))
    run = wl.Run(run.observations, [*run.actions[:70], "purge", *run.actions[71:]])
    (departure,) = wl.check(overridden(), run).departures
    assert (departure.kind, departure.start, departure.stop, departure.happened) == (
        "new action",
        70,
        71,
        "purge",
    )


def test_a_rounded_reading_that_rests_on_the_threshold_is_no_departure():
    clone = wl.learner("program", text=THERMOSTAT).fit(thermostat_run(*days(0, unit=0.5)))
    temp, heats = days(1, unit=0.5)
    temp[400:440], heats[400:440] = 19.0, True  # 18.9, say
    assert wl.check(clone, thermostat_run(temp, heats)).departures == []
    temp[400:440] = 19.5
    assert wl.check(clone, thermostat_run(temp, heats)).departures


def test_a_log_may_begin_at_another_phase_of_a_counted_day():
    def lights(first, steps=600, end=18):
        hours = (first + np.arange(steps)) % 24
        return wl.Run(
            {"x": np.arange(steps) % 5}, np.where((hours >= 6) & (hours < end), "on", "off").tolist()
        )

    text = "action\n  'on' if cycle(always, 24) > 6 and cycle(always, 24) <= 18\n  'off' otherwise"
    clone = wl.learner("program", text=text).fit(lights(0))
    assert clone.predict(lights(0)) == list(lights(0).actions)
    assert wl.check(clone, lights(7)).departures == []
    assert wl.check(clone, lights(7, end=21)).departures
    monitor = wl.Monitor(clone)
    assert not any(monitor.see(*step) for step in zip(lights(7).observations, lights(7).actions, strict=True))


def test_a_log_may_begin_before_a_latch_is_set():
    text = "action\n  'on' if latch(level < 3, level > 7)\n  'off' otherwise"
    clone = wl.learner("program", text=text).fit(tank(0))
    run = tank(1)
    levels = np.array([each["level"] for each in run.observations])
    firsts = np.flatnonzero((levels[:-1] < 3) & (levels[1:] > 3))[:12] + 1
    assert wl.check(clone, [run[first : first + 60] for first in firsts.tolist()]).departures == []


@pytest.mark.parametrize("share", [0.04, 0.25])
def test_the_judged_log_does_not_excuse_a_written_rule(share):
    broken = [(start, start + int(300 * share)) for start in range(100, 1_500, 300)]
    run = thermostat_run(*days(0, overrides=broken))
    spec = wl.learner("program", text=THERMOSTAT).fit(run)
    assert [(each.start, each.stop) for each in wl.check(spec, run).departures] == broken
    assert wl.check(spec, run[350:1_100]).departures


def test_a_rule_that_training_breaks_too_often_is_not_excused_on_another_log():
    broken = [(start, start + 75) for start in range(100, 1_500, 300)]
    spec = wl.learner("program", text=THERMOSTAT).fit(thermostat_run(*days(0, overrides=broken)))
    found = wl.check(spec, thermostat_run(*days(1, overrides=broken)))
    assert len(found.departures) == len(broken)
    assert found.summary.startswith("The training runs break the written rules for 'action' at 25%")


def test_a_strict_check_lists_every_step_and_allows_a_delay():
    temp, heats = days(0, 400, overrides=[(50, 51), (53, 56)])
    spec = wl.learner("program", text=THERMOSTAT).fit(thermostat_run(temp, heats)[:5])
    found = wl.check(spec, thermostat_run(temp, temp < 19), strict=True)
    assert found.departures == []
    found = wl.check(spec, thermostat_run(temp, (temp < 19) ^ np.isin(range(400), [50, 53, 54])), strict=True)
    assert [(each.start, each.stop, each.kind) for each in found.departures] == [
        (50, 51, "broken rule"),
        (53, 55, "broken rule"),
    ]
    assert json.loads(json.dumps(found.to_dict()))["false_alarms"] is None
    late = thermostat_run(temp, (temp < 19)[np.maximum(np.arange(400) - 2, 0)])
    assert wl.check(spec, late, strict=True, delay=1).departures
    assert wl.check(spec, late, strict=True, delay=2).departures == []


def test_a_strict_check_of_numbers_allows_their_rounding_or_a_tolerance():
    x = np.random.default_rng(0).uniform(1, 9, 200).round(3)
    valve = (x / 3).round(2) + 0.05 * (np.arange(200) == 120)
    run = wl.Run({"x": x}, [wl.Action(None, {"valve": v, "other": v % 1}) for v in valve.round(2).tolist()])
    spec = wl.learner("program", text="valve\n  x / 3 otherwise").fit(run)
    assert [(each.start, each.outputs) for each in wl.check(spec, run, strict=True).departures] == [
        (120, ["valve"])
    ]
    assert wl.check(spec, run, strict=True, tolerance={"valve": 0.06}).departures == []
    with pytest.raises(wl.InputError, match="Did you mean 'valve'"):
        wl.check(spec, run, strict=True, tolerance={"valv": 1})
    with pytest.raises(wl.InputError, match="strict"):
        wl.check(spec, run, tolerance=1)


def test_a_clone_that_only_repeats_says_so_first_and_still_finds_a_stuck_output():
    def coin(seed):
        random = np.random.default_rng(seed)
        return wl.Run({"x": random.random(2_000)}, (np.cumsum(random.random(2_000) < 0.05) % 2).tolist())

    clone = wl.learner("repeat").fit(coin(0))
    found = wl.check(clone, coin(1))
    assert found.summary.startswith("For 'action', nothing better than repeating")
    assert found.departures == []
    (departure,) = wl.check(clone, wl.Run(coin(1).observations, [1] * 2_000)).departures
    assert departure.kind == "stuck"


def test_dwells_and_peaks_agree_with_their_slow_twins():
    random = np.random.default_rng(0)
    values = random.choice([0, 1, np.nan], (200, 1), p=[0.7, 0.1, 0.2])
    costs = random.random((200, 1))
    expected = []
    for step in range(200):
        first = step
        while first and str(values[first - 1]) == str(values[step]):
            first -= 1
        expected.append((step + 1 - first, costs[first : step + 1].sum()))
    dwells = Dwells(1)
    pieces = [np.hstack(dwells.add(values[at : at + 7], costs[at : at + 7])) for at in range(0, 200, 7)]
    assert np.allclose(np.vstack(pieces), expected)

    evidence = random.normal(-0.3, 1, 300)
    levels = list(accumulate(evidence, lambda level, each: max(level + each, 0), initial=0))
    assert np.allclose(peaks(evidence), [max(own) for is_up, own in groupby(levels, bool) if is_up])


def test_a_limit_is_passed_as_often_as_was_asked():
    random = np.random.default_rng(0)
    limits = [limit(random.exponential(3, 200), expected=0.2) for _ in range(2_000)]
    assert np.mean(200 * np.exp(-np.array(limits) / 3)) == pytest.approx(0.2, rel=0.2)
