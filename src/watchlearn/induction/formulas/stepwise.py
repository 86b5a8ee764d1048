"""Stepwise selection of a boundary's terms, by loss and description length."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from watchlearn.induction.formulas.boundary import Boundary
from watchlearn.induction.formulas.examples import Examples, subsample
from watchlearn.induction.formulas.moves import moves
from watchlearn.induction.formulas.subsets import other_forms
from watchlearn.induction.formulas.terms import powers_of
from watchlearn.induction.regression.logistic import Rates

_MOST_MOVES = 14
_FITTED_ROWS = 800
_NEAR_ROWS = 80  # a boundary's margin is widened to hold this many rows, so that a fit can move it
_LEAST_GAIN = 0.5  # nats that a move must gain
_LEAST_GAIN_SHARE = 0.03  # a move that adds a term must also gain this share of the remaining loss
_EDGE_ERROR_RISE = 0.15  # a move may raise the edge error by this much
_EDGE_ERROR_DROP = 0.1  # if another region remains, a term added to a separating boundary must save this much
_OTHER_REGION_RATE = 0.3  # another region remains if the answer's rate outside is above this
_HIGHEST_POWER = 3
_MOST_NEAR = 0.8  # no other forms are sought for a boundary with a greater `near_share`
_PLAIN_COST = 13.0  # nor for a separating boundary whose terms cost at most this many nats
_FINALISTS = 3
_FINALIST_SLACK = 20.0  # nats by which a finalist may be worse than the best, since it may round better

Proposer = Callable[[Boundary, Examples, Rates], Iterable[Boundary]]


def improved(boundary: Boundary, rows: Examples, fixed_rates: Rates | None = None) -> list[Boundary]:
    """The boundary after all moves that lower its price, followed by a few that are nearly as good.

    Args:
        fixed_rates: the rates for every fit. By default they are estimated anew before each move.
    """
    for _ in range(_MOST_MOVES):
        rates = fixed_rates or boundary.rates(rows)
        boundary = _priced(boundary, rows, rates, lambda wide, *_: [wide])[0][1]
        rivals = _priced(boundary, rows, rates, moves)
        if rivals[0][1] is boundary and _may_have_other_form(boundary, rows):
            rivals = sorted(
                rivals[1:] + _priced(boundary, rows, rates, other_forms), key=lambda pair: pair[0]
            )
        if rivals[0][1] is boundary:
            return _finalists(rivals)
        boundary = rivals[0][1]
    return [boundary]


def with_zero_factors(boundary: Boundary) -> Boundary:
    """A boundary with all factors set to 0, so that a fit from it starts with equal weight on every row."""
    return replace(boundary, factors=np.zeros(len(boundary.terms)))


def _priced(
    boundary: Boundary, rows: Examples, rates: Rates, propose: Proposer
) -> list[tuple[float, Boundary]]:
    """A boundary and its fitted rivals, with their prices, the cheapest first.

    A rival's price includes the least gain that a move must bring, so it comes first only if it gains more.
    """
    wide = boundary.widened(rows, _NEAR_ROWS)
    margins = wide.margins(rows)
    is_wrong = (margins > 0) != wide.agrees(rows)
    subset = subsample((1 + 2 * is_wrong) / (2 + np.abs(margins)), _FITTED_ROWS)
    price = boundary.price(rows, rates)
    growth = _LEAST_GAIN_SHARE * (price - rates.least_loss(boundary.agrees(rows)))
    edge_error = boundary.edge_error(rows)
    # A rival with more edge error has bent a true boundary to include part of another region.
    most_error = edge_error + _EDGE_ERROR_RISE
    needed_drop = _EDGE_ERROR_DROP if rates.outside > _OTHER_REGION_RATE else 0
    most_if_longer = edge_error - needed_drop if boundary.separates(rows) else most_error
    priced = [(price, boundary)]
    for start in filter(_has_low_powers, propose(wide, rows, rates)):
        rival = start.fitted(rows, rates, *subset)
        is_longer = len(rival.terms) > len(boundary.terms)
        own = rival.price(rows, rates) + _LEAST_GAIN + growth * is_longer
        limit = most_if_longer if is_longer and own < price else most_error
        if own < price + _FINALIST_SLACK and rival.edge_error(rows) <= limit:
            priced.append((own, rival))
    return sorted(priced, key=lambda pair: pair[0])


def _has_low_powers(boundary: Boundary) -> bool:
    """Whether no term has a high power, which would only imitate a second threshold."""
    return all(abs(own) <= _HIGHEST_POWER for term in boundary.terms for own in powers_of(term).values())


def _finalists(rivals: list[tuple[float, Boundary]]) -> list[Boundary]:
    """The cheapest boundary of each size. One quantity with limits by category counts as its own kind."""
    by_shape: dict[object, Boundary] = {}
    for price, boundary in rivals:
        quantities = [term for term in boundary.terms[1:] if not term.is_event]
        shape = quantities[0] if len(quantities) == 1 < len(boundary.terms) - 1 else len(boundary.terms)
        if price < rivals[0][0] + _FINALIST_SLACK:
            by_shape.setdefault(shape, boundary)
    return list(by_shape.values())[:_FINALISTS]


def _may_have_other_form(boundary: Boundary, rows: Examples) -> bool:
    if boundary.separates(rows):
        return sum(map(rows.cost, boundary.terms[1:])) > _PLAIN_COST
    return boundary.near_share(rows) < _MOST_NEAR
