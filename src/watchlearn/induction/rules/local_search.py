"""Shortening a decision list by one change at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial

from watchlearn.induction.rules.covering import covered_from, grown, refitted
from watchlearn.induction.rules.decision_list import Clause, DecisionList, shortest
from watchlearn.induction.rules.table import Result
from watchlearn.induction.rules.tests import Columns
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic

_RIVALS = 3  # tests that are tried in each one's place
_CONFUSIONS = 6  # of a clause and a label, for which a new clause is sought
_HOPELESS = 1.25  # times the length to beat
_OVERDRAFT = 1.25  # times the budget, past which a list stays as it is

Changes = Callable[[DecisionList, int], Iterator[DecisionList]]  # of the clause at one place


def improved(columns: Columns, rules: DecisionList, to_beat: float = math.inf) -> DecisionList:
    """A list that no one change shortens. It gives up once the list alone is too long to beat some length."""
    while True:
        before = rules
        rules = _swept(pruned(rules), partial(_with_other_tests, columns))
        while (longer := shortest([rules, *_with_a_new_clause(columns, rules)])) is not rules:
            rules = longer
            if rules.own_length > _HOPELESS * to_beat:
                return rules
        if rules is before:
            rules = _swept(rules, _moved)
            rules = shortest([rules, *(substituted(columns, rules, value) for value in cues_of(rules))])
        if rules is before or columns.table.budget.is_spent(_OVERDRAFT):
            return rules


def rebuilt(columns: Columns, rules: DecisionList, is_enough: Callable[[], bool]) -> DecisionList:
    """A shorter list, if tearing down some part of one and building it again gives any."""
    for allowed, torn in _torn_down(columns, rules):
        if is_enough():
            break
        rival = improved(allowed, torn, rules.length)
        if rival.length < rules.length:
            return improved(columns, rival)
    return rules


def pruned(rules: DecisionList) -> DecisionList:
    """A list without the clauses and tests that do not pay."""
    return _swept(rules, _shortened)


def cues_of(rules: DecisionList) -> list[Cue]:
    """A list's values that are no plain features, the longest first."""
    cues = (value for value in rules.values if value.inputs or value.remembers)
    return sorted(cues, key=lambda cue: (-cost(cue), repr(cue)))


def substituted(columns: Columns, rules: DecisionList, value: Cue) -> DecisionList:
    """A list in which each test of one value has given way to the best test of another, or to none."""
    table = rules.table
    others = columns.without({value})
    known = rules.values - {value}
    for place, test in reversed(list(rules.slots())):
        if value in table.test(test).values:
            clause = rules.clauses[place]
            found = others.best_tests(*rules.contested(place, [test]), 1, known)
            known = known.union(*(table.test(each).values for each in found))
            rules = rules.replacing(place, clause.with_test(found[0], test) if found else clause)
    return pruned(without_value(rules, value))


def without_value(rules: DecisionList, value: Cue) -> DecisionList:
    """A list without the clauses that read a value."""
    table = rules.table
    return rules.with_clauses(
        clause
        for clause in rules.clauses
        if clause.result is not value and not any(value in table.test(each).values for each in clause.tests)
    )


def _swept(rules: DecisionList, changes: Changes) -> DecisionList:
    """A list after taking the best change of each clause in turn, from the last, for as long as any helps."""
    place = len(rules.clauses) - 1
    while place >= 0:
        best = shortest([rules, *changes(rules, place)])
        place = place - 1 if best is rules else min(place, len(best.clauses) - 1)
        rules = best
    return rules


def _shortened(rules: DecisionList, place: int) -> Iterator[DecisionList]:
    clause = rules.clauses[place]
    yield rules.replacing(place)
    if not isinstance(clause.result, Cue):
        yield rules.with_clauses(rules.clauses[:place], default=clause.result)
    for test in clause.tests:
        yield rules.replacing(place, clause.without(test))
        if test.operator is logic.or_:
            members = logic.chained(test, logic.or_)
            for member in members:
                fewer = logic.any_of(each for each in members if each is not member)
                yield rules.replacing(place, clause.with_test(fewer, test))


