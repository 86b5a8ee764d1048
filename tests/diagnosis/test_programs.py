import json
import re

import numpy as np
import pytest
import scripts

import watchlearn as wl


@pytest.fixture(scope="module")
def pump():
    return wl.diagnose(scripts.record(scripts.sampled_pump, steps=600), budget=0.3)


def test_it_leads_with_the_plain_rule_of_a_controller_that_acts_between_samples(pump):
    low, high = sorted(map(float, re.findall(r"level [<>]=? ([\d.]+)", pump.program)))
    assert (low, high) == pytest.approx((1, 4), abs=0.15)
    assert "remember" not in pump.program and "hum" not in pump.program


def test_the_front_runs_from_the_shortest_to_the_most_exact(pump):
    programs = json.loads(json.dumps(pump.to_dict()))["programs"]
    accuracies = [each["accuracy"] for each in programs]
    assert len(programs) > 1 and accuracies == sorted(set(accuracies))
    assert programs[0]["text"].count("\n") == 2
    assert pump.program in [each["text"] for each in programs]


def test_a_programs_accuracy_is_what_its_counts_say(pump):
    for program in pump.programs:
        against = sum(int(each.replace(",", "")) for each in re.findall(r"([\d,]+) against", program.text))
        assert program.accuracy == pytest.approx(1 - against / 2_400)


def test_a_random_expert_is_shown_no_program():
    diagnosis = wl.diagnose(scripts.record(scripts.gambler))
    assert len(diagnosis.programs) == 1 and "Its program" not in str(diagnosis)


def test_a_learned_machine_is_drawn_with_its_own_states():
    drawing = wl.diagnose(scripts.record(scripts.automaton, runs=40, steps=50), budget=0.1).graphviz
    assert re.findall(r"state (\d+)", drawing) == list("01234")


def test_it_leads_with_the_law_of_an_action_of_numbers_alone():
    errors = np.random.default_rng(0).normal(size=(3, 100)).round(2)
    runs = [wl.Run({"error": each}, (4 * each + 0.2 * each.cumsum()).tolist()) for each in errors]
    diagnosis = wl.diagnose(runs)
    assert "4 * error + 0.2 * error_total" in diagnosis.program
    assert "4 * error" in str(diagnosis)


def test_a_long_machine_with_a_few_errors_leads_before_short_rules_with_many(shared):
    found = wl.diagnose(wl.read(shared / "protocols" / "tcp-linux-client" / "train.csv.xz"))
    assert "= machine(" in found.program and found.explained > 0.99
