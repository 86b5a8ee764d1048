"""Inferring a small state machine whose state tells the actions apart.

State merging (RPNI) takes every label as true, and so grows states for each slip. This anneals a table of
transitions instead, and scores it by code length, in which a slip costs a little and a state costs more.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.memory.conditions import conjunction
from watchlearn.memory.costs import TRANSITION
from watchlearn.memory.cue import ACTION, Cue, lag
from watchlearn.memory.events import Vocabulary
from watchlearn.memory.evidence import code_length, tables
from watchlearn.memory.judge import Verdict

_MOVES = 2_500  # of one annealing
_STATES = (3, 4, 6, 6, 8, 8)
_MAX_SYMBOLS = 24
_MAX_CELLS = 32
_STEPS = 2_500


def inferred(verdict: Verdict, words: Vocabulary, actions: bool, random: np.random.Generator) -> list[Cue]:
    """Machines for what the verdict leaves unexplained: driven by observations, then by actions too."""
    keys, found = [key for key in words.keys if not key.remembers], []
    for events in _alphabets(words, False) + (_alphabets(words, True) if actions else []):
        verdict.judge.work += _MOVES * len(_STATES) // 3
        found += _machines(events, verdict, keys, random)
    return list(dict.fromkeys(found))


def _alphabets(words: Vocabulary, actions: bool) -> list[list[Cue]]:
    """Sets of exclusive events that may drive a machine: the values of one signal, or of several together."""
    observed = [key for key in words.keys if not key.remembers]
    groups = [words.tests(key) for key in observed]
    joint: list[list[Cue]] = []
    for group in groups:
        if np.prod([len(each) for each in (*joint, group)]) <= _MAX_SYMBOLS:
            joint.append(group)
    chosen = [[group] for group in groups[:2]] + [joint] * (len(joint) > 1)
    found = [[lag(conjunction(events)) for events in product(*each)] for each in chosen]
    if actions:
        done = words.tests(ACTION) if ACTION in words.keys else []
        found = [[conjunction(pair) for pair in product(each, done)] for each in found[:1]] + [done]
    found = [[event for event in each if (words.sample.signal(event) > 0).any()] for each in found]
    return [each for each in found if 1 < len(each) <= _MAX_SYMBOLS]


def _machines(
    events: Sequence[Cue], verdict: Verdict, keys: Sequence[Cue], random: np.random.Generator
) -> Iterator[Cue]:
    """The best machine of each of several annealings. Its state must add to the tree's leaves and the keys."""
    judge, sample = verdict.judge, verdict.judge.sample
    symbol = Cue("blend", tuple(events), tuple(range(1, len(events) + 1)))
    symbols = sample.signal(symbol)[:_STEPS].astype(np.int32)
    symbols[sample.starts[sample.starts < len(symbols)]] = -1
    early = judge.rows < len(symbols)
    cells = np.unique(verdict.fitted[1][early], return_inverse=True)[1]
    for key in keys:
        finer = np.unique(cells * 16 + judge.column(key).ranks[early], return_inverse=True)[1]
        cells = finer if finer.max() < _MAX_CELLS else cells
    # Steps that are not judged fall in one more cell, which is not counted.
    outcomes = np.full(len(symbols), (cells.max() + 1) * judge.names, np.int32)
    outcomes[judge.rows[early]] = cells * judge.names + judge.labels[early]
    table = tables(len(symbols), judge.names)
    for states in _STATES:
        dice = random.random((_MOVES, 4))
        moves = _anneal(
            symbols, outcomes, len(events), states, int(cells.max()) + 1, judge.names, table, dice
        )
        moves = _reachable(moves[1:])
        if moves.shape[1] > 1:
            yield Cue("machine", (symbol,), (moves.shape[1], *moves.ravel().tolist()))


def _reachable(moves: np.ndarray) -> np.ndarray:
    """The table of the states that can be reached, numbered in the order of their discovery."""
    order = [0]
    for state in order:
        order += [target for target in dict.fromkeys(moves[:, state].tolist()) if target not in order]
    numbers = np.zeros(moves.shape[1], int)
    numbers[order] = range(len(order))
    return numbers[moves[:, order]]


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
    symbols: np.ndarray,
    outcomes: np.ndarray,
    events: int,
    states: int,
    cells: int,
    names: int,
    table: np.ndarray,
    dice: np.ndarray,
) -> np.ndarray:
    """Row s of the result gives each state's target on symbol s; symbol 0 is no event, and changes nothing."""
    moves, counts = np.empty((events + 1, states), np.int32), np.empty((states, cells * names + 1), np.int32)
    for symbol in range(events + 1):
        for state in range(states):
            moves[symbol, state] = state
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
        heat = 0.01 * now * max(1 - 1.25 * turn / len(dice), 0.0) ** 2
        if length <= now - heat * np.log(dice[turn, 3]):
            moves, now = tried, length
    return moves
