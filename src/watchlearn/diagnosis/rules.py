"""A small tree as rules that a reader can follow, and few-valued cues as a state machine."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from watchlearn.induction.search.conditions import Conditions, conjunction
from watchlearn.induction.search.judge import Verdict
from watchlearn.induction.search.sample import Sample
from watchlearn.induction.trees.growing import Grower, Sorted
from watchlearn.induction.trees.trees import ABSENT, LEAF, filled
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import ALWAYS, NEVER, Cue, lag, make, negation
from watchlearn.programs.operators import OPERATORS

MAX_RULES = 16
_MAX_STATES = 24


@dataclass(frozen=True)
class Rule:
    event: Cue
    outcome: int
    steps: int  # where the event holds
    exceptions: int


def rules(sample: Sample, columns: Sequence[Cue], steps: np.ndarray, outcomes: np.ndarray) -> list[Rule]:
    """Exclusive rules for the outcomes at some steps of the sample; none if that takes too many."""
    distinct, labels = np.unique(outcomes, return_inverse=True)
    known = [Sorted.of(sample.signal(cue)[steps], sample.circuit.is_nominal(cue)) for cue in columns]
    grower = Grower(known, labels, len(distinct))
    tree, _ = grower.grow(np.ones(len(steps), bool))
    if np.count_nonzero(tree.columns == LEAF) > MAX_RULES:
        return []
    leaves, conditions, found = tree.leaves(grower.values), Conditions(sample), []
    for node, path in conditions.branches(tree, columns):
        if tree.columns[node] == LEAF:
            counts = np.bincount(labels[leaves == node])
            event, total = _plainly(conditions, path, steps, leaves == node), int(counts.sum())
            found.append(Rule(event, int(distinct[counts.argmax()]), total, total - counts.max()))
    return found


def _plainly(conditions: Conditions, path: Sequence[Cue], steps: np.ndarray, inside: np.ndarray) -> Cue:
    """The fewest and plainest tests that pick the same steps as a tree's path."""
    signal = conditions.sample.signal

    def plain(test: Cue) -> Cue:
        negated = test.operator == "not" and test.inputs[0].operator == "is"
        if not negated and test.operator != "at_most":
            return test
        (tested,) = (test.inputs[0] if negated else test).inputs
        values = np.unique(filled(signal(tested)[steps[inside]]))
        if len(values) == 1 and (negated or values[0] == ABSENT):
            return conditions.equal(tested, values[0])
        # A tree sends a missing value with the low ones.
        return make("not", negation(test)) if values[0] == ABSENT and not negated else test

    tests = list(dict.fromkeys(map(plain, path)))
    for test in tests[:]:
        others = [each for each in tests if each != test]
        if others and np.array_equal(np.all([signal(each)[steps] > 0 for each in others], axis=0), inside):
            tests = others
    return conjunction(tests)


@dataclass(frozen=True)
class State:
    values: tuple[float, ...]  # of the cues
    actions: list[Rule]
    moves: list[Rule]  # to other states, at the next step


def states(verdict: Verdict) -> list[State]:
    """The values that the verdict's cues take together, the first step's first; none unless they are few and
    each follows from the one before by a few rules without exception.
    """
    judge, sample = verdict.judge, verdict.judge.sample
    cues = [cue for cue in verdict.cues if cue.remembers]
    if not cues:
        return []
    signals = np.array([sample.signal(cue) for cue in cues])
    _, firsts, codes = np.unique(filled(signals), axis=1, return_index=True, return_inverse=True)
    if not 1 < len(firsts) <= _MAX_STATES:
        return []
    codes, firsts = np.argsort(np.argsort(firsts))[codes.ravel()], np.sort(firsts)
    later = np.setdiff1d(np.arange(len(sample)), sample.starts)
    present, drivers, found = [c for c in verdict.columns if not c.remembers], _drivers(cues), []
    for state, first in enumerate(firsts):
        rows, after = judge.rows[codes[judge.rows] == state], later[codes[later - 1] == state]
        actions = rules(sample, present, rows, sample.labels[rows]) if len(rows) else []
        moves = rules(sample, drivers, after, codes[after]) if len(after) else []
        if (len(after) and not moves) or sum(rule.exceptions for rule in moves) > max(len(after) // 50, 3):
            return []
        found.append(State(tuple(signals[:, first]), actions, [m for m in moves if m.outcome != state]))
    return found


def _drivers(cues: Sequence[Cue]) -> list[Cue]:
    """The parts of cues that keep no state of their own, now and a step ago."""

    def plain(cue: Cue) -> bool:
        return all(p.operator == "lag" or not p.inputs or not OPERATORS[p.operator].kind for p in cue.parts())

    parts = {part for cue in cues for part in cue.parts() if plain(part) and part.operator != "blend"}
    ordered = sorted(parts - {ALWAYS, NEVER}, key=lambda part: (cost(part), repr(part)))
    return [*ordered, *map(lag, ordered)] or [NEVER]
