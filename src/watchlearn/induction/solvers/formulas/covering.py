"""Sequential covering of a contrast: cut off one pure region, and look for the next among the other steps."""

from collections.abc import Sequence

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.contrast import Contrast
from watchlearn.induction.sample import Sample
from watchlearn.induction.solvers.formulas.boundary import SYMMETRIC, Boundary
from watchlearn.induction.solvers.formulas.rows import Rows
from watchlearn.induction.solvers.formulas.seeds import best_seed
from watchlearn.induction.solvers.formulas.stepwise import flattened, improved
from watchlearn.induction.solvers.formulas.terms import is_formula, variables_of
from watchlearn.induction.solvers.formulas.writing import written
from watchlearn.programs.cue import Cue

_MOST_REGIONS = 5
_LEAST_ROWS = 8  # of each answer
_LEAST_GAIN = 5.0  # nats, of a seed
_MOST_VAGUENESS = 0.3  # of a formula that is worth writing down

Region = list[Boundary]  # the best boundary of a region, and its runners-up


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
    with np.errstate(all="ignore"):
        regions = _regions(rows, contrast.tested)
        formulas = [_formula(regions, place, rows) for place in range(len(regions))]
    return [cue for cue in dict.fromkeys(formulas) if cue and not _is_plain(cue)]


def _regions(rows: Rows, tested: Cue | None) -> list[Region]:
    """A decision list: each region has the rows that no earlier one has. Only the last may be blurred."""
    regions: list[Region] = []
    while len(regions) < _MOST_REGIONS and _is_open(rows):
        gain, seed = best_seed(rows, tested)
        if gain < _LEAST_GAIN:
            break
        region = [seed] if seed.terms[-1].is_event else _grown(seed, rows)
        is_crisp = seed.terms[-1].is_event or region[0].is_crisp(rows)
        if is_crisp or region[0].vagueness(rows) < _MOST_VAGUENESS:
            regions.append(region)
        if not is_crisp:
            break
        rows = rows.where(region[0].margins(rows) <= 0)
    return regions


def _grown(seed: Boundary, rows: Rows) -> Region:
    """The pure region that a seed grows into; or else one boundary for all rows, if that is crisp."""
    pure = improved(seed, rows)
    if pure[0].is_crisp(rows):
        return pure
    whole = improved(flattened(seed, rows), rows, SYMMETRIC)
    if whole[0].is_crisp(rows):
        return whole
    return min(pure, whole, key=lambda region: region[0].price(rows, SYMMETRIC))


def _formula(regions: list[Region], place: int, rows: Rows) -> Cue | None:
    """The formula of one region, fitted again on the rows whose answer it alone decides."""
    boundary = regions[place][0]
    if len(boundary.terms) == 2 and _is_plain(boundary.terms[1]):
        return None
    is_reached = np.ones(len(rows), bool)
    for earlier, *_ in regions[:place]:
        is_reached &= earlier.margins(rows) <= 0
    otherwise = np.full(len(rows), not regions[-1][0].answer)
    for later, *_ in reversed(regions[place + 1 :]):
        otherwise[later.margins(rows) > 0] = later.answer
    own = rows.where(is_reached & (otherwise != boundary.answer))
    if place == len(regions) - 1 or not _is_open(own):
        return written(regions[place], rows.where(is_reached))
    regions[place] = improved(boundary, own)
    return written(regions[place], own)


def _is_open(rows: Rows) -> bool:
    """Whether there are enough rows of each answer for a formula, and values to make one of."""
    n_wanted = rows.wanted.sum()
    has_rows = min(n_wanted, len(rows) - n_wanted) >= _LEAST_ROWS
    return has_rows and len(rows.values) > 1 and bool(rows.numbers)


def _is_plain(cue: Cue) -> bool:
    """Whether a threshold on a cue says no more than one on a variable, or two."""
    return not is_formula(cue) or len(list(variables_of(cue))) < 2
