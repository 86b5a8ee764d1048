"""Stepwise selection of a boundary's terms, by loss and description length."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from watchlearn.induction.solvers.formulas.boundary import Boundary, Rates
from watchlearn.induction.solvers.formulas.moves import moves
from watchlearn.induction.solvers.formulas.rows import Rows, subsample
from watchlearn.induction.solvers.formulas.subsets import other_forms

_MOST_MOVES = 14
_FITTED_ROWS = 800
_NEAR_ROWS = 80  # that a boundary is softened to hold, so that it can move
_LEAST_GAIN = 0.5  # nats, of a move
_LEAST_GAIN_SHARE = 0.03  # of the loss that is left, of a move that makes the formula longer
_ADDED_BLUR = 0.15  # that a move may bring; with more, it bends a true boundary to take in another region
_MOST_NEAR = 0.5  # share of the smaller side's rows; a vaguer boundary has no form to look for
_PLAIN_COST = 13.0  # up to which a crisp formula needs no other form
_FINALISTS = 3
_FINALIST_SLACK = 12.0  # nats, which rounder constants may make up for

Proposer = Callable[[Boundary, Rows, Rates], Iterable[Boundary]]


def improved(boundary: Boundary, rows: Rows, fixed_rates: Rates | None = None) -> list[Boundary]:
    """The boundary after all moves that pay, and then a few others that are nearly as good.

    Args:
        fixed_rates: in place of those that each boundary on the way suggests.
    """
    for _ in range(_MOST_MOVES):
        rates = fixed_rates or boundary.rates(rows)
        boundary = _priced(boundary, rows, rates, lambda soft, *_: [soft])[0][1]
        rivals = _priced(boundary, rows, rates, moves)
        if rivals[0][1] is boundary and _may_have_other_form(boundary, rows):
            rivals = sorted(
                rivals[1:] + _priced(boundary, rows, rates, other_forms), key=lambda pair: pair[0]
            )
        if rivals[0][1] is boundary:
            return _finalists(rivals)
        boundary = rivals[0][1]
    return [boundary]


def flattened(boundary: Boundary, rows: Rows) -> Boundary:
    """A boundary's terms with factors of 0, from which a fit sees all rows alike."""
    return replace(boundary, factors=np.zeros(len(boundary.terms)))


def _priced(boundary: Boundary, rows: Rows, rates: Rates, propose: Proposer) -> list[tuple[float, Boundary]]:
    """A boundary and the proposed ones after a fit, cheapest first. Those have what they must gain added."""
    soft = boundary.softened(rows, _NEAR_ROWS)
    margins = soft.margins(rows)
    is_wrong = (margins > 0) != soft.agrees(rows)
    subset = subsample((1 + 2 * is_wrong) / (2 + np.abs(margins)), _FITTED_ROWS)
    price = boundary.price(rows, rates)
    growth = _LEAST_GAIN_SHARE * (price - rates.least_loss(boundary.agrees(rows)))
    most_blur = boundary.blur(rows) + _ADDED_BLUR
    priced = [(price, boundary)]
    for start in propose(soft, rows, rates):
        rival = start.fitted(rows, rates, *subset)
        is_longer = len(rival.terms) > len(boundary.terms)
        own = rival.price(rows, rates) + _LEAST_GAIN + growth * is_longer
        if own < price + _FINALIST_SLACK and rival.blur(rows) <= most_blur:
            priced.append((own, rival))
    return sorted(priced, key=lambda pair: pair[0])


def _finalists(rivals: list[tuple[float, Boundary]]) -> list[Boundary]:
    """The cheapest boundary of each number of terms."""
    by_size: dict[int, Boundary] = {}
    for price, boundary in rivals:
        if price < rivals[0][0] + _FINALIST_SLACK:
            by_size.setdefault(len(boundary.terms), boundary)
    return list(by_size.values())[:_FINALISTS]


def _may_have_other_form(boundary: Boundary, rows: Rows) -> bool:
    if boundary.is_crisp(rows):
        return sum(map(rows.cost, boundary.terms[1:])) > _PLAIN_COST
    return boundary.vagueness(rows) < _MOST_NEAR
