"""Shortening a decision list by one change at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial

from watchlearn.induction.rules.covering import covered_from, grown, refitted
from watchlearn.induction.rules.decision_list import DecisionList, shortest
from watchlearn.induction.rules.table import Clause, Result
from watchlearn.induction.rules.tests import Columns, Price
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic

_RIVALS = 3  # tests that are tried in each one's place
_CONFUSIONS = 6  # of a clause and a label, for which a new clause is sought
_NOTHING = 1e-4  # nats, as rounding may gain or lose
_HOPELESS = 1.25  # times the length to beat

Changes = Callable[[DecisionList, int], Iterator[Clause | None]]  # what may stand at one place


def improved(columns: Columns, rules: DecisionList, to_beat: float = math.inf) -> DecisionList:
    """A list that no one change shortens. It gives up once the list alone is too long to beat some length."""
    while True:
        before = rules
        rules = _swept(pruned(rules), partial(_with_other_tests, columns))
        while (longer := _with_a_new_clause(columns, rules)) is not rules:
            rules = longer
            if rules.own_length > _HOPELESS * to_beat:
                return rules
        if rules is before:
            rules = shortest([rules, *(substituted(columns, rules, value) for value in cues_of(rules))])
        if rules is before:
            rules = _reordered(_merged(columns, rules))
        if rules is before:
            return rules


def rebuilt(columns: Columns, rules: DecisionList) -> DecisionList:
    """A shorter list, if tearing down some part of one and building it again gives any."""
    for allowed, torn in _torn_down(columns, rules):
        if rules.table.budget.is_spent():
            break
        rival = improved(allowed, torn, rules.length)
        if rival.length < rules.length:
            return improved(columns, rival)
    return rules


def pruned(rules: DecisionList) -> DecisionList:
    """A list without the clauses and tests that do not pay."""
    rules = _swept(rules, _shortened)
    last = rules.clauses[-1].result if rules.clauses else rules.default
    labels = {*rules.table.commonest(rules.reaching[-1])[:1], last} - {rules.default}
    others = (
        rules.with_clauses(rules.clauses, each) for each in sorted(x for x in labels if isinstance(x, int))
    )
    return shortest([rules, *(_swept(each, _shortened) for each in others)])


def with_round_bounds(rules: DecisionList) -> DecisionList:
    """A list whose bounds are the roundest that decide its rows as well."""
    table = rules.table
    for place, test in list(rules.slots()):
        if test.operator in logic.OPPOSITES:
            columns = Columns(table, test.inputs)
            for found in columns.best_tests(*rules.contested(place, [test]), 1, _price(rules), _RIVALS):
                changed = rules.clauses[place].with_test(found, test)
                is_bound = found.operator in logic.OPPOSITES
                if is_bound and rules.length_with(place, changed) < rules.length + _NOTHING:
                    rules = rules.replacing(place, changed)
                    break
    return rules


def cues_of(rules: DecisionList) -> list[Cue]:
    """A list's values that are no plain features, the longest first."""
    cues = (value for value in rules.values if value.inputs or value.remembers)
    return sorted(cues, key=lambda cue: (-cost(cue), repr(cue)))


def substituted(columns: Columns, rules: DecisionList, value: Cue) -> DecisionList:
    """A list in which each test of one value has given way to the best test of another, or to none."""
    table = rules.table
    others = columns.without({value})
    price = Price(rules.values - {value}, rules.error_nats)
    for place, test in reversed(list(rules.slots())):
        if value in table.test(test).values:
            clause = rules.clauses[place]
            found = others.best_tests(*rules.contested(place, [test]), 1, price)
            price = price.with_values(table.test(found[0]).values) if found else price
            rules = rules.replacing(place, clause.with_test(found[0], test) if found else clause)
    return pruned(without_value(rules, value))


def without_value(rules: DecisionList, value: Cue) -> DecisionList:
    """A list without the clauses that read a value."""
    return rules.with_clauses(clause for clause in rules.clauses if value not in clause.values)


def _price(rules: DecisionList) -> Price:
    return Price(rules.values, rules.error_nats)


def _swept(rules: DecisionList, changes: Changes) -> DecisionList:
    """A list after taking the best change of each clause in turn, from the last, for as long as any helps."""
    place = len(rules.clauses) - 1
    while place >= 0:
        lengths = {each: rules.length_with(place, each) for each in changes(rules, place)}
        best = min(lengths, key=lengths.__getitem__, default=None)
        if lengths and lengths[best] < rules.length - _NOTHING:
            rules = rules.replacing(place, best)
            place -= best is None
        else:
            place -= 1
    return rules


