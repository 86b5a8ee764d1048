"""First decision lists: by separate-and-conquer, and from the leaves of a tree."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from watchlearn.induction.conditions import Conditions, conjunction
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.splits import INFORMATION
from watchlearn.induction.rules.table import Clause, Result, Rows
from watchlearn.induction.rules.tests import Columns, Price
from watchlearn.induction.selection.cross_validation import FittedTree
from watchlearn.models.trees.trees import LEAF
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic

PURE = 8.0  # the penalty for an unwanted row, where no later clause could mend it
_LABELS = 6  # the commonest so many are tried for the next clause


def grown(
    columns: Columns, wanted: Rows, unwanted: Rows, penalty: float, price: Price
) -> Iterator[tuple[Cue, ...]]:
    """Ever narrower conditions for taking in wanted rows without unwanted ones, as FOIL grows them."""
    table = columns.table
    yield ()
    yield from ((each,) for each in columns.best_tests(wanted, unwanted, penalty, price))
    tests: list[Cue] = []
    good = wanted
    bad = unwanted
    while len(tests) < table.settings.most_tests:
        found = columns.best_tests(good, bad, INFORMATION, price)
        if not found or table.where(found, bad) == bad:
            return
        tests += found
        price = price.with_values(table.test(found[0]).values)
        good = table.where(found, good)
        bad = table.where(found, bad)
        if len(tests) > 1:
            yield tuple(tests)


def refitted(
    columns: Columns,
    tests: Sequence[Cue],
    wanted: Rows,
    unwanted: Rows,
    penalty: float,
    price: Price,
) -> tuple[Cue, ...]:
    """A condition with each test chosen again beside the others. One grown early is seldom quite right."""
    table = columns.table
    kept = list(tests)
    for test in tests if len(tests) > 1 else ():
        others = [each for each in kept if each is not test]
        found = columns.best_tests(table.where(others, wanted), table.where(others, unwanted), penalty, price)
        kept = list(dict.fromkeys(others + found))
    return tuple(kept)


def covered_from(columns: Columns, start: DecisionList, n_kept: int = 0) -> DecisionList:
    """A list's first clauses, followed each time by the nearly pure clause that says most for its length."""
    table = columns.table
    rules = start.with_clauses(start.clauses[:n_kept])
    while True:
        left = rules.reaching[-1]
        labels = table.commonest(left)
        if labels:
            rules = rules.with_clauses(rules.clauses, labels[0])
        if len(labels) < 2 or len(rules.clauses) >= table.settings.most_rules:
            return rules
        results: list[Result] = [*labels[:_LABELS], *columns.results]
        found = (_best_clause(columns, rules, result) for result in results)
        worth, clause = max(found, key=lambda pair: pair[0])
        if worth <= 1:
            return rules
        rules = rules.inserting(len(rules.clauses), clause)


def _best_clause(columns: Columns, rules: DecisionList, result: Result) -> tuple[float, Clause]:
    """The best clause with some result for the rows that a list leaves, and the nats it saves per nat."""
    table = columns.table
    settings = table.settings
    left = rules.reaching[-1] & table.defined(result)
    wanted = left & table.right(result)
    unwanted = left ^ wanted
    surprises = [
        (rows, math.log(left.bit_count() / rows.bit_count()))
        for each in table.labelled
        if (rows := each & left)
    ]

    def worth(tests: Sequence[Cue]) -> float:
        taken = table.where(tests, wanted)
        saved = sum((taken & rows).bit_count() * nats for rows, nats in surprises)
        length = settings.rule_nats + sum(settings.test_nats + table.test(each).cost for each in tests)
        values = {value for each in tests for value in table.test(each).values}
        values |= {result} if isinstance(result, Cue) else set()
        length += sum(cost(value) for value in values - rules.values)
        # A share of slips is no reason to pass a clause over, and any more errors are.
        errors = table.where(tests, unwanted).bit_count()
        is_pure = errors <= settings.slip_share * taken.bit_count()
        return (saved - settings.error_nats * errors) / length * is_pure

    price = Price(rules.values, settings.error_nats)
    best = max(grown(columns, wanted, unwanted, PURE, price), key=worth)
    best = max(best, refitted(columns, best, wanted, unwanted, PURE, price), key=worth)
    return worth(best), table.clause(result, best)


def of_tree(constant: DecisionList, fitted: FittedTree) -> DecisionList | None:
    """A clause for each leaf that does not give a constant list's label; None if those are too many."""
    table = constant.table
    leaves = [
        (node, path)
        for node, path in Conditions(table.sample).branches(fitted.tree, fitted.columns)
        if fitted.tree.columns[node] == LEAF and fitted.answers[node] != constant.default
    ]
    if len(leaves) > table.settings.most_rules:
        return None
    clauses = (
        table.clause(int(fitted.answers[node]), tuple(logic.chained(conjunction(path), logic.and_)))
        for node, path in leaves
    )
    return constant.with_clauses(clauses)
