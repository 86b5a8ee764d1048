"""Cues with few values as a state machine: their joint values are its states."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from watchlearn.induction.conditions import Conditions, conjunction
from watchlearn.induction.sample import Sample
from watchlearn.models.trees.growing import Grower, SortedColumn
from watchlearn.models.trees.trees import ABSENT, LEAF, filled
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import State
from watchlearn.programs.operators import history, logic
from watchlearn.programs.operators.logic import ALWAYS, NEVER, negation

_MOST_BRANCHES = 16
_MOST_STATES = 24
_EXCEPTION_SHARE = 0.02  # of the moves out of a state, that may go against its branches
_FEW_EXCEPTIONS = 3


@dataclass(frozen=True)
class Branch:
    """One of some exclusive events, and what follows from it."""

    event: Cue
    outcome: int
    steps: int  # where the event holds
    exceptions: int


@dataclass(frozen=True)
class CueState:
    values: tuple[float, ...]  # of the cues
    actions: list[Branch]
    moves: list[Branch]  # to other states, at the next step


def states(sample: Sample, rows: np.ndarray, columns: Sequence[Cue]) -> list[CueState]:
    """The values that the remembering columns take together, the first step's first.

    There are none unless they are few, and each follows from the one before by a few tests.
    """
    cues = [cue for cue in columns if cue.remembers]
    if not cues:
        return []
    signals = sample.signals.stacked(cues)
    _, firsts, codes = np.unique(filled(signals), axis=1, return_index=True, return_inverse=True)
    if not 1 < len(firsts) <= _MOST_STATES:
        return []
    codes = np.argsort(np.argsort(firsts))[codes.ravel()]
    later = np.setdiff1d(np.arange(len(sample)), sample.starts)
    present = [cue for cue in columns if not cue.remembers] or [NEVER]
    drivers = _drivers(cues)
    found = []
    for state, first in enumerate(np.sort(firsts)):
        within = rows[codes[rows] == state]
        after = later[codes[later - 1] == state]
        actions = branches(sample, present, within, sample.labels[within])
        moves = branches(sample, drivers, after, codes[after])
        allowed = max(_EXCEPTION_SHARE * len(after), _FEW_EXCEPTIONS)
        if (len(after) and not moves) or sum(move.exceptions for move in moves) > allowed:
            return []
        found.append(CueState(tuple(signals[:, first]), actions, [m for m in moves if m.outcome != state]))
    return found


def branches(sample: Sample, columns: Sequence[Cue], steps: np.ndarray, outcomes: np.ndarray) -> list[Branch]:
    """The leaves of a tree for the outcomes at some steps of a sample; none if it has too many."""
    if not len(steps):
        return []
    classes, labels = np.unique(outcomes, return_inverse=True)
    known = [SortedColumn.of(sample.signals[cue][steps], sample.meanings.is_nominal(cue)) for cue in columns]
    grower = Grower(known, labels, len(classes))
    tree, _ = grower.tree(np.ones(len(steps), bool))
    if np.count_nonzero(tree.columns == LEAF) > _MOST_BRANCHES:
        return []
    leaves = tree.leaves(grower.values)
    conditions = Conditions(sample)
    found = []
    for node, path in conditions.branches(tree, columns):
        if tree.columns[node] == LEAF:
            counts = np.bincount(labels[leaves == node])
            event = _plainest(conditions, path, steps, leaves == node)
            total = int(counts.sum())
            found.append(Branch(event, int(classes[counts.argmax()]), total, total - counts.max()))
    return found


def _plainest(conditions: Conditions, path: Sequence[Cue], steps: np.ndarray, inside: np.ndarray) -> Cue:
    """The fewest and plainest tests that pick the same steps as a tree's path."""
    signals = conditions.sample.signals

    def plain(test: Cue) -> Cue:
        is_negated = test.operator is logic.not_ and test.inputs[0].operator is logic.is_
        if not is_negated and test.operator is not logic.at_most:
            return test
        (tested,) = (test.inputs[0] if is_negated else test).inputs
        values = np.unique(filled(signals[tested][steps[inside]]))
        if len(values) == 1 and (is_negated or values[0] == ABSENT):
            return conditions.equal(tested, values[0])
        # A tree sends a missing value with the low ones.
        return logic.not_(negation(test)) if values[0] == ABSENT and not is_negated else test

    tests = list(dict.fromkeys(map(plain, path)))
    for test in tests[:]:
        others = [each for each in tests if each != test]
        if others and np.array_equal(signals[logic.all_of(others)][steps] > 0, inside):
            tests = others
    return conjunction(tests)


def _drivers(cues: Sequence[Cue]) -> list[Cue]:
    """The parts of some cues that keep no state of their own, now and a step ago."""

    def is_stateless(cue: Cue) -> bool:
        return all(part.operator.state is State.NONE or part.operator is history.lag for part in cue.parts())

    parts = {part for cue in cues for part in cue.parts() if is_stateless(part)}
    ordered = sorted(parts - {ALWAYS, NEVER}, key=lambda part: (cost(part), repr(part)))
    return [*ordered, *map(history.delayed, ordered)] or [NEVER]
