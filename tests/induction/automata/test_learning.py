"""Machines from their runs, with AALpy as the judge of whether two are the same."""

import random

import experts
import numpy as np
import pytest
from searching import sample_of

import watchlearn as wl
from watchlearn.induction.automata.whole import whole_machine
from watchlearn.programs.program_parser import parse_program

aalpy = pytest.importorskip("aalpy")


def sessions(truth, count, length, slips=0.0):
    dice = random.Random(0)
    symbols = truth.get_input_alphabet()
    outputs = sorted({each for state in truth.states for each in state.output_fun.values()})
    for _ in range(count):
        seen = dice.choices(symbols, k=length)
        replies = truth.execute_sequence(truth.initial_state, seen)
        replies = [dice.choice(outputs) if dice.random() < slips else each for each in replies]
        yield wl.Run([{"message": each} for each in seen], replies)


def learned(runs):
    """The clone's machine, read from its text, as AALpy's."""
    (_, cue), *_ = parse_program(wl.learner("auto").fit(runs).program).cues
    (machine,) = cue.constants
    columns = {symbol: place for place, symbol in enumerate(machine.symbols)}
    symbols = sorted({each["message"] for run in runs for each in run.observations})
    setup = {
        state: {
            each: (machine.outputs[(move := row[columns.get(each, -1)]).output], move.target)
            for each in symbols
        }
        for state, row in enumerate(machine.transitions)
    }
    return aalpy.MealyMachine.from_state_setup(setup)


@pytest.mark.parametrize(
    ("states", "symbols", "count", "slips"), [(8, 6, 500, 0.0), (8, 6, 800, 0.02), (60, 30, 10_000, 0.01)]
)
def test_a_random_machine_is_learned_exactly(states, symbols, count, slips):
    random.seed(states)
    truth = aalpy.generate_random_deterministic_automata("mealy", states, symbols, output_alphabet_size=8)
    machine = learned(list(sessions(truth, count, 10, slips)))
    assert len(machine.states) == states
    assert aalpy.bisimilar(machine, truth)


@pytest.mark.parametrize("seed", range(3))
def test_long_runs_are_left_whole_where_no_recent_steps_tell_the_state(seed):
    train, _ = experts.runs("comment_stripper", 0)  # nothing but the quotes so far tells a string from code
    found = whole_machine(sample_of(train), np.random.default_rng(seed))
    assert found.is_conclusive
    assert len(found.cue.constants[0].transitions) == 6
