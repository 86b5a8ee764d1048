"""The terms that may be added to a formula. They are computed as arrays, and become cues only if chosen."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from watchlearn.induction.formulas.examples import Examples
from watchlearn.induction.formulas.terms import powers_of, shifted, times
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic
from watchlearn.programs.operators.arithmetic import ONE, minus, plus

# Two numbers may share a unit if their standard deviations differ by less than this factor.
_ALIKE_SPREAD = 4.0
_ALIKE_DISTANCE = 3.0  # their means must also be fewer than this many standard deviations apart
_VALUE_WORK = 0.01  # the work of computing and scoring one term at one row

# Terms of two numbers that share a unit. Each has one function for its cue, and one for its values.
_OF_ALIKE: list[tuple[Callable[[Cue, Cue], Cue], Callable[[np.ndarray, np.ndarray], np.ndarray]]] = [
    (minus, np.subtract),
    (plus, np.add),
    (lambda left, right: arithmetic.abs_(minus(left, right)), lambda left, right: np.abs(left - right)),
    (lambda left, right: times(ONE, minus(left, right), 2), lambda left, right: (left - right) ** 2),
]
# A threshold on `min` or `max` alone equals two plain tests, so these are used only beside other terms.
_EXTREMES = [(arithmetic.min_, np.minimum), (arithmetic.max_, np.maximum)]


class _Block(NamedTuple):
    values: np.ndarray  # (terms, rows)
    costs: np.ndarray
    term: Callable[[int], Cue]


class Library:
    """Candidate terms: numbers, their products and ratios, and small changes of a formula's terms.

    Args:
        places: the rows at which the terms are computed.
        present: the formula's terms.
        further: other terms to include.

    Attributes:
        values: an array of (terms, places).
        costs: an estimate of the nats that each term adds to a formula.
    """

    def __init__(
        self, rows: Examples, places: np.ndarray, present: Sequence[Cue] = (), further: Sequence[Cue] = ()
    ) -> None:
        self._rows = rows
        self._places = places
        used = rows.numbers_in(present)
        self._blocks = [
            self._listed([*self._of_one(used or rows.paired), *self._quotients(present), *further]),
            *self._products(present, used),
            *self._pairs(list(dict.fromkeys([*used, *rows.paired])), with_extremes=bool(present)),
        ]
        self.values = np.concatenate([block.values for block in self._blocks])
        self.costs = np.concatenate([block.costs for block in self._blocks])
        rows.spend(_VALUE_WORK * self.values.size)

    def term(self, place: int) -> Cue:
        for block in self._blocks:
            if place < len(block.costs):
                break
            place -= len(block.costs)
        return block.term(place)

    def _listed(self, terms: Sequence[Cue]) -> _Block:
        costs = np.array([self._rows.cost(term) for term in terms])
        return _Block(self._rows.columns(terms, self._places), costs, terms.__getitem__)

    def _of_one(self, numbers: Sequence[Cue]) -> Iterator[Cue]:
        for cue in numbers:
            yield arithmetic.abs_(cue) if self._rows.column(cue).min() < 0 else times(ONE, cue, 0.5)
        for cue, centre in self._rows.centres.items():
            yield times(ONE, shifted(cue, centre), 2)

    def _quotients(self, present: Sequence[Cue]) -> list[Cue]:
        divisors = [term for term in present if self._rows.column(term).min() > 0]
        return [times(term, divisor, -1) for term in present for divisor in divisors if term is not divisor]

    def _products(self, present: Sequence[Cue], used: Sequence[Cue]) -> Iterator[_Block]:
        """The products of a present term or a number with a number, an inverse or an event."""
        rows = self._rows
        inverses = [times(ONE, cue, -1) for cue in rows.divisors]
        parts = [
            times(term, base, -np.sign(own)) for term in present for base, own in powers_of(term).items()
        ]
        sums = [join(*pair) for pair in self._alike(used) for join in (minus, plus)]
        changed = list(dict.fromkeys([ONE, *present, *parts, *used, *sums]))
        others = [cue for cue in rows.paired if cue not in changed]
        yield self._outer(changed, [*rows.numbers, *inverses, *(rows.events if present else ())])
        paired_inverses = [times(ONE, cue, -1) for cue in rows.paired if cue in rows.divisors]
        yield self._outer(others, [*rows.paired, *paired_inverses])

    def _outer(self, lefts: Sequence[Cue], rights: Sequence[Cue]) -> _Block:
        left = self._listed(lefts)
        right = self._listed(rights)
        values = (left.values[:, None] * right.values).reshape(-1, len(self._places))
        # `a * (1 / b)` is written `a / b`, so a product with an inverse costs less than other products.
        joins = (
            np.array([-1 if cue.operator is arithmetic.ratio else 2 for cue in rights]) * ONE.operator.cost
        )
        added = left.costs - self._rows.cost(ONE)
        costs = right.costs + np.where(added[:, None] > 0, added[:, None] + joins, 0)

        def term(place: int) -> Cue:
            return times(lefts[place // len(rights)], rights[place % len(rights)])

        return _Block(values, costs.ravel(), term)

    def _pairs(self, numbers: Sequence[Cue], with_extremes: bool) -> Iterator[_Block]:
        pairs = self._alike(numbers)
        if not pairs:
            return
        lefts, rights = (self._rows.columns(side, self._places) for side in zip(*pairs, strict=True))
        for make, compute in [*_OF_ALIKE, *(_EXTREMES if with_extremes else ())]:
            costs = np.full(len(pairs), self._rows.cost(make(*pairs[0])))
            yield _Block(compute(lefts, rights), costs, lambda place, make=make: make(*pairs[place]))  # type: ignore[misc]

    def _alike(self, numbers: Sequence[Cue]) -> list[tuple[Cue, Cue]]:
        """The pairs of numbers whose ranges are so alike that they may share a unit."""
        moments = self._rows.moments
        ordered = sorted(numbers, key=lambda cue: -moments[cue][0])
        pairs = []
        for left, right in combinations(ordered, 2):
            narrow, wide = sorted((moments[left][1], moments[right][1]))
            is_near = moments[left][0] - moments[right][0] < _ALIKE_DISTANCE * wide
            if is_near and wide < _ALIKE_SPREAD * narrow:
                pairs.append((left, right))
        return pairs
