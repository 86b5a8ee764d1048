"""The same inequality in other terms: with brackets multiplied out, and both sides divided by one term."""

from collections.abc import Sequence

import numpy as np

from watchlearn.induction.formulas.approximation import Approximation
from watchlearn.induction.formulas.boundary import Boundary
from watchlearn.induction.formulas.examples import Examples
from watchlearn.induction.formulas.terms import powers_of, times
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.arithmetic import ONE, terms_of

_PROPOSED = 3
_WIDEST = 8  # the most terms that an expanded boundary may have
_SLACK = 12.0  # nats by which a rearrangement may cost more, because a fit may then drop some of its terms


def rearranged(boundary: Boundary, rows: Examples, approximation: Approximation) -> list[Boundary]:
    """The shortest rearrangements of a boundary, with factors to start a fit from."""
    expanded = list(dict.fromkeys(each for term in boundary.terms for each in _expanded(term)))
    inverses = [times(ONE, base, -1) for term in expanded for base, own in powers_of(term).items() if own < 0]
    divided = {
        divisor: [term for each in expanded if (term := times(each, divisor, -1)) is not ONE]
        for divisor in [*expanded, *inverses]
        if rows.column(divisor).min() > 0
    }

    def cost(terms: Sequence[Cue]) -> float:
        return sum(map(rows.cost, terms))

    limit = cost(boundary.terms[1:]) + _SLACK
    divisors = [
        divisor
        for divisor, terms in divided.items()
        if cost(terms) < limit and {ONE, *terms} != set(boundary.terms)
    ]
    divisors.sort(key=lambda divisor: cost(divided[divisor]))
    found = [approximation.nearest(divided[divisor], divisor) for divisor in divisors[:_PROPOSED]]
    # With all these terms together, a fit can reach boundaries that no single new term leads to.
    widest = list(dict.fromkeys([*expanded[1:], *rows.numbers_in(boundary.terms)]))
    if len(boundary.terms) <= len(widest) <= _WIDEST and not boundary.separates(rows):
        found.append(approximation.nearest(widest))
    return found + _inverted(boundary, rows)


def _inverted(boundary: Boundary, rows: Examples) -> list[Boundary]:
    """A boundary on one positive term with a limit for each category, restated for the term's inverse."""
    _, *terms = boundary.terms
    events = [term for term in terms if term.is_event]
    quantities = [term for term in terms if not term.is_event]
    if not events or len(quantities) != 1 or rows.column(quantities[0]).min() <= 0:
        return []
    factors = dict(zip(boundary.terms, boundary.factors, strict=True))
    slope = factors[quantities[0]]
    usual = -slope / factors[ONE]
    offsets = [-slope / (factors[ONE] + factors[event]) - usual for event in events]
    inverted = slope / usual**2 * np.array([usual, -1, *offsets])
    return [Boundary(boundary.answer, (ONE, times(ONE, quantities[0], -1), *events), np.nan_to_num(inverted))]


def _expanded(term: Cue) -> list[Cue]:
    """The terms that are left once a term's brackets are multiplied out."""
    products = [ONE]
    for base, exponent in powers_of(term).items():
        if exponent in (1, 2):
            for _ in range(int(exponent)):
                products = [times(each, part) for each in products for _, part in terms_of(base)]
        else:
            products = [times(each, base, exponent) for each in products]
    return products