def _with_other_tests(columns: Columns, rules: DecisionList, place: int) -> Iterator[DecisionList]:
    """A clause with one test replaced or added, with two replaced by one, or with another result."""
    table = rules.table
    clause = rules.clauses[place]
    for test in (*clause.tests, None):
        wanted, unwanted = rules.contested(place, [test] if test else [])
        for found in columns.best_tests(wanted, unwanted, 1, rules.values, _RIVALS):
            if found is not test:
                changed = clause.with_test(found, test)
                yield rules.replacing(place, changed)
                yield from (rules.replacing(place, changed.without(each)) for each in changed.tests)
        # A test that the list has elsewhere costs less.
        for other in rules.tests if test else ():
            if other is not test and table.test(other).values == table.test(test).values:
                yield rules.replacing(place, clause.with_test(other, test))
    for result in (*table.commonest(rules.covered(place))[:1], *columns.results):
        if result != clause.result:
            yield rules.replacing(place, clause._replace(result=result))


def _with_a_new_clause(columns: Columns, rules: DecisionList) -> Iterator[DecisionList]:
    """A list with one more clause, above one that is often wrong."""
    table = rules.table
    if len(rules.clauses) >= table.settings.most_rules:
        return
    if labels := table.commonest(rules.reaching[-1]):
        yield rules.with_clauses(rules.clauses, labels[0])
    for place, result in _confusions(columns, rules):
        rows = rules.reaching[place] & table.defined(result)
        wanted = rows & table.right(result) & rules.wrong
        unwanted = rows & ~table.right(result) & ~rules.wrong
        longer = (
            rules.inserting(place, Clause(result, tests))
            for tests in grown(columns, wanted, unwanted, 1, rules.values)
        )
        best = shortest(longer)
        tests = refitted(columns, best.clauses[place].tests, wanted, unwanted, 1, rules.values)
        yield best
        yield rules.inserting(place, Clause(result, tests))


def _confusions(columns: Columns, rules: DecisionList) -> list[tuple[int, Result]]:
    """The places and results that could mend the most errors of one clause."""
    table = rules.table
    counts: dict[tuple[int, Result], int] = {}
    for place in range(len(rules.reaching)):
        wrong = rules.covered(place) & rules.wrong
        for result in (*table.commonest(wrong)[:_CONFUSIONS], *columns.results) if wrong else ():
            if count := (wrong & table.right(result)).bit_count():
                counts[place, result] = count
    return sorted(counts, key=lambda each: -counts[each])[:_CONFUSIONS]


def _moved(rules: DecisionList, place: int) -> Iterator[DecisionList]:
    """A clause at the places where it does best, and the list without the tests that are then needless."""
    rest = rules.replacing(place)
    moved = [rest.inserting(other, rules.clauses[place]) for other in range(len(rules.clauses))]
    least = min(each.errors for each in moved)
    best = [other for other, each in enumerate(moved) if each.errors == least]
    yield from (pruned(moved[other]) for other in dict.fromkeys([best[0], best[-1]]) if other != place)


def _torn_down(columns: Columns, rules: DecisionList) -> Iterator[tuple[Columns, DecisionList]]:
    """Lists that lack a part, each with the columns to build it again from."""
    for value in cues_of(rules):
        yield columns.without({value}), without_value(rules, value)
    results = dict.fromkeys(clause.result for clause in rules.clauses)
    for result in results:
        kept = [clause for clause in rules.clauses if clause.result != result]
        yield columns, rules.with_clauses(kept)
        if not isinstance(result, Cue):
            yield columns, rules.with_clauses(kept, default=result)
    in_use = Columns(rules.table, [cue for cue in columns.cues if cue in rules.values] or columns.cues)
    for n_kept in range(0, len(rules.clauses), 1 + len(rules.clauses) // 6):
        yield columns, covered_from(in_use, rules, n_kept)
