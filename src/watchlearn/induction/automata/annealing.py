"""Simulated annealing of a small table of transitions, so that its state predicts the labels.

A table is scored by description length, in which a slip costs a little and a transition costs more.
"""

from typing import NamedTuple

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.induction.automata.hypothesis import breadth_first, renumbered
from watchlearn.models.likelihood import groups_length

TRANSITION_COST = 1.5  # nats for a transition to another state
RUN_START = -1  # in place of a symbol
MOVES = 2_500  # the moves in one annealing
_HEAT = 0.01  # the first temperature, as a share of the description length
_MOST_STATES = 16
_MOST_ATTEMPTS = 40
_PATIENCE = 6  # attempts in a row without progress


class CellTraces(NamedTuple):
    """Runs end to end, with each step's cell: the group that the other cues put it in."""

    symbols: np.ndarray  # numbered from 1; the symbol 0 changes no state
    outcomes: np.ndarray  # cell * n_classes + label; a step that is not scored has the cell `n_cells`
    n_cells: int
    n_classes: int
    tables: np.ndarray  # from `log_tables`


class Annealer:
    """Anneals tables of transitions, and keeps the best so far as `targets[symbol, state]`.

    Attributes:
        gain: the nats that the best table saves, compared with one state.
        attempts: the number of annealings so far.
    """

    def __init__(self, traces: CellTraces, n_symbols: int, random: np.random.Generator) -> None:
        self._traces = traces
        self._random = random
        self._one_state = np.zeros((n_symbols + 1, 1), np.int32)
        self._baseline = description_length(self._one_state, traces)
        self.targets = self._one_state
        self.gain = 0.0
        self.attempts = 0
        for n_states in (3, 6):
            self._attempt(self._one_state, n_states, _HEAT)

    def refine(self) -> None:
        """Anneal again, from scratch or with more states, until several attempts in a row fail."""
        failures = 0
        for attempt in range(_MOST_ATTEMPTS):
            turn = attempt % 3
            n_states = min(self.targets.shape[1] + 1 + turn, _MOST_STATES)
            helped = self._attempt(self.targets if turn else self._one_state, n_states, _HEAT / max(turn, 1))
            failures = 0 if helped else failures + 1
            if failures == _PATIENCE:
                return

    def _attempt(self, start: np.ndarray, n_states: int, heat: float) -> bool:
        targets = np.tile(np.arange(n_states, dtype=np.int32), (len(start), 1))
        targets[:, : start.shape[1]] = start
        targets = _reachable(_anneal(targets, self._traces, heat, self._random.random((MOVES, 4))))
        gain = self._baseline - description_length(targets, self._traces)
        self.attempts += 1
        if gain <= self.gain + 1e-6:
            return False
        self.targets = targets
        self.gain = gain
        return True


def _reachable(targets: np.ndarray) -> np.ndarray:
    """The table of the states that can be reached, numbered in the order of their discovery."""
    return np.ascontiguousarray(renumbered(targets.T, breadth_first(targets.T)).T)


@kernel
def description_length(targets: np.ndarray, traces: CellTraces) -> float:
    """The nats to encode a table's transitions, and the labels given its state and the cells."""
    symbols, outcomes, n_cells, n_classes, tables = traces
    counts = np.zeros((targets.shape[1], n_cells * n_classes + 1), np.int32)
    state = 0
    for step in range(len(symbols)):
        state = 0 if symbols[step] == RUN_START else targets[np.uint32(symbols[step]), np.uint32(state)]
        counts[np.uint32(state), np.uint32(outcomes[step])] += 1
    length = 0.0
    for state in range(targets.shape[1]):
        length += groups_length(counts[state], n_cells, n_classes, tables)
        for symbol in range(1, len(targets)):
            length += TRANSITION_COST * (targets[symbol, state] != state)
    return length


@kernel
def _anneal(targets: np.ndarray, traces: CellTraces, heat: float, draws: np.ndarray) -> np.ndarray:
    """The table after one move for each row of four uniform draws. Most moves redirect one transition."""
    n_symbols = len(targets) - 1
    n_states = targets.shape[1]
    length = description_length(targets, traces)
    for move in range(len(draws)):
        tried = targets.copy()
        symbol = 1 + int(draws[move, 0] * n_symbols)
        state = int(draws[move, 1] * n_states)
        target = int(draws[move, 2] * n_states)
        if move % 8:
            tried[symbol, state] = target
        elif move % 16:
            # Split: the target becomes a copy of the transition's old target, and takes its place.
            for other in range(1, n_symbols + 1):
                tried[other, target] = targets[other, targets[symbol, state]]
            tried[symbol, state] = target
        elif state:
            # Merge: every transition into the state now leads to the target.
            for other in range(1, n_symbols + 1):
                for source in range(n_states):
                    if targets[other, source] == state:
                        tried[other, source] = target
                tried[other, state] = state
        tried_length = description_length(tried, traces)
        temperature = heat * length * max(1 - 1.25 * move / len(draws), 0.0) ** 2
        if tried_length <= length - temperature * np.log(draws[move, 3]):
            targets = tried
            length = tried_length
    return targets
