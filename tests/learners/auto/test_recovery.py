"""Experts of each kind, from their logs to a program that repeats new runs."""

import re
from random import Random

import numpy as np
import pytest
import scripts

import watchlearn as wl

AUTO = wl.learner("auto")
DAY = 86_400


def rules_of(clone):
    return " ".join(" ".join(line.partition("#")[0].split()) for line in clone.program.splitlines())


def test_a_ratio_needs_no_memory():
    clone = AUTO.fit(scripts.record(scripts.lender))
    assert clone.cues == []
    assert "debt / income" in clone.program and " 0.4 " in rules_of(clone)


def test_the_least_of_like_readings_is_one_test():
    loads = np.random.default_rng(0).uniform(0, 50, (4, 3_000)).round(3)
    run = wl.Run(dict(zip("abcd", loads, strict=True)), ["abcd"[each] for each in loads.argmin(axis=0)])
    clone = wl.learner("auto").fit(run)
    assert re.search(r"if [a-d] <=? min\(", clone.program)
    assert clone.verdict == "exact"


def test_a_multiple_of_a_round_number_is_written_as_one():
    steps = np.random.default_rng(0).integers(10_000, size=3_000)
    run = wl.Run({"step": steps}, np.where(steps % 15, "wait", "save").tolist())
    assert "'save' if modulo(step, 15) == 0" in wl.learner("auto").fit(run).program


def test_two_equal_numbers_are_written_as_such():
    first, second = np.random.default_rng(0).integers(1, 30, (2, 3_000))
    run = wl.Run({"first": first, "second": second}, np.where(first == second, "pair", "none").tolist())
    assert re.search("(first [=!]= second|second [=!]= first)", wl.learner("auto").fit(run).program)


def visits(seed):
    """A user's visit ends after 40 seconds of silence, and in any case after 150."""
    random = np.random.default_rng(seed)
    times = (random.exponential(6, 300) + 0.1).cumsum().round(3)
    users = random.choice(list("abcd"), 300)
    seen, begun, actions = {}, {}, []
    for now, user in zip(times, users, strict=True):
        is_new = user not in seen or now - seen[user] > 40 or now - begun[user] > 150
        seen[user] = now
        begun[user] = now if is_new else begun[user]
        actions.append("new" if is_new else "same")
    return wl.Run({"user": users}, actions, times=times)


def test_a_key_that_one_cue_uses_gets_further_cues():
    clone = wl.learner("auto").fit([visits(seed) for seed in range(20)])
    assert "remember for each user" in clone.program
    assert clone.verdict == "exact"


def test_a_register_is_solved_for():
    clone = AUTO.fit(scripts.record(scripts.bucket, steps=500))
    assert "register(" in clone.program
    assert scripts.accuracy(clone, scripts.bucket) == 1


def test_a_cooldown_shows_its_length():
    clone = AUTO.fit(scripts.record(scripts.cooldown))
    assert scripts.accuracy(clone, scripts.cooldown) == 1
    assert len(clone.cues) == 1 and len(rules_of(clone)) < 140


def timed(seed, rule, start=0.0, gap=10.0):
    dice = Random(seed)
    times = start + np.cumsum([dice.uniform(0.1, 1) * gap for _ in range(600)]).round(1)
    pressures = [dice.choice([3, 7])]
    while len(pressures) < len(times):
        pressures.append(10 - pressures[-1] if dice.random() < 0.1 else pressures[-1])
    actions = [rule(times[: t + 1], pressures[: t + 1]) for t in range(len(times))]
    return wl.Run([{"pressure": each} for each in pressures], actions, times=times)


def test_a_timer_runs_in_seconds():
    def on_delay(times, pressures):
        first = max((t + 1 for t, each in enumerate(pressures) if each < 6), default=0)
        return "trip" if first < len(times) and times[-1] - times[first] >= 30 else "ok"

    clone = AUTO.fit([timed(seed, on_delay) for seed in range(4)])
    assert "seconds" in clone.program and " 30 " in rules_of(clone)
    unseen = timed(9, on_delay, gap=3.0)
    assert clone.predict(unseen) == list(unseen.actions)


