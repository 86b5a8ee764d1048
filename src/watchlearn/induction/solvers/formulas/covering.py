"""Sequential covering of a contrast: cut off one pure region, and look for the next among the other steps."""

from collections.abc import Sequence

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.contrast import Contrast
from watchlearn.induction.sample import Sample
from watchlearn.induction.solvers.formulas.boundary import Boundary
from watchlearn.induction.solvers.formulas.rows import Rows
from watchlearn.induction.solvers.formulas.seeds import best_seed
from watchlearn.induction.solvers.formulas.stepwise import improved
from watchlearn.induction.solvers.formulas.terms import is_formula, variables_of
from watchlearn.induction.solvers.formulas.writing import written
from watchlearn.programs.cue import Cue

_MOST_REGIONS = 5
_LEAST_ROWS = 8  # of each answer
_LEAST_GAIN = 5.0  # nats, of a seed
_BLURRED_SHARE = 0.3  # of a region's rows; with more near its boundary, no rule of these values drew it


def solve_formulas(
    sample: Sample, contrast: Contrast, values: Sequence[Cue], budget: Budget | None = None
) -> list[Cue]:
    """Formulas of some values, each with a threshold that cuts off steps of one answer; the best first.

    Args:
        contrast: its `tested` value, if any, is a place to start, and may come back simpler or more exact.
        values: features and cues of any kind. A formula among them stands for its variables.
        budget: is charged for the work, but does not stop it.
    """
    given = [*values, *([contrast.tested] if contrast.tested else [])]
    variables = tuple(dict.fromkeys(each for cue in given for each in variables_of(cue)))
    spend = budget.spend if budget else lambda work: None
    rows = Rows(sample, contrast.steps, contrast.wanted.astype(bool), variables, spend)
    if len(variables) < 2:
        return []
    with np.errstate(all="ignore"):
        regions = _regions(rows, contrast.tested)
        formulas = [_formula(regions, place, rows) for place in range(len(regions))]
    return [cue for cue in dict.fromkeys(formulas) if cue and not _is_plain(cue)]


def _regions(rows: Rows, tested: Cue | None) -> list[Boundary]:
    """A decision list: each region has the rows that no earlier one has."""
    regions: list[Boundary] = []
    while len(regions) < _MOST_REGIONS and _is_open(rows):
        gain, boundary = best_seed(rows, tested)
        if gain < _LEAST_GAIN:
            break
        if not boundary.terms[-1].is_event:
            boundary = improved(boundary, rows)
        regions.append(boundary)
        is_inside = boundary.margins(rows) > 0
        if boundary.n_near(rows) >= _BLURRED_SHARE * is_inside.sum():
            break
        rows = rows.where(~is_inside)
    return regions


def _formula(regions: list[Boundary], place: int, rows: Rows) -> Cue | None:
    """The formula of one region, fitted again on the rows whose answer it alone decides."""
    boundary = regions[place]
    if len(boundary.terms) == 2 and _is_plain(boundary.terms[1]):
        return None
    is_reached = np.ones(len(rows), bool)
    for earlier in regions[:place]:
        is_reached &= earlier.margins(rows) <= 0
    otherwise = np.full(len(rows), not regions[-1].answer)
    for later in reversed(regions[place + 1 :]):
        otherwise[later.margins(rows) > 0] = later.answer
    own = rows.where(is_reached & (otherwise != boundary.answer))
    if boundary is not regions[-1] and _is_open(own):
        regions[place] = improved(boundary, own)
        return written(regions[place], own)
    return written(boundary, rows.where(is_reached))


def _is_open(rows: Rows) -> bool:
    """Whether there are enough rows of each answer for a formula, and numbers to make one of."""
    n_wanted = rows.wanted.sum()
    return min(n_wanted, len(rows) - n_wanted) >= _LEAST_ROWS and bool(rows.numbers)


def _is_plain(cue: Cue) -> bool:
    return not is_formula(cue) or len(list(cue.parts())) <= 2
