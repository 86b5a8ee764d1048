"""Other formulas for the same boundary, by a beam search among all short terms of its variables.

Small moves find the right variables, but often not the right terms. For example, no single move turns
`speed / gap - 0.001 * gap` into `gap - speed ** 2 / 12`.
"""

import math
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, islice

import numpy as np

from watchlearn.induction.formulas.approximation import Approximation
from watchlearn.induction.formulas.boundary import Boundary
from watchlearn.induction.formulas.examples import Examples
from watchlearn.induction.formulas.rearranging import rearranged
from watchlearn.induction.formulas.terms import powers_of, times
from watchlearn.induction.regression.logistic import Rates
from watchlearn.induction.regression.subsets import best_subsets
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.arithmetic import ONE, abs_, minus, plus

_MOST_VARIABLES = 5
_DEGREE = 3  # the most variables in a term, counting its numerator and its denominator
_LARGEST = 5  # the most terms in a subset
_BEAM = 150
_PROPOSED = 3  # subsets of each size
_SLACK = 25.0  # nats by which a subset may seem worse than the best, and yet be fitted
_SUBSET_WORK = 10_000

Product = tuple[tuple[Cue, int], ...]  # bases, each with the exponent 1 or -1


def other_forms(wide: Boundary, rows: Examples, rates: Rates) -> list[Boundary]:
    """The most promising boundaries of each number of terms, with factors to start a fit from."""
    rows.spend(_SUBSET_WORK)
    approximation = Approximation(wide, rows, rates)
    products = _products(wide, rows)
    bases = dict.fromkeys(base for product in products.values() for base in product)
    columns = {(base, sign): rows.column(base)[approximation.places] ** sign for base, sign in bases}
    values = np.array([math.prod(columns[base] for base in each) for each in products.values()])
    terms = list(products)
    costs = np.array([rows.cost(term) for term in terms])
    by_size = best_subsets(
        approximation.normalised(values), approximation.targets, costs, approximation.loss, _BEAM
    )
    found = [each for subsets in islice(by_size, _LARGEST) for each in subsets[:_PROPOSED]]
    limit = min((each.price for each in found), default=0) + _SLACK
    chosen = [[terms[place] for place in each.places] for each in found if each.price <= limit]
    searched = [approximation.nearest(each) for each in chosen if {ONE, *each} != set(wide.terms)]
    return searched + rearranged(wide, rows, approximation)


def _products(boundary: Boundary, rows: Examples) -> dict[Cue, Product]:
    """The terms to choose from, each with the bases that it is the product of."""
    used = rows.numbers_in(boundary.terms)[:_MOST_VARIABLES]
    plain = [(cue, 1) for cue in used] + [(cue, -1) for cue in used if cue in rows.divisors]
    special = [base for term in boundary.terms for base in powers_of(term) if base not in rows.numbers]
    products: list[Product] = [((term, 1),) for term in boundary.terms[1:]]
    for degree in range(1, _DEGREE + 1):
        products += combinations_with_replacement(plain, degree)
    for left, right in combinations(sorted(used, key=lambda cue: -rows.moments[cue][0]), 2):
        difference = minus(left, right)
        special += [difference, plus(left, right), abs_(difference)]
        products.append(((difference, 1), (difference, 1)))
    for base in special:
        products += [((base, 1),), *(((base, 1), each) for each in plain)]
    terms: dict[Cue, Product] = {}
    for product in products:
        terms.setdefault(_term(product), product)
    terms.pop(ONE, None)
    return terms


@lru_cache(1 << 12)
def _term(product: Product) -> Cue:
    return times(_term(product[:-1]), *product[-1]) if product else ONE
