"""The contrasts that a decision list poses to the solvers of formulas and of registers."""

from __future__ import annotations

from collections.abc import Iterator

from watchlearn.induction.contrast import Contrast
from watchlearn.induction.formulas import solve_formulas
from watchlearn.induction.registers import RegisterSolver
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.local_search import cues_of
from watchlearn.induction.rules.table import Rows
from watchlearn.induction.screening.vocabulary import Vocabulary
from watchlearn.programs.cue import Cue

_POSED = 3  # contrasts of one round, for each solver
_ALIKE = 0.9  # the share of rows that two contrasts have in common, for the second to be passed over
_METER_PER_WORK = 20_000

Sides = tuple[Rows, Rows]  # where a test ought to hold, and where not


class Solvers:
    """Poses contrasts, and remembers which it has posed with which values."""

    def __init__(self) -> None:
        self._posed: dict[object, list[Sides]] = {}

    def formulas(self, rules: DecisionList, vocabulary: Vocabulary) -> Iterator[Cue]:
        """Formulas for a doubtful clause's result, among the rows that pass its other tests."""
        table = rules.table
        values = list(dict.fromkeys([*table.validator.present, *reversed(cues_of(rules))]))
        quantities = {value for value in values if vocabulary.is_number(value)}
        for place in _doubtful(rules)[:_POSED]:
            clause = rules.clauses[place]
            others = [test for test in clause.tests if not table.test(test).values & quantities]
            rows = table.where(others, rules.reaching[place])
            sides = rows & table.right(clause.result), rows & ~table.right(clause.result)
            if len(others) < len(clause.tests) and self._is_new(frozenset(quantities), sides):
                yield from solve_formulas(table.sample, table.contrast(*sides), values, table.budget)

    def registers(self, rules: DecisionList, vocabulary: Vocabulary) -> Iterator[Cue]:
        """Registers to improve a cue that errs, or to part two labels that the list confuses."""
        solver = RegisterSolver(vocabulary, vocabulary.values, vocabulary.salient)
        for contrast in self._for_registers(rules):
            before = solver.meter.work
            yield from solver.solve(contrast)
            rules.table.budget.spend((solver.meter.work - before) / _METER_PER_WORK)

    def _for_registers(self, rules: DecisionList) -> Iterator[Contrast]:
        table = rules.table
        posed = 0
        for sides, tested in _confused(rules):
            if posed < _POSED and self._is_new((table, tested), sides):
                posed += 1
                yield table.contrast(*sides, tested)

    def _is_new(self, key: object, sides: Sides) -> bool:
        earlier = self._posed.setdefault(key, [])
        if not all(sides) or any(
            _are_alike(sides, each) or _are_alike(sides[::-1], each) for each in earlier
        ):
            return False
        earlier.append(sides)
        return True


def _are_alike(first: Sides, second: Sides) -> bool:
    return all((a & b).bit_count() > _ALIKE * (a | b).bit_count() for a, b in zip(first, second, strict=True))


def _doubtful(rules: DecisionList) -> list[int]:
    """The places of the clauses that err, or share their result with a later one; the most doubtful first."""
    table = rules.table
    doubts = {}
    for place, clause in enumerate(rules.clauses):
        alike = sum(other.result == clause.result for other in rules.clauses[place + 1 :])
        concerned = rules.covered(place) | (rules.reaching[place] & table.right(clause.result))
        doubts[place] = 2 * alike + table.beyond_slips(concerned & rules.wrong, rules.reaching[place])
    return sorted((place for place in doubts if doubts[place] > 0), key=lambda place: -doubts[place])


def _confused(rules: DecisionList) -> Iterator[tuple[Sides, Cue | None]]:
    """Contrasts with errors, the most first: those of the tests of cues, and those of two labels."""
    table = rules.table
    found: list[tuple[Sides, Cue | None]] = []
    for place, test in rules.slots():
        for value in table.test(test).values:
            if value.remembers and value.operands and not value.is_event:
                found.append((rules.contested(place, [test]), value))
    for place in range(len(rules.reaching)):
        mistaken = table.commonest(rules.covered(place) & rules.wrong)[:1]
        given = table.commonest(rules.covered(place) & ~rules.wrong)[:1]
        if mistaken and given:
            rows = _alike(rules, mistaken[0]) & _alike(rules, given[0])
            found.append(((rows & table.labelled[mistaken[0]], rows & table.labelled[given[0]]), None))

    def errors(pair: tuple[Sides, Cue | None]) -> float:
        rows = pair[0][0] | pair[0][1]
        return table.beyond_slips(rows & rules.wrong, rows)

    yield from sorted(filter(errors, found), key=errors, reverse=True)


def _alike(rules: DecisionList, label: int) -> Rows:
    """The rows that the tests of the present leave open to a label: those like most of its own."""
    table = rules.table
    own = table.labelled[label]
    rows = table.everywhere
    for test in rules.tests:
        if not test.remembers:
            for side in (table.test(test).holds, table.everywhere ^ table.test(test).holds):
                if table.beyond_slips(own & ~side, table.everywhere ^ side) == 0:
                    rows &= side
    return rows