def test_the_time_of_day_and_the_weekday_can_be_read():
    def office(times, pressures):
        is_open = 8 <= times[-1] % DAY / 3_600 < 18 and (times[-1] // DAY + 3) % 7 < 5
        return "run" if is_open and pressures[-1] < 6 else "rest"

    clone = AUTO.fit([timed(seed, office, 1.7e9 + seed * 30 * DAY, 4_000) for seed in range(4)])
    assert "time_of_day()" in clone.program and "weekday()" in clone.program
    assert clone.cues == []


DUE = {
    "its own at each step": lambda times, random: times + random.integers(-200, 600, len(times)),
    "one for each run": lambda times, random: np.full(len(times), times[0] + random.integers(9_000, 20_000)),
    "often none": lambda times, random: (
        times + random.choice([*range(-200, 600), *[np.inf] * 900], len(times))
    ),
}


@pytest.mark.parametrize("kind", DUE)
def test_a_logged_time_is_set_against_the_clock(kind):
    def tickets(seed):
        random = np.random.default_rng(seed)
        times = 1.7e9 + seed * DAY + random.integers(1, 90, 500).cumsum()
        due = DUE[kind](times, random)
        return wl.Run({"due": due}, np.where(due - times < 60, "urgent", "normal").tolist(), times=times)

    clone = AUTO.fit([tickets(seed) for seed in range(4)])
    assert "seconds_until(due)" in clone.program
    assert clone.predict(tickets(9)) == list(tickets(9).actions)


def test_a_window_may_count_readings_and_skip_the_gaps():
    def averaged(seed):
        random = Random(seed)
        readings = [random.randrange(100) if random.random() < 0.75 else None for _ in range(300)]
        known = ([each for each in readings[: step + 1] if each is not None] for step in range(300))
        return wl.Run({"load": readings}, ["on" if np.mean(own[-4:] or [0]) > 60 else "off" for own in known])

    clone = AUTO.fit([averaged(seed) for seed in range(10)])
    assert "for each missing(load)" in clone.program and "mean(load, 4)" in clone.program
    assert clone.predict(averaged(10)) == list(averaged(10).actions)


def test_two_controllers_side_by_side_each_get_their_rules():
    def both(seed):
        pairs = zip(
            *(scripts.record(each, seed=seed) for each in (scripts.thermostat, scripts.t_maze)), strict=True
        )
        return [
            wl.Run(
                [a | b for a, b in zip(heater.observations, robot.observations, strict=True)],
                [{"heater": a, "robot": b} for a, b in zip(heater.actions, robot.actions, strict=True)],
            )
            for heater, robot in pairs
        ]

    clone = AUTO.fit(both(0))
    heater, robot = clone.program.split("\naction.heater\n")[1].split("\naction.robot\n")
    assert "warmth" in heater and "warmth" not in robot and "junction" not in heater
    assert all(clone.predict(run) == list(run.actions) for run in both(1))
    diagnosis = wl.diagnose(both(0))
    assert {name: each.past.accuracy for name, each in diagnosis.outputs.items()} == {
        "action.heater": 1,
        "action.robot": 1,
    }
    assert diagnosis.programs[-1].accuracy == 1


def test_an_explanation_names_its_rule_and_shows_that_rules_cases():
    runs = scripts.record(scripts.reactive)
    player = AUTO.fit(runs).player()
    assert player.act({"light": "green", "speed": 7}) == "go"
    explanation, by_name = player.explain(), {run.name: run for run in runs}
    assert explanation.rule == "'go' if light == 'green'"
    assert {by_name[case.run].observations[case.step]["light"] for case in explanation.cases} == {"green"}
