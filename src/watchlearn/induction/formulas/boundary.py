"""The boundary of a region with one answer. A row's margin is its weighted sum, which is positive inside."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from watchlearn.induction.formulas.examples import Examples
from watchlearn.induction.regression.logistic import Logistic, Rates
from watchlearn.induction.regression.scoring import estimates
from watchlearn.programs.cue import Cue

_LEAST_SLIPS = 0.002  # the share of wrong answers that a region is always allowed
_MOST_SLIPS = 0.03  # the greatest share that it is allowed
_SCORING_STEPS = 24
_TOLERANCE = 0.1  # nats; a fit stops after a step that gains less
_NEAR = 2.0  # a row is near the boundary if its margin is smaller than this
_EDGE_ROWS = 40  # the edge of a region is this many nearest rows on each side of its boundary
_LEAST_JUMP = 0.5  # a boundary separates if the answer's share differs by this much across the edge
_PURE_EDGE = 0.9  # if the answer's share just inside is above this, a significant difference is enough
_LEAST_JUMP_Z = 3.3  # the z-score of a significant difference
_STEP_WORK = 100  # the work of one step of a fit


def expected_rates(outside_share: float, inside_share: float = 1 - _MOST_SLIPS) -> Rates:
    """The rates to fit with, given the observed shares of a region's answer outside and inside.

    The rate outside is overstated on purpose. A pure region then scores better than a larger, mixed one,
    such as a slanted cut through two regions.
    """
    inside = float(np.clip(inside_share, 1 - _MOST_SLIPS, 1 - _LEAST_SLIPS))
    return Rates(float(np.clip(np.sqrt(outside_share), _LEAST_SLIPS, 0.9)), inside)


SYMMETRIC = Rates(0.015, 0.985)  # for a boundary that separates all rows except slips


@dataclass(frozen=True, eq=False)
class Boundary:
    """A region with one answer: where a weighted sum of terms is above 0. The first term is `ONE`."""

    answer: bool
    terms: tuple[Cue, ...]
    factors: np.ndarray

    def margins(self, rows: Examples) -> np.ndarray:
        return self.factors @ rows.columns(self.terms)

    def agrees(self, rows: Examples) -> np.ndarray:
        return rows.wanted == self.answer

    def rates(self, rows: Examples) -> Rates:
        is_inside = self.margins(rows) > 0
        agrees = self.agrees(rows)
        return expected_rates(_share(agrees[~is_inside]), _share(agrees[is_inside]))

    def likelihood(self, rows: Examples, rates: Rates) -> Logistic:
        return Logistic(self.margins(rows), self.agrees(rows), rates)

    def price(self, rows: Examples, rates: Rates) -> float:
        """The log loss plus the description length of the terms. The search minimises this."""
        return self.likelihood(rows, rates).loss + sum(map(rows.cost, self.terms[1:]))

    def near_share(self, rows: Examples) -> float:
        """The number of rows near the boundary, divided by the number of rows on its smaller side."""
        margins = self.margins(rows)
        smaller = min((margins > 0).sum(), (margins <= 0).sum())
        return float((np.abs(margins) < _NEAR).sum() / smaller) if smaller else np.inf

    def edge_error(self, rows: Examples) -> float:
        """The error rate on the rows nearest the boundary. It is about 0.5 for an arbitrary boundary."""
        inside, outside = self._edge_shares(rows)
        return (1 - inside + outside) / 2

    def separates(self, rows: Examples) -> bool:
        """Whether the answer changes abruptly at the boundary, as it does at an expert's threshold."""
        inside, outside = self._edge_shares(rows)
        mean = (inside + outside) / 2
        error = np.sqrt(2 * mean * (1 - mean) / _EDGE_ROWS)
        return inside - outside > (_LEAST_JUMP_Z * error if inside > _PURE_EDGE else _LEAST_JUMP)

    def _edge_shares(self, rows: Examples) -> tuple[float, float]:
        """The share of the region's answer among the nearest rows inside, and among those outside."""
        margins = self.margins(rows)
        agrees = self.agrees(rows)
        is_inside = margins > 0
        if is_inside.all() or not is_inside.any():
            return 0.5, 0.5
        inside = _nearest(margins[is_inside], agrees[is_inside])
        outside = _nearest(-margins[~is_inside], agrees[~is_inside])
        return _share(inside), _share(outside)

    def widened(self, rows: Examples, n_near: int) -> Boundary:
        """The same region with a wider margin: its factors shrink until `n_near` rows are near it."""
        place = min(n_near, len(rows) // 3)
        reach = np.partition(np.abs(self.margins(rows)), place)[place]
        return replace(self, factors=self.factors * _NEAR / max(reach, _NEAR))

    def fitted(self, rows: Examples, rates: Rates, places: np.ndarray, weights: np.ndarray) -> Boundary:
        """The boundary after Fisher scoring on a weighted subsample."""
        design, restore = standardised(rows.columns(self.terms, places))
        agrees = self.agrees(rows)[places]
        start = np.linalg.solve(restore, self.factors)
        steps = estimates(
            lambda each: Logistic(each @ design, agrees, rates, design, weights), start, _TOLERANCE
        )
        *earlier, best = islice(steps, _SCORING_STEPS)
        rows.spend(_STEP_WORK * max(len(earlier), 1))
        return replace(self, factors=restore @ best.factors)


def standardised(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The columns standardised, except the constant first one, and the matrix that maps factors back."""
    means = columns.mean(axis=1)
    scales = columns.std(axis=1)
    means[0] = 0
    scales[scales <= 1e-12 * np.abs(means)] = 1
    restore = np.diag(1 / scales)
    restore[0] -= means / scales
    return (columns - means[:, None]) / scales[:, None], restore


def _nearest(distances: np.ndarray, flags: np.ndarray) -> np.ndarray:
    if len(distances) <= _EDGE_ROWS:
        return flags
    return flags[distances <= np.partition(distances, _EDGE_ROWS)[_EDGE_ROWS]]


def _share(flags: np.ndarray) -> float:
    return float(flags.sum() / max(len(flags), 1))