def _shortened(rules: DecisionList, place: int) -> Iterator[Clause | None]:
    clause = rules.clauses[place]
    yield None
    for test in clause.tests:
        yield clause.without(test)
        if test.operator is logic.or_:
            members = logic.chained(test, logic.or_)
            for member in members:
                yield clause.with_test(logic.any_of(each for each in members if each is not member), test)


def _with_other_tests(columns: Columns, rules: DecisionList, place: int) -> Iterator[Clause]:
    """A clause with one test replaced or added, with two replaced by one, or with another result."""
    table = rules.table
    clause = rules.clauses[place]
    for test in (*clause.tests, None):
        wanted, unwanted = rules.contested(place, [test] if test else [])
        for found in columns.best_tests(wanted, unwanted, 1, _price(rules), _RIVALS):
            if found is not test:
                changed = clause.with_test(found, test)
                yield changed
                yield from map(changed.without, changed.tests)
        yield from (clause.with_test(rounder, test) for rounder in _rounded(test))
        # A test that the list has elsewhere costs less.
        for other in rules.tests if test else ():
            if other is not test and table.test(other).values == table.test(test).values:
                yield clause.with_test(other, test)
    for result in (*table.commonest(rules.covered(place))[:1], *columns.results):
        yield table.clause(result, clause.tests)


def _rounded(test: Cue | None) -> list[Cue]:
    """A comparison with fewer digits in its bound. Where the log has errors anyway, a few more may pay."""
    if test is None or test.operator not in logic.OPPOSITES:
        return []
    (bound,) = test.constants
    bounds = dict.fromkeys(float(f"{bound:.{digits}g}") for digits in (1, 2, 3))
    return [test.operator(test.inputs[0], each) for each in bounds if each != bound]


def _with_a_new_clause(columns: Columns, rules: DecisionList) -> DecisionList:
    """A list with one more clause above one that is often wrong, if that shortens it."""
    table = rules.table
    lengths: dict[tuple[int, Clause], float] = {}
    for place, result in (
        _confusions(columns, rules) if len(rules.clauses) < table.settings.most_rules else ()
    ):
        rows = rules.reaching[place] & table.defined(result)
        wanted = rows & table.right(result) & rules.wrong
        unwanted = rows & ~table.right(result) & ~rules.wrong
        length_with = partial(rules.length_with, place, is_new=True)
        conditions = grown(columns, wanted, unwanted, 1, _price(rules))
        first = min((table.clause(result, tests) for tests in conditions), key=length_with)
        second = table.clause(result, refitted(columns, first.tests, wanted, unwanted, 1, _price(rules)))
        lengths |= {(place, each): length_with(each) for each in (first, second)}
    if not lengths or min(lengths.values()) > rules.length - _NOTHING:
        return rules
    return rules.inserting(*min(lengths, key=lengths.__getitem__))


def _merged(columns: Columns, rules: DecisionList) -> DecisionList:
    """A list in which one clause has been widened to do the work of another with its result, if that pays."""
    for place, clause in enumerate(rules.clauses):
        rest = rules.replacing(place, None)
        for other, sibling in enumerate(rest.clauses):
            if sibling.result == clause.result:
                shared = [test for test in sibling.tests if test in clause.tests]
                wanted, unwanted = rest.contested(other, set(sibling.tests).difference(shared))
                for tests in grown(columns, wanted, unwanted, 1, _price(rules)):
                    widened = rules.table.clause(clause.result, tuple(dict.fromkeys([*shared, *tests])))
                    if rest.length_with(other, widened) < rules.length - _NOTHING:
                        return rest.replacing(other, widened)
    return rules


def _confusions(columns: Columns, rules: DecisionList) -> list[tuple[int, Result]]:
    """The places and results that could mend the most errors of one clause."""
    table = rules.table
    counts: dict[tuple[int, Result], int] = {}
    for place in range(len(rules.reaching)):
        wrong = rules.covered(place) & rules.wrong
        results: list[Result] = [*table.commonest(wrong)[:_CONFUSIONS], *columns.results]
        for result in results if wrong else ():
            if count := (wrong & table.right(result)).bit_count():
                counts[place, result] = count
    return sorted(counts, key=lambda each: -counts[each])[:_CONFUSIONS]


def _reordered(rules: DecisionList) -> DecisionList:
    """A list with a clause moved as far as it can go, if that makes some tests needless."""
    for place, clause in enumerate(rules.clauses):
        rest = rules.replacing(place, None)
        lengths = [rest.length_with(other, clause, is_new=True) for other in range(len(rules.clauses))]
        best = [other for other, length in enumerate(lengths) if length < min(lengths) + _NOTHING]
        for other in sorted({best[0], best[-1]} - {place}):
            moved = _swept(rest.inserting(other, clause), _shortened)
            if moved.length < rules.length - _NOTHING:
                return moved
    return rules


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
