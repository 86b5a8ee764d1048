"""Small changes of a boundary's terms: add a term, drop one, or replace one or two by a new one."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from watchlearn.induction.formulas.approximation import Approximation
from watchlearn.induction.formulas.boundary import Boundary
from watchlearn.induction.formulas.examples import Examples
from watchlearn.induction.formulas.library import Library
from watchlearn.induction.formulas.origins import shifted_terms
from watchlearn.induction.formulas.terms import powers_of, times
from watchlearn.induction.regression.logistic import Rates
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.arithmetic import ONE

_MOST_TERMS = 8
_PROPOSED = (2, 2, 2)  # how many moves are proposed that add a term and remove 0, 1 or 2 terms
_LEAST_SIDE = 8  # a category's own threshold needs this many of its rows on each side
_MOVE_WORK = 3_500  # the work of one call of `moves`, without that of its library


def moves(wide: Boundary, rows: Examples, rates: Rates) -> Iterator[Boundary]:
    """The most promising boundaries of each kind of move, with factors to start a fit from."""
    rows.spend(_MOVE_WORK)
    terms = wide.terms[1:]
    approximation = Approximation(wide, rows, rates)
    library = Library(rows, approximation.places, terms, shifted_terms(wide))
    test = approximation.test
    rivals = test.rivals(approximation.normalised(library.values), np.ones(len(approximation.places)))

    def prices(kept: list[int]) -> tuple[float, np.ndarray]:
        """The price of some of the terms alone, and their price with each term of the library."""
        explained = test.explained(kept)
        added = test.added(rivals, kept)[0]
        cost = sum(rows.cost(terms[place]) for place in kept)
        joined = cost + library.costs + approximation.loss(explained + added)
        return cost + float(approximation.loss(np.array(explained))), np.where(added > 0, joined, np.inf)

    seen = {frozenset(terms)}
    for n_out, n_proposed in enumerate(_PROPOSED[: len(terms) + 1]):
        if len(terms) - n_out >= _MOST_TERMS:
            continue
        subsets = [list(kept) for kept in combinations(range(len(terms)), len(terms) - n_out)]
        alone, joined = zip(*map(prices, subsets), strict=True)
        if n_out == 1 and len(terms) > 1:
            yield approximation.nearest([terms[place] for place in subsets[np.argmin(alone)]])
        enough = len(seen) + n_proposed
        for place in np.argsort(np.concatenate(joined))[: 8 * n_proposed].tolist():
            subset, new = divmod(place, len(library.costs))
            changed = [*(terms[each] for each in subsets[subset]), library.term(new)]
            if frozenset(changed) not in seen and changed[-1] not in (ONE, *changed[:-1]):
                seen.add(frozenset(changed))
                yield approximation.nearest(changed)
            if len(seen) == enough:
                break
    yield from map(approximation.nearest, _without_a_root(terms))
    yield from _by_category(wide, rows, rates)


def _without_a_root(terms: Sequence[Cue]) -> Iterator[list[Cue]]:
    """The terms with one root replaced by a whole power. Near a boundary the two are hard to tell apart."""
    for term in terms:
        for base, exponent in powers_of(term).items():
            if exponent % 1 and (whole := times(term, base, math.copysign(0.5, exponent))) not in terms:
                yield [whole if each is term else each for each in terms]


def _by_category(wide: Boundary, rows: Examples, rates: Rates) -> Iterator[Boundary]:
    """The boundary with separate thresholds for some values of one category, if that lowers the price."""
    if not rows.events:
        return
    margins = wide.margins(rows)
    order = np.argsort(-margins)
    gains = rates.gains(wide.agrees(rows))
    shifts: dict[Cue, dict[Cue, float]] = defaultdict(dict)
    totals: dict[Cue, float] = defaultdict(float)
    for event in rows.events:
        own = order[rows.column(event)[order] > 0]
        saved = np.cumsum(gains[own])
        last = int(saved.argmax())
        net = saved[last] - gains[own][margins[own] > 0].sum() - rows.cost(event)
        if net > 0 and _LEAST_SIDE <= last < len(own) - _LEAST_SIDE:
            category = event.operands[0] if event.operands else event
            shifts[category][event] = -margins[own[last : last + 2]].mean()
            totals[category] += net
    if totals:
        factors = dict(zip(wide.terms, wide.factors, strict=True))
        for event, shift in shifts[max(totals, key=totals.__getitem__)].items():
            factors[event] = factors.get(event, 0) + shift
        yield replace(wide, terms=tuple(factors), factors=np.array(list(factors.values())))
