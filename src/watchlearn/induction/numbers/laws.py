"""Linear laws for one number, such as a PID controller. A law may have totals, changes and limits."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from watchlearn.induction.numbers.least_squares import LeastSquares
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import LARGEST
from watchlearn.programs.operators import arithmetic, counters
from watchlearn.programs.operators.arithmetic import ONE, linear, number
from watchlearn.programs.operators.history import delayed
from watchlearn.programs.operators.logic import NEVER
from watchlearn.programs.operators.timers import ELAPSED
from watchlearn.programs.signals import Signals

_MOST_VARIABLES = 12  # with more variables, only laws of the present are tried
_MOST_TERMS = 8
_LEAST_ROWS = 20
_AT_A_LIMIT = 3  # the highest or the lowest value is a limit if this many rows have it
_OPPOSITE = 0.02  # `a * x - b * y` becomes `a * (x - y)` if a and b differ by less than this share
_NAT_SHARE = 0.01  # the share of the error that a longer law must save for each further nat

Factors = dict[Cue, float]


class LawFinder:
    """Finds laws for the values that a number has at some rows.

    Args:
        wanted: the number at every step of the signals.
        is_uneven: whether the steps' times are unevenly spaced.
    """

    def __init__(self, signals: Signals, rows: np.ndarray, wanted: np.ndarray, is_uneven: bool) -> None:
        self._signals = signals
        self._rows = rows[np.abs(wanted[rows]) < LARGEST]
        self._wanted = wanted
        self._is_uneven = is_uneven
        own = wanted[self._rows]
        self._low = _limit(own, own.min(initial=math.inf), -math.inf)
        self._high = _limit(own, own.max(initial=-math.inf), math.inf)

    def best(self, variables: Sequence[Cue]) -> Cue | None:
        """The law with the least error for its length; None if none is short."""
        laws = [self._limited(each) for each in self._laws(variables)]
        floor = 1e-9 * self._wanted[self._rows].std() + 1e-300 if laws else 0
        return min(
            laws, key=lambda law: math.log(self.error(law) + floor) + _NAT_SHARE * cost(law), default=None
        )

    def error(self, law: Cue) -> float:
        """The mean absolute error. A missing answer counts as the median."""
        wanted = self._wanted[self._rows]
        answers = self._signals[law][self._rows]
        return float(np.abs(np.where(np.isfinite(answers), answers, np.median(wanted)) - wanted).mean())

    def _laws(self, variables: Sequence[Cue]) -> Iterator[Cue]:
        if (plain := self._fit([ONE, *variables])) is not None:
            yield linear(_pairs(plain))
        if len(variables) > _MOST_VARIABLES:
            return
        for paced in (False, True)[: 1 + self._is_uneven]:
            added = [_added(each, paced) for each in variables]
            totals = [counters.total(each, NEVER) for each in added]
            changes = [_change(each, paced) for each in variables]
            if (direct := self._fit([ONE, *variables, *totals, *changes])) is not None:
                yield linear(_pairs(direct))
                yield from self._with_held_totals(direct)
            yield from self._from_increments(variables, paced)

    def _from_increments(self, variables: Sequence[Cue], paced: bool) -> Iterator[Cue]:
        """Laws that are fitted to the number's changes. A clipped integral disturbs only a few of those."""
        terms = [*variables, *(counters.total(_added(each, paced), NEVER) for each in variables)]
        terms += [_change(each, paced) for each in variables]
        if gains := self._fit(terms, of_changes=True):
            for law in (linear(_pairs(gains)), *self._with_held_totals(gains)):
                yield law
                bias = np.nanmedian((self._wanted - self._signals[law])[self._rows])
                yield linear([(1, law), (float(f"{bias:.3g}"), ONE)])

    def _with_held_totals(self, factors: Factors) -> Iterator[Cue]:
        """The law with its integral held within the limits, as anti-windup does."""
        totals = {term.inputs[0]: k for term, k in factors.items() if term.operator is counters.total}
        others = {term: k for term, k in factors.items() if term.operator is not counters.total}
        if totals and (math.isfinite(self._low) or math.isfinite(self._high)):
            held = counters.register(linear(_pairs(totals)), NEVER, low=self._low, high=self._high)
            yield linear([*_pairs(others), (1, held)])

    def _fit(self, terms: Sequence[Cue], of_changes: bool = False) -> Factors | None:
        """Round factors for the few terms that are needed. Terms with opposite factors are joined."""
        problem = self._problem(terms, of_changes)
        if problem is None:
            return None
        kept = _joined({terms[place]: factor for place, factor in problem.sparse().items()})
        problem = self._problem(kept, of_changes) if 0 < len(kept) <= _MOST_TERMS else None
        if problem is None:
            return None
        return {kept[place]: factor for place, factor in problem.rounded(list(range(len(kept)))).items()}

    def _problem(self, terms: Sequence[Cue], of_changes: bool) -> LeastSquares | None:
        """Least squares on the rows at which every term has a value, and the number is not at a limit."""
        wanted = np.where((self._low < self._wanted) & (self._wanted < self._high), self._wanted, np.nan)
        table = np.vstack([self._signals.stacked(terms), wanted])
        if of_changes:
            table = np.diff(table, prepend=np.nan)
            table[:, self._signals.starts[:-1]] = np.nan
        table = table[:, self._rows]
        table = table[:, (np.abs(table) < LARGEST).all(axis=0)]
        return LeastSquares(table[:-1], table[-1]) if table.shape[1] >= _LEAST_ROWS + 2 * len(terms) else None

    def _limited(self, law: Cue) -> Cue:
        """The law clipped to the number's limits, if it would otherwise exceed them."""
        answers = self._signals[law][self._rows]
        if not ((answers < self._low) | (answers > self._high)).any():
            return law
        return arithmetic.clip(law, self._low, self._high)


def _limit(values: np.ndarray, extreme: float, otherwise: float) -> float:
    """An extreme value if it occurs often enough to be a limit, and else `otherwise`."""
    return float(extreme) if np.count_nonzero(values == extreme) >= _AT_A_LIMIT else otherwise


def _pairs(factors: Factors) -> list[tuple[float, Cue]]:
    """The terms of a sum, with its constant last."""
    return [(factors[term], term) for term in sorted(factors, key=lambda term: term is ONE)]


def _added(value: Cue, paced: bool) -> Cue:
    return arithmetic.product(value, ELAPSED) if paced else value


def _change(value: Cue, paced: bool) -> Cue:
    """A value's change in a step or in a second, which is 0 at a run's first step."""
    change = arithmetic.minus(value, delayed(value))
    return arithmetic.default(arithmetic.ratio(change, ELAPSED) if paced else change, 0.0)


def _joined(factors: Factors) -> list[Cue]:
    """The terms, with `f(a - b)` in place of `f(a)` and `f(b)` where their factors are opposite."""
    by_shape: dict[Cue, dict[Cue, Cue]] = defaultdict(dict)
    for term in factors:
        variable = next((part for part in term.parts() if part.operator.source), term)
        by_shape[term.replaced(variable, number(math.pi))][variable] = term
    terms = dict.fromkeys(factors)
    for own in by_shape.values():
        for pair in combinations(own, 2):
            first, second = sorted(pair, key=lambda each: -factors[own[each]])
            plus = factors[own[first]]
            is_free = own[first] in terms and own[second] in terms
            if is_free and abs(plus + factors[own[second]]) <= _OPPOSITE * plus:
                del terms[own[first]], terms[own[second]]
                terms[own[first].replaced(first, arithmetic.minus(first, second))] = None
    return list(terms)
