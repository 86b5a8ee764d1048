"""Stepwise selection of a boundary's terms, by loss and description length."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from watchlearn.induction.formulas.boundary import Boundary, Rates
from watchlearn.induction.formulas.examples import Examples, subsample
from watchlearn.induction.formulas.moves import moves
from watchlearn.induction.formulas.subsets import other_forms
from watchlearn.induction.formulas.terms import powers_of

_MOST_MOVES = 14
_FITTED_ROWS = 800
_NEAR_ROWS = 80  # that a boundary is softened to hold, so that it can move
_LEAST_GAIN = 0.5  # nats, of a move
_LEAST_GAIN_SHARE = 0.03  # of the loss that is left, of a move that makes the formula longer
_ADDED_BLUR = 0.15  # that a move may bring
_LOST_BLUR = 0.1  # that a longer formula must take off a crisp one, where there is another region
_OTHER_REGION_RATE = 0.3  # outside, past which there is
_HIGHEST_POWER = 3
_MOST_NEAR = 0.8  # share of the smaller side's rows; a vaguer boundary has no form to look for
_PLAIN_COST = 13.0  # up to which a crisp formula needs no other form
_FINALISTS = 3
_FINALIST_SLACK = 20.0  # nats, which rounder constants may make up for

Proposer = Callable[[Boundary, Examples, Rates], Iterable[Boundary]]


def improved(boundary: Boundary, rows: Examples, fixed_rates: Rates | None = None) -> list[Boundary]:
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


def flattened(boundary: Boundary) -> Boundary:
    """A boundary's terms with factors of 0, from which a fit sees all rows alike."""
    return replace(boundary, factors=np.zeros(len(boundary.terms)))


def _priced(
    boundary: Boundary, rows: Examples, rates: Rates, propose: Proposer
) -> list[tuple[float, Boundary]]:
    """A boundary and the proposed ones after a fit, cheapest first. Those have what they must gain added."""
    soft = boundary.softened(rows, _NEAR_ROWS)
    margins = soft.margins(rows)
    is_wrong = (margins > 0) != soft.agrees(rows)
    subset = subsample((1 + 2 * is_wrong) / (2 + np.abs(margins)), _FITTED_ROWS)
    price = boundary.price(rows, rates)
    growth = _LEAST_GAIN_SHARE * (price - rates.least_loss(boundary.agrees(rows)))
    blur = boundary.blur(rows)
    # With more blur, a rival has bent a true boundary to take in part of another region.
    most_blur = blur + _ADDED_BLUR
    lost_blur = _LOST_BLUR if rates.outside > _OTHER_REGION_RATE else 0
    most_if_longer = blur - lost_blur if boundary.is_crisp(rows) else most_blur
    priced = [(price, boundary)]
    for start in filter(_is_modest, propose(soft, rows, rates)):
        rival = start.fitted(rows, rates, *subset)
        is_longer = len(rival.terms) > len(boundary.terms)
        own = rival.price(rows, rates) + _LEAST_GAIN + growth * is_longer
        limit = most_if_longer if is_longer and own < price else most_blur
        if own < price + _FINALIST_SLACK and rival.blur(rows) <= limit:
            priced.append((own, rival))
    return sorted(priced, key=lambda pair: pair[0])


def _is_modest(boundary: Boundary) -> bool:
    """Whether no term has a high power, which would only imitate a second threshold."""
    return all(abs(own) <= _HIGHEST_POWER for term in boundary.terms for own in powers_of(term).values())


def _finalists(rivals: list[tuple[float, Boundary]]) -> list[Boundary]:
    """The cheapest boundary of each shape."""
    by_shape: dict[object, Boundary] = {}
    for price, boundary in rivals:
        quantities = [term for term in boundary.terms[1:] if not term.is_event]
        shape = quantities[0] if len(quantities) == 1 < len(boundary.terms) - 1 else len(boundary.terms)
        if price < rivals[0][0] + _FINALIST_SLACK:
            by_shape.setdefault(shape, boundary)
    return list(by_shape.values())[:_FINALISTS]


def _may_have_other_form(boundary: Boundary, rows: Examples) -> bool:
    if boundary.is_crisp(rows):
        return sum(map(rows.cost, boundary.terms[1:])) > _PLAIN_COST
    return boundary.vagueness(rows) < _MOST_NEAR
