"""Formulas of numbers, for boundaries that are slanted or curved."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.formulas import solve_formulas
from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Posed, Round, Sides
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.arithmetic import minus
from watchlearn.programs.operators.history import delayed

_POSED = 3  # contrasts of one round, while the rules are unsolved
_CHANGES = 6


class Formulas(Proposer):
    """Rules follow such a boundary only in steps. Without a formula, their errors would pass for memory."""

    name = "formulas"
    work = 150_000
    needs_memory = False

    def __init__(self) -> None:
        self._posed = Posed()

    def propose(self, now: Round) -> Iterator[Proposal]:
        is_number = Conditions(now.table.sample).is_number
        changes = [minus(cue, delayed(cue)) for cue in now.rows.present if is_number(cue)]
        # An expert that heeds how fast one number moves likely heeds the others' speeds too.
        changes = [] if now.rules.values.isdisjoint(changes) else changes[:_CHANGES]
        values = list(dict.fromkeys([*now.rows.present, *changes, *reversed(now.cues)]))
        numbers = frozenset(filter(is_number, values))
        new = (each for each in _contrasts(now, numbers) if self._posed.is_new(numbers, each))
        for sides in islice(new, 1 if now.rules.is_solved else _POSED):
            yield Proposal(solve_formulas(now.table.sample, now.table.contrast(*sides), values, now.budget))


def _contrasts(now: Round, numbers: frozenset[Cue]) -> Iterator[Sides]:
    """For each doubtful clause on a number, its result against the rest, where its other tests hold."""
    rules = now.rules
    for place in _doubtful(rules):
        if not numbers.isdisjoint(rules.clauses[place].values):
            yield now.sides_of_result(place, numbers)
    if len(numbers) > 1 and not rules.is_solved:
        yield from islice(now.confusions(), 1)


def _doubtful(rules: DecisionList) -> list[int]:
    """The places of the clauses that err, or share their result with a later one; the most doubtful first."""
    table = rules.table
    doubts = {}
    for place, clause in enumerate(rules.clauses):
        alike = sum(other.result == clause.result for other in rules.clauses[place + 1 :])
        concerned = rules.covered(place) | (rules.reaching[place] & table.right(clause.result))
        doubts[place] = 2 * alike + table.beyond_slips(concerned & rules.wrong, rules.reaching[place])
    return sorted((place for place in doubts if doubts[place] > 0), key=lambda place: -doubts[place])
