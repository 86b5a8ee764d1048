"""Round bounds for the tests of a decision list."""

from collections.abc import Iterator

import numpy as np

from watchlearn.induction.rules.decision_list import DecisionList, shortest
from watchlearn.induction.rules.tests import bounded
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic
from watchlearn.programs.operators.logic import OPPOSITES, negation

_DIGITS = (1, 2, 3)


def with_round_bounds(rules: DecisionList) -> DecisionList:
    """A list in which each bound is the roundest that leaves no more errors, or a rounder one that pays."""
    for test in rules.tests:
        is_denied = test.operator is logic.not_
        comparison = test.inputs[0] if is_denied else test
        if comparison.operator in OPPOSITES and test in rules.tests:
            others = (logic.not_(each) if is_denied else each for each in _rounder(rules, test, comparison))
            rules = shortest([*(rules.with_test(test, each) for each in others if each is not test), rules])
    return rules


def _rounder(rules: DecisionList, test: Cue, comparison: Cue) -> Iterator[Cue]:
    """The roundest comparison that changes no answer of the list, and some others with few digits."""
    table = rules.table
    (value,), (bound,) = comparison.inputs, comparison.constants
    matters = rules.wrong_if(test, table.everywhere) ^ rules.wrong_if(test, 0)
    is_above = comparison.operator in logic.LOWER_BOUNDS
    upper = table.test(comparison if is_above else negation(comparison)).holds
    signal = table.rows.signal(value)
    low, high = (signal[table.flags(matters & each)] for each in (~upper, upper))
    if len(high) and not np.isnan(low).all():
        yield bounded(value, float(np.nanmax(low)), float(high.min()), is_above)
    if rules.wrong:
        yield from (comparison.with_constant(0, float(f"{bound:.{digits}g}")) for digits in _DIGITS)
