import math

import numpy as np
import pytest

from watchlearn.induction.automata.annealing import (
    RUN_START,
    TRANSITION_COST,
    Annealer,
    CellTraces,
    description_length,
)
from watchlearn.models.likelihood import CONCENTRATION, log_tables

TARGETS = np.array([[0, 1, 2], [1, 2, 0], [0, 0, 2]], np.int32)
SYMBOLS = np.where(np.arange(600) % 50, np.random.default_rng(0).integers(1, 3, 600), RUN_START).astype(
    np.int32
)


def states_of(targets):
    states = []
    for symbol in SYMBOLS:
        states.append(0 if symbol == RUN_START else targets[symbol, states[-1]])
    return np.array(states)


LABELS = (states_of(TARGETS) == 2).astype(np.int32)
TRACES = CellTraces(SYMBOLS, LABELS, 1, 2, log_tables(600, 2))


def test_the_description_length_is_that_of_the_labels_in_turn_and_of_the_moves():
    targets = np.array([[0, 1], [1, 1], [0, 0]], np.int32)
    length = 2 * TRANSITION_COST
    for state in (0, 1):
        labels = LABELS[states_of(targets) == state].tolist()
        shares = [
            (labels[:t].count(x) + CONCENTRATION / 2) / (t + CONCENTRATION) for t, x in enumerate(labels)
        ]
        length -= sum(map(math.log, shares))
    assert description_length(targets, TRACES) == pytest.approx(length)


def test_annealing_finds_the_table():
    annealer = Annealer(TRACES, 2, np.random.default_rng(0))
    annealer.refine()
    assert annealer.targets.tolist() == TARGETS.tolist()
