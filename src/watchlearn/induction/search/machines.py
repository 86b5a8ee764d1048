"""Inferring a small state machine whose state tells the actions apart.

State merging (RPNI) takes every label as true, and so grows states for each slip. This anneals a table of
transitions instead, and scores it by code length, in which a slip costs a little and a state costs more.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.induction.search.conditions import conjunction
from watchlearn.induction.search.events import Vocabulary
from watchlearn.induction.search.judge import Verdict
from watchlearn.induction.trees.evidence import code_length, tables
from watchlearn.programs.costs import TRANSITION
from watchlearn.programs.cue import ACTION, Cue, lag, make, negation

_MOVES = 2_500  # of one annealing
_HOT = 0.01  # its first temperature, as a share of the code's length
_MAX_STATES, _MAX_TURNS, _PATIENCE = 16, 40, 6
_HOPEFUL = 15  # nats that a first machine must save to be refined
_MAX_SYMBOLS = 24
_MAX_CELLS = 32
_STEPS = 2_500


def inferred(verdict: Verdict, words: Vocabulary, actions: bool, random: np.random.Generator) -> list[Cue]:
    """Machines for what the verdict leaves unexplained: driven by observations, or by actions too."""
    keys = [key for key in words.keys if not key.remembers]
    alphabets = _alphabets(words, False) + (_alphabets(words, True) if actions else [])
    found = sorted(
        (_Annealer(each, verdict, keys, random) for each in alphabets), key=lambda each: -each.gain
    )
    if found and found[0].gain > _HOPEFUL:
        found[0].refine()
    return [each.cue() for each in found[:2] if each.gain > 0]


def _alphabets(words: Vocabulary, actions: bool) -> list[list[Cue]]:
    """Sets of exclusive events that may drive a machine: the values of one signal, or of several together."""
    observed = [key for key in words.keys if not key.remembers]
    groups = [_exclusive(words, key) for key in observed]
    joint: list[list[Cue]] = []
    for group in groups:
        if np.prod([len(each) for each in (*joint, group)]) <= _MAX_SYMBOLS:
            joint.append(group)
    chosen = [[group] for group in groups[:2]] + [joint] * (len(joint) > 1)
    found = [[lag(conjunction(events)) for events in product(*each)] for each in chosen]
    if actions:
        done = _exclusive(words, ACTION) if ACTION in words.keys else []
        found = [[conjunction(pair) for pair in product(each, done)] for each in found[:1]] + [done]
    found = [[event for event in each if (words.sample.signal(event) > 0).any()] for each in found]
    return [each for each in found if 1 < len(each) <= _MAX_SYMBOLS]


def _exclusive(words: Vocabulary, key: Cue) -> list[Cue]:
    return [event for event in words.tests(key) if event != negation(make("missing", key))]


class _Annealer:
    """The best machine so far on one alphabet. Its state must add to the tree's leaves and the keys.

    Attributes:
        gain: the nats that it saves.
    """

    def __init__(
        self, events: Sequence[Cue], verdict: Verdict, keys: Sequence[Cue], random: np.random.Generator
    ) -> None:
        judge, sample = verdict.judge, verdict.judge.sample
        self._symbol = Cue("blend", tuple(events), tuple(range(1, len(events) + 1)))
        steps = _beginnings(sample.starts, judge.rows)
        symbols = np.where(np.isin(steps, sample.starts), -1, sample.signal(self._symbol)[steps]).astype(
            np.int32
        )
        assert symbols.max() <= len(events), "the kernels do not check their bounds"
        early = np.isin(judge.rows, steps)
        cells = np.unique(verdict.fitted[1][early], return_inverse=True)[1]
        for key in keys:
            finer = np.unique(cells * 16 + judge.column(key).ranks[early], return_inverse=True)[1]
            cells = finer if finer.max() < _MAX_CELLS and _matters(key, events) else cells
        # Steps that are not judged fall in one more cell, which is not counted.
        outcomes = np.full(len(symbols), (cells.max() + 1) * judge.names, np.int32)
        outcomes[np.searchsorted(steps, judge.rows[early])] = cells * judge.names + judge.labels[early]
        self._steps = symbols, outcomes, int(cells.max()) + 1, judge.names, tables(len(symbols), judge.names)
        self._judge, self._random, self._blank = judge, random, np.zeros((len(events) + 1, 1), np.int32)
        self._moves, self.gain, self._memoryless = self._blank, 0.0, self._length(self._blank)
        for states in (3, 6):
            self._try(self._blank, states, _HOT)

    def refine(self) -> None:
        """Give the machine room for more states, or start afresh, for as long as either helps."""
        failures = 0
        for turn in range(_MAX_TURNS):
            start, heat = (self._blank, _HOT) if turn % 3 == 0 else (self._moves, _HOT / (turn % 3))
            states = min(self._moves.shape[1] + 1 + turn % 3, _MAX_STATES)
            failures = 0 if self._try(start, states, heat) else failures + 1
            if failures == _PATIENCE:
                break

    def cue(self) -> Cue:
        return Cue("machine", (self._symbol,), (self._moves.shape[1], *self._moves[1:].ravel().tolist()))

    def _try(self, start: np.ndarray, states: int, heat: float) -> bool:
        moves = np.tile(np.arange(states, dtype=np.int32), (len(start), 1))
        moves[:, : start.shape[1]] = start
        self._judge.work += _MOVES // 3
        moves = _reachable(_anneal(moves, *self._steps, heat, self._random.random((_MOVES, 4))))
        gain = self._memoryless - self._length(moves)
        if better := gain > self.gain + 1e-6:
            self._moves, self.gain = moves, gain
        return better

    def _length(self, moves: np.ndarray) -> float:
        cells, names = self._steps[2:4]
        return _length(moves, *self._steps, np.empty((moves.shape[1], cells * names + 1), np.int32))


def _beginnings(starts: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """About `_STEPS` steps, shared among the runs, each from its start and up to a judged row."""
    pieces, left = [], _STEPS
    runs = [run for run in np.split(rows, np.searchsorted(rows, starts[1:-1])) if len(run)]
    for place, run in enumerate(sorted(runs, key=np.ptp) if len(runs) < 10 else runs):
        first = starts[np.searchsorted(starts, run[0], side="right") - 1]
        share = max(left // (len(runs) - place), _STEPS // 10)
        pieces.append(np.arange(first, max(min(run[-1], first + share), run[0]) + 1))
        if (left := left - len(pieces[-1])) <= 0:
            break
    return np.sort(np.concatenate(pieces))


def _matters(key: Cue, events: Sequence[Cue]) -> bool:
    """A machine's answer may depend on its input, even where the input alone says nothing."""
    return any(key in event.parts() for event in events)


