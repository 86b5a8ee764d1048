"""Machines from their runs, with AALpy as the judge of whether two are the same."""

import random

import pytest

import watchlearn as wl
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
