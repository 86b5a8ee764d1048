import json

import numpy as np
import pandas as pd
import pytest
import scripts

import watchlearn as wl


@pytest.fixture(scope="module")
def maze():
    return wl.diagnose(scripts.record(scripts.t_maze))


def test_the_rule_can_be_written_down(maze):
    assert (maze.behaviour, maze.kinds) == ("state-based", ["a remembered event"])
    assert maze.cues == ["sign at the last step when (sign is not none)"]
    assert maze.rules == ["cue 1, if junction is 1", "forward, otherwise"]
    assert "last_sign = last(sign, sign != 'none')" in maze.program
    assert str(maze).split("\n\n")[1].startswith("Its program")
    assert maze.reach == 11
    assert maze.present.explained < maze.past.explained == 1
    assert json.loads(json.dumps(maze.to_dict()))["best_similarity"] in maze.similarities


def test_the_look_alikes_are_recorded_steps_that_the_cue_tells_apart(maze):
    runs, pair = {run.name: run for run in scripts.record(scripts.t_maze)}, maze.look_alikes
    for seen in (pair.first, pair.second):
        assert runs[seen.run].observations[seen.step] == {"sign": "none", "junction": 1}
        assert runs[seen.run].actions[seen.step] == seen.action == seen.cue_value
    assert pair.first.action != pair.second.action


def test_a_machine_is_drawn_with_users_text_escaped():
    runs = [
        wl.Run([{'se"en\\': each["seen"]} for each in run.observations], run.actions)
        for run in scripts.record(scripts.parity)
    ]
    moves = [line.strip() for line in wl.diagnose(runs).graphviz.splitlines() if "->" in line]
    label = r'[label="se\"en\\ is dirt\l"];'
    assert moves == ["start -> 0;", f"0 -> 1 {label}", f"1 -> 0 {label}"]


@pytest.mark.parametrize(
    ("script", "behaviour"), [(scripts.reactive, "reactive"), (scripts.gambler, "unpredictable")]
)
def test_no_memory_is_claimed_where_there_is_none(script, behaviour):
    diagnosis = wl.diagnose(scripts.record(script, slips=0.02))
    assert (diagnosis.behaviour, diagnosis.cues, diagnosis.warnings) == (behaviour, [], [])
    assert str(diagnosis).splitlines()[1].startswith(behaviour.capitalize())


def test_a_few_coin_tosses_are_not_taken_for_memory():
    tosses = (np.random.default_rng(seed).integers(2, size=60) for seed in range(10, 16))
    assert {wl.diagnose(wl.Run(np.ones((60, 1)), each)).behaviour for each in tosses} == {"unpredictable"}


def test_it_warns_of_repeating_also_through_a_column():
    repeating, copying = wl.diagnose(scripts.record(scripts.dawdler)).warnings
    assert "repeating the last action" in repeating
    assert copying.startswith("'before' copies the previous action")


def test_memory_that_shows_only_in_a_parameter_is_found():
    def turned(action):
        return (
            wl.Action("dash")
            if action == "dash"
            else wl.Action("turn", {"by": -10 if action == "left" else 10})
        )

    runs = [
        wl.Run(list(run.observations), [*map(turned, run.actions)])
        for run in scripts.record(scripts.last_seen)
    ]
    diagnosis = wl.diagnose(runs)
    assert (diagnosis.behaviour, diagnosis.reason) == (
        "state-based",
        "Exact: acting alone, the program repeats every step.",
    )
    assert "ball's direction" in diagnosis.cues[0]


def test_actions_that_are_only_numbers_are_diagnosed():
    values = np.random.default_rng(0).normal(size=(4, 300, 1))
    now, late = ([wl.Run(run, np.roll(run, delay, axis=0) * 2.5) for run in values] for delay in (0, 3))
    assert wl.diagnose(now).behaviour == "reactive"
    assert wl.diagnose(late).reach == 3


def test_too_few_steps_are_refused():
    with pytest.raises(wl.InputError, match="5 steps are too few"):
        wl.diagnose(scripts.record(scripts.parity, runs=1, steps=5))


def plant(steps=400):
    random = np.random.default_rng(0)
    occupied = np.arange(steps) // 25 % 2
    temp = random.uniform(15, 30, steps).round(1)
    outputs = {
        "fan": occupied,
        "damper": (2 * temp + 5).round(1),
        "valve": random.uniform(0, 100, steps).round(1),
    }
    frame = pd.DataFrame({"occupied": occupied, "temp": temp, **outputs})
    return lambda action: wl.read(frame, action=action, only="occupied,temp", keep="occupied,temp")


def test_an_exact_claim_names_the_outputs_that_it_is_about():
    diagnosis = wl.diagnose(plant()("fan,valve"), budget=0.1)
    assert {name: each.behaviour for name, each in diagnosis.outputs.items()} == {
        "fan": "reactive",
        "valve": "unpredictable",
    }
    assert list(diagnosis.exactness()) == [
        "It gives 'fan' at every recorded step.",
        "It says nothing of 'valve'.",
    ]
    assert "'valve'" in diagnosis.summary
    assert "'fan'" in diagnosis.program


def test_a_law_stands_beside_the_rules_for_a_name():
    runs = plant()("fan,damper")
    diagnosis = wl.diagnose(runs, budget=0.1)
    assert diagnosis.numbers["damper"].has_law
    assert diagnosis.numbers["damper"].error < 1e-3 < diagnosis.numbers["damper"].blind_error
    clone = wl.learner("program", text=diagnosis.program).fit(runs)
    assert wl.check(clone, runs, strict=True).departures == []


def test_one_tie_from_rounding_is_no_memory():
    random = np.random.default_rng(3)
    x = random.uniform(0, 10, 600).round(1)
    x[x == 5.0] = 5.1
    is_high = x > 5
    x[[200, 400]], is_high[[200, 400]] = 5.0, [True, False]
    x[[199, 399]], is_high[[199, 399]] = [9.0, 1.0], [True, False]
    diagnosis = wl.diagnose(wl.Run({"x": x}, is_high.tolist()))
    assert (diagnosis.behaviour, diagnosis.cues) == ("reactive", [])
    assert "remember" not in diagnosis.program