def _reachable(moves: np.ndarray) -> np.ndarray:
    """The table of the states that can be reached, numbered in the order of their discovery."""
    order = [0]
    for state in order:
        order += [target for target in dict.fromkeys(moves[:, state].tolist()) if target not in order]
    numbers = np.zeros(moves.shape[1], np.int32)
    numbers[order] = range(len(order))
    return np.ascontiguousarray(numbers[moves[:, order]])


@kernel
def _length(
    moves: np.ndarray,
    symbols: np.ndarray,
    outcomes: np.ndarray,
    cells: int,
    names: int,
    table: np.ndarray,
    counts: np.ndarray,
) -> float:
    counts[:, :] = 0
    state = 0
    for t in range(len(symbols)):
        state = moves[np.uint32(symbols[t]), np.uint32(state)] if symbols[t] >= 0 else 0
        counts[np.uint32(state), np.uint32(outcomes[t])] += 1
    length = 0.0
    for state in range(moves.shape[1]):
        length += code_length(counts[state], cells, names, table)
        for symbol in range(1, len(moves)):
            length += TRANSITION * (moves[symbol, state] != state)
    return length


@kernel
def _anneal(
    moves: np.ndarray,
    symbols: np.ndarray,
    outcomes: np.ndarray,
    cells: int,
    names: int,
    table: np.ndarray,
    warmth: float,
    dice: np.ndarray,
) -> np.ndarray:
    """Row s of `moves` gives each state's target on symbol s. Symbol 0 is no event, and changes nothing."""
    events, states = len(moves) - 1, moves.shape[1]
    counts = np.empty((states, cells * names + 1), np.int32)
    now = _length(moves, symbols, outcomes, cells, names, table, counts)
    for turn in range(len(dice)):
        tried = moves.copy()
        symbol, state = 1 + int(dice[turn, 0] * events), int(dice[turn, 1] * states)
        target = int(dice[turn, 2] * states)
        if turn % 8:
            tried[symbol, state] = target
        elif turn % 16:
            # Split: the target becomes a copy of where this transition led, and it leads there instead.
            for other in range(1, events + 1):
                tried[other, target] = moves[other, moves[symbol, state]]
            tried[symbol, state] = target
        elif state:
            # Merge: all that led to the state leads to the target.
            for other in range(1, events + 1):
                for source in range(states):
                    tried[other, source] = (
                        state
                        if source == state
                        else target
                        if moves[other, source] == state
                        else moves[other, source]
                    )
        length = _length(tried, symbols, outcomes, cells, names, table, counts)
        heat = warmth * now * max(1 - 1.25 * turn / len(dice), 0.0) ** 2
        if length <= now - heat * np.log(dice[turn, 3]):
            moves, now = tried, length
    return moves
