import sys
import threading

import numpy as np
import pytest

import watchlearn as wl
from watchlearn.clone.clone import fitted_of
from watchlearn.probing.coverage import Coverage
from watchlearn.probing.evidence import Evidence
from watchlearn.probing.guiding import acted
from watchlearn.probing.mending import errors_by_run, repaired
from watchlearn.probing.oracle import Stimulus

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
    found = wl.probe(Cooldown, inputs={"near": [0, 1], "time": (0.1, 2.0)}, steps=8_000)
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

    found = wl.probe(version(3), inputs=INPUTS, against=version(4), steps=4_000)
    first = found.counterexamples[0]
    assert (found.equivalent, found.clone, first.expert, first.other) == (False, None, "alarm", "ok")
    assert [each["port"] > 1_000 for each in first.observations] == [True] * 3
    assert wl.probe(version(3), inputs=INPUTS, against=version(3), steps=6_000).equivalent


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
    found = wl.probe(command(tmp_path), inputs=INPUTS, against=firewall, steps=1_000)
    assert not found.counterexamples
    assert found.agreed > 500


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


def test_each_number_of_an_action_has_its_own_tolerance():
    def version(gain):
        return lambda seen: {"force": 1000.0 * seen["port"], "trim": gain * seen["port"]}

    assert wl.probe(version(0.1), inputs=INPUTS, against=version(0.11), steps=500).counterexamples


def test_a_relation_between_logged_columns_is_kept_in_some_runs():
    def version(limit):
        class Watch:
            near = 0

            def __call__(self, seen):
                self.near = (self.near + 1) * (seen["reading"] == seen["target"])
                return "settled" if self.near >= limit else "wait"

        return Watch

    values = np.random.default_rng(0).integers(10**6, size=(20, 20))
    logs = [wl.Run({"reading": each, "target": each}, ["wait"] * 20) for each in values]
    assert wl.probe(version(22), logs, against=version(23), steps=1_000).counterexamples


def test_a_program_must_agree_for_longer_than_a_wrong_one_did():
    evidence, run = Evidence(), wl.Run({"port": range(4_000)}, ["pass"] * 4_000)
    evidence.add(run)
    evidence.refute()
    evidence.add(run)
    assert (evidence.steps, evidence.least) == (4_000, 8_000)


def test_coverage_finds_where_rivals_differ_and_what_is_missed():
    def alarm(steps):
        text = f"action\n  'alarm' if held(door == 'open') >= {steps}\n  'ok' otherwise"
        return wl.learner("program", text=text).fit(wl.Run({"door": ["open", "shut"]}, ["alarm", "ok"]))

    coverage = Coverage(alarm(5), fitted_of(alarm(9)).model.program().outputs)
    short, long = (acted(coverage.clone, Stimulus([{"door": "open"}] * each)) for each in (3, 12))
    reached = coverage.reached([short, long])
    differences = sorted(steps[1] for goal, steps in reached.items() if steps and not isinstance(goal, str))
    assert {3, 4} <= set(differences)  # the rivals that wait for 4 steps, and for 6 or 9
    coverage.add([short])
    assert coverage.missed == [
        "`door_open_steps >= 5` true",
        "the rule `'alarm' if door_open_steps >= 5`",
    ]


def test_a_bound_and_a_window_of_one_value_are_repaired_within_the_limits_of_both():
    text = "action\n  'drop' if port > 4 and mean(port, 4) > 2\n  'pass' otherwise"
    run = wl.Run({"port": [9, 9, 5, 0] * 5}, ["drop", "drop", "pass", "pass"] * 5)
    fitted = fitted_of(wl.learner("program", text=text).fit(run))
    before = fitted.model.program().outputs
    after = repaired(before, fitted.cases)
    assert errors_by_run(after, fitted.cases).sum() < errors_by_run(before, fitted.cases).sum()
