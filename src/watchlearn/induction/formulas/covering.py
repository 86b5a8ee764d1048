"""Sequential covering of a contrast: cut off a region with one answer, then search the remaining rows."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.contrast import Contrast
from watchlearn.induction.formulas.boundary import SYMMETRIC, Boundary
from watchlearn.induction.formulas.examples import Examples
from watchlearn.induction.formulas.seeds import best_seed
from watchlearn.induction.formulas.stepwise import improved, with_zero_factors
from watchlearn.induction.formulas.terms import is_formula, variables_of
from watchlearn.induction.formulas.writing import written
from watchlearn.induction.sample import Sample
from watchlearn.programs.cue import Cue

_MOST_REGIONS = 7
_LEAST_ROWS = 8  # the fewest rows that each answer needs
_LEAST_GAIN = 5.0  # nats that a seed must gain
_MOST_NEAR_SHARE = 0.3  # a boundary with a greater `near_share` gives no formula, unless it separates
# A cut narrows the search for a rare answer if all three of these shares are exceeded.
_COMMON_SHARE = 0.75  # of all rows have the common answer
_LARGE_SHARE = 0.25  # of all rows are inside the cut
_PURE_SHARE = 0.965  # of the rows inside have the common answer

Region = list[Boundary]  # the best boundary of a region, and its runners-up


def solve_formulas(
    sample: Sample, contrast: Contrast, values: Sequence[Cue], budget: Budget | None = None
) -> list[Cue]:
    """Formulas on which a threshold cuts off steps that have one answer, the best first.

    Args:
        contrast: the steps to separate. The search may start from its `tested` value, and improve that.
        values: the features and cues that formulas may read. A formula among them offers its variables, and
            is preferred to other forms of the same sum.
        budget: is charged for the work. The search goes on even if the budget is spent.
    """
    given = [*values, *([contrast.tested] if contrast.tested else [])]
    variables = tuple(dict.fromkeys(each for cue in given for each in variables_of(cue)))
    spend = budget.spend if budget else lambda work: None
    rows = Examples(sample, contrast.steps, contrast.wanted.astype(bool), variables, spend)
    formulas: list[Cue | None] = []
    # Linearly dependent terms make a fit fail, and then no formula is proposed.
    with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
        regions = _regions(rows, contrast.tested)
        formulas = [_formula(regions, place, rows, values) for place in range(len(regions))]
    return [cue for cue in dict.fromkeys(formulas) if cue and not _is_plain(cue)]


def _regions(rows: Examples, tested: Cue | None) -> list[Region]:
    """The regions in the order of a decision list: each is fitted on the rows outside the earlier ones."""
    regions: list[Region] = []
    while len(regions) < _MOST_REGIONS and _can_fit(rows):
        gain, seed = best_seed(rows, tested)
        if gain < _LEAST_GAIN:
            break
        is_settled = seed.terms[-1].is_event or _narrows(seed, rows)
        region = [seed] if is_settled else improved(seed, rows)
        if not (is_settled or region[0].separates(rows)):
            whole = improved(with_zero_factors(seed), rows, SYMMETRIC)
            if not whole[0].separates(rows):
                best = min(region, whole, key=lambda each: each[0].price(rows, SYMMETRIC))
                return [*regions, best] if best[0].near_share(rows) < _MOST_NEAR_SHARE else regions
            region = whole
        regions.append(region)
        rows = rows.where(region[0].margins(rows) <= 0)
    return regions


def _narrows(boundary: Boundary, rows: Examples) -> bool:
    """Whether a cut removes many rows of the common answer, which makes the rare one easier to find."""
    agrees = boundary.agrees(rows)
    is_inside = boundary.margins(rows) > 0
    is_large = agrees.mean() > _COMMON_SHARE and is_inside.mean() > _LARGE_SHARE
    return is_large and agrees[is_inside].mean() > _PURE_SHARE


def _formula(regions: list[Region], place: int, rows: Examples, known: Sequence[Cue]) -> Cue | None:
    """The formula of one region, fitted again on the rows whose answer it alone decides."""
    boundary = regions[place][0]
    if boundary.terms[-1].is_event and len(boundary.terms) == 2:
        return None
    is_reached = np.ones(len(rows), bool)
    for earlier, *_ in regions[:place]:
        is_reached &= earlier.margins(rows) <= 0
    otherwise = np.full(len(rows), not regions[-1][0].answer)
    for later, *_ in reversed(regions[place + 1 :]):
        otherwise[later.margins(rows) > 0] = later.answer
    own = rows.where(is_reached & (otherwise != boundary.answer))
    if not _can_fit(own):
        return None
    if place < len(regions) - 1 or not boundary.separates(own):
        regions[place] = improved(boundary, own)
    boundary = regions[place][0]
    is_plain = len(boundary.terms) == 2 and _is_plain(boundary.terms[1])
    if is_plain or not (boundary.separates(own) or boundary.near_share(own) < _MOST_NEAR_SHARE):
        return None
    return written(regions[place], own, known)


def _can_fit(rows: Examples) -> bool:
    """Whether there are enough rows of each answer for a formula, and values to make one of."""
    n_wanted = rows.wanted.sum()
    has_rows = min(n_wanted, len(rows) - n_wanted) >= _LEAST_ROWS
    return has_rows and len(rows.values) > 1 and bool(rows.numbers)


def _is_plain(cue: Cue) -> bool:
    """Whether a cue is no formula, or reads only one variable. The search for rules finds those itself."""
    return not is_formula(cue) or len(list(variables_of(cue))) < 2
