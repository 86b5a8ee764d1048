"""Laws with a part that is held within limits, is bent, or is the least or the greatest of two."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from watchlearn.induction.laws.growing import Site
from watchlearn.induction.laws.problem import Law
from watchlearn.induction.laws.terms import Vocabulary
from watchlearn.induction.laws.tidying import is_number, is_sum
from watchlearn.programs.cue import Cue
from watchlearn.programs.editing import part_at, put_at
from watchlearn.programs.operators.arithmetic import (
    ONE,
    clip,
    max_,
    min_,
    number,
    plus,
    power,
    product,
    ratio,
)

_MOST_SITES = 6
_CUT = 0.08  # the share of the rows that a new limit starts by cutting off
_LEAST_ROWS = 10


def limited(law: Law, sites: list[Site], vocabulary: Vocabulary) -> Iterator[Cue]:
    cue = law.cue
    yield within_limits(cue, vocabulary)
    wholes = [
        each
        for each in sites
        if not is_number(each.part)
        and (each.part.inputs or not each.path or is_sum(part_at(cue, each.path[:-1])))
    ]
    for site in wholes[:_MOST_SITES]:
        if site.slopes.any():
            low, high = np.quantile(site.values[site.slopes != 0], [_CUT, 1 - _CUT]).tolist()
            yield put_at(cue, site.path, clip(site.part, low=low))
            yield put_at(cue, site.path, clip(site.part, high=high))
            yield from (put_at(cue, site.path, each) for each in _bent(site))
    yield from _lesser_or_greater(law, vocabulary)


def within_limits(cue: Cue, vocabulary: Vocabulary) -> Cue:
    """A formula that is held within the limits at which the number often stands."""
    return clip(cue, vocabulary.low, vocabulary.high)


def _bent(site: Site) -> Iterator[Cue]:
    """Curves that have about a part's values, and about its slope."""
    part = site.part
    size = float(np.abs(site.values).max()) + 1e-9
    yield ratio(part, plus(ONE, product(number(1e-3 / size), part)))
    if is_sum(part) and site.path and site.values.min() > 0:
        middle = float(np.median(site.values))
        yield power(part, number(1.001))
        for exponent in (0.5, 2.0):
            base = plus(product(number(1 / exponent / middle), part), number(1 - 1 / exponent))
            yield product(number(middle), power(base, number(exponent)))


def _lesser_or_greater(law: Law, vocabulary: Vocabulary) -> Iterator[Cue]:
    """Where a law is clearly too high, another may be the lesser one, and the other way round."""
    problem = vocabulary.problem
    residuals = problem.residuals(law)
    for join, sign in ((min_, 1), (max_, -1)):
        is_used = sign * residuals > max(np.abs(residuals).mean(), 2 * problem.deviations.rounding)
        for most in (1, 3) if np.count_nonzero(is_used) >= _LEAST_ROWS else ():
            yield join(law.cue, vocabulary.terms.fit(problem.wanted, is_used, most))
