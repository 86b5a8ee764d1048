"""Seeds with an integrator, such as a PID controller.

They are fitted to the number's changes, of which an integrator's limits and resets disturb only a few.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product as each_of

import numpy as np

from watchlearn.induction.laws.problem import price_of
from watchlearn.induction.laws.seeds import LEAST_ROWS, with_levels
from watchlearn.induction.laws.terms import Terms, Vocabulary, call
from watchlearn.induction.laws.tidying import Factors, sum_of, tidy
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import counters, history
from watchlearn.programs.operators.arithmetic import ONE, number, plus, product
from watchlearn.programs.operators.logic import NEVER

_MOST_TERMS = 6
_SWITCHES = 4  # events that may pause or reset the integrator
_KEPT = 4


def loops(vocabulary: Vocabulary, most_error: float = np.inf) -> Iterator[Cue]:
    """The few ways to limit, reset and start the integrator that come nearest to the number.

    Args:
        most_error: the share of the number's typical change by which its gains may miss that.
    """
    problem = vocabulary.problem
    direct, added = _gains(vocabulary, most_error)
    if not any(added.values()):
        return
    switches = vocabulary.switches[:_SWITCHES]
    resets = [NEVER, *switches, *map(history.begins, switches)]
    limits = dict.fromkeys([(vocabulary.low, vocabulary.high), (-np.inf, np.inf)])
    inputs = dict.fromkeys([sum_of(added | {ONE: 0.0}), sum_of(added)])
    found = []
    for outer, value, reset, (low, high) in each_of(_outer_sums(direct, vocabulary), inputs, resets, limits):
        law = plus(outer, counters.register(value, reset, low=low, high=high))
        bias = float(np.median(np.nan_to_num(problem.wanted - problem.values(law))[vocabulary.is_free]))
        errors = [
            np.abs(problem.wanted - problem.values(law) - each)[vocabulary.is_free] for each in (0, bias)
        ]
        found += [
            (np.sqrt(own).mean(), plus(law, number(each)))
            for own, each in zip(errors, (0.0, bias), strict=True)
        ]
    problem.budget.spend(len(found) * (200 + 0.05 * len(problem.signals)))
    for _, law in sorted(found, key=lambda pair: np.nan_to_num(pair[0], nan=np.inf))[:_KEPT]:
        yield min((problem.scored(tidy(each)) for each in with_levels(law, vocabulary)), key=price_of).cue


def _gains(vocabulary: Vocabulary, most_error: float) -> tuple[Factors, Factors]:
    """The factors of the terms that enter the number directly, and of those that it adds up."""
    problem = vocabulary.problem
    before = problem.numbers[problem.rows - 1]
    is_used = vocabulary.is_free & ~np.isin(problem.rows, problem.signals.starts) & np.isfinite(before)
    is_used &= ~np.isin(before, problem.wanted[~vocabulary.is_free])
    if np.count_nonzero(is_used) < LEAST_ROWS:
        return {}, {}
    bases = vocabulary.bases
    changes = {call("change", x=each): each for cue in bases for each in (cue, vocabulary.slope(cue))}
    paused = [product(cue, event) for cue in bases for event in vocabulary.switches[:_SWITCHES]]
    added = [each for cue in (*bases, *paused, ONE) for each in vocabulary.added(cue) if each is not ONE]
    moves = problem.wanted - before
    fitted = Terms(problem, [*changes, *added]).factors(moves, is_used, _MOST_TERMS)
    errors = np.nan_to_num(moves - problem.values(sum_of(fitted)))
    if np.median(np.abs(errors[is_used])) / most_error > np.median(np.abs(moves[is_used])):
        return {}, {}
    return (
        {changes[term]: factor for term, factor in fitted.items() if term in changes},
        {term: factor for term, factor in fitted.items() if term not in changes},
    )


def _outer_sums(direct: Factors, vocabulary: Vocabulary) -> list[Cue]:
    """The sum of the direct terms, also with an error in place of a reading. A set point seldom changes."""
    sums = [direct]
    for difference in vocabulary.differences:
        for reading, sign in zip(difference.inputs, (1, -1), strict=True):
            if reading in direct and difference not in direct:
                others = {term: own for term, own in direct.items() if term is not reading}
                sums.append({difference: sign * direct[reading]} | others)
    return [sum_of(each) for each in sums]
