import sys
import threading

import numpy as np
import pytest

import watchlearn as wl

INPUTS = {"port": (0, 2_000), "colour": ["red", "blue"]}


def firewall(observation):
    return "drop" if observation["port"] >= 1_024 else "pass"


class Cooldown:
    def __init__(self):
        self.fired = -np.inf

    def __call__(self, observation, time):
        if observation["near"] and time - self.fired >= 3:
            self.fired = time
            return "fire"
        return "wait"


def test_a_bound_that_the_log_leaves_open_is_found_to_the_unit():
    ports = [22, 80, 443, 8_080] * 10
    log = wl.Run(
        {"port": ports, "colour": ["red", "blue"] * 20}, [firewall({"port": each}) for each in ports]
    )
    found = wl.probe(firewall, log, inputs={"port": (0, 9_000)}, steps=12_000)
    assert (found.equivalent, found.counterexamples, found.ignored) == (True, [], ["colour"])
    assert sum(map(len, found.runs)) < found.steps <= 12_000  # some runs are asked twice
    assert [(each.low, each.high) for each in found.clone.constants] == [(1_023, 1_024)]
    assert {action for run in found.tests for action in run.actions} == {"drop", "pass"}


def test_an_expert_with_a_timer_is_told_the_time():
    found = wl.probe(Cooldown, inputs={"near": [0, 1], "time": (0.1, 2.0)}, steps=12_000)
    assert found.equivalent
    assert "seconds" in found.clone.program


def test_too_few_steps_are_no_evidence():
    found = wl.probe(firewall, inputs=INPUTS, steps=1_000)
    assert not found.equivalent
    assert found.steps <= 1_000


def test_two_versions_that_differ_give_a_shrunk_counterexample():
    def version(patience):
        class Alarm:
            high = 0

            def __call__(self, observation):
                self.high = (self.high + 1) * (observation["port"] > 1_000)
                return "alarm" if self.high >= patience else "ok"

        return Alarm

    found = wl.probe(version(3), inputs=INPUTS, against=version(4), steps=10_000)
    first = found.counterexamples[0]
    assert (found.equivalent, found.clone, first.expert, first.other) == (False, None, "alarm", "ok")
    assert [each["port"] > 1_000 for each in first.observations] == [True] * 3
    assert wl.probe(version(3), inputs=INPUTS, against=version(3), steps=10_000).equivalent


def test_a_clone_is_tested_on_both_sides_of_its_bounds():
    run = wl.Run({"port": [1, 5_000], "colour": ["red", "red"]}, ["pass", "drop"])
    clone = wl.learner("program", text="action\n  'drop' if port > 1024\n  'pass' otherwise").fit(run)
    found = wl.probe(firewall, inputs=INPUTS | {"port": (0, 65_535)}, against=clone, steps=3_000)
    assert found.counterexamples[0].observations[-1]["port"] == 1_024


def test_an_input_that_is_ruled_out_is_never_asked():
    found = wl.probe(firewall, inputs=INPUTS, allowed=lambda seen: seen["port"] % 2 == 0, steps=1_000)
    assert all(each["port"] % 2 == 0 for run in found.runs for each in run.observations)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda: 1 / 0, "failed .ZeroDivisionError"),
        (lambda: sys.exit(1), "failed .SystemExit"),
        (lambda: threading.Event().wait(2), "did not answer within 0.3 s"),
        (object, "no action"),
    ],
)
def test_a_faulty_expert_is_named_with_its_input_and_no_answer_is_lost(fault, message):
    answers = []

    def expert(observation):
        if len(answers) == 150:
            return fault()
        answers.append(firewall(observation))
        return answers[-1]

    with pytest.raises(wl.InputError, match=f"{message}.*'port': ") as error:
        wl.probe(expert, inputs=INPUTS, timeout=0.3)
    assert [action for run in error.value.runs for action in run.actions] == answers


def test_a_random_expert_is_refused():
    random = np.random.default_rng(0)
    with pytest.raises(wl.InputError, match="is random"):
        wl.probe(lambda observation: str(random.choice(["a", "b"])), inputs=INPUTS)


@pytest.mark.parametrize("inputs", [{}, {"port": (5, 1)}, {"port": 3}, {"port": []}])
def test_a_bad_description_is_refused(inputs):
    with pytest.raises(wl.InputError, match=r"description|Describe"):
        wl.probe(firewall, inputs=inputs)


SERVER = """import json, sys
for count, line in enumerate(sys.stdin):
    message = json.loads(line)
    if count == 300:
        {fault}
    port = message.get("observation", {{}}).get("port", 0)
    print(json.dumps({{"action": "drop" if port >= 1024 else "pass"}}), flush=True)
"""


def command(tmp_path, fault="pass"):
    (tmp_path / "wall; rm.py").write_text(SERVER.format(fault=fault))
    return wl.Command([sys.executable, tmp_path / "wall; rm.py"])


def test_a_command_is_an_expert(tmp_path):
    assert wl.probe(command(tmp_path), inputs=INPUTS, against=firewall, steps=6_000).equivalent


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("sys.exit(7)", "status 7"),
        ("print('oops', flush=True)", "oops"),
        ("import time; time.sleep(60)", "within"),
    ],
)
def test_a_command_that_dies_hangs_or_prints_rubbish_is_named(tmp_path, fault, message):
    with pytest.raises(wl.InputError, match=message) as error:
        wl.probe(command(tmp_path, fault), inputs=INPUTS, timeout=1)
    assert sum(map(len, error.value.runs)) > 280
