"""The boundary of a pure region: a logistic fit whose probabilities level off short of 0 and 1.

So a slip costs a bounded loss, and a step outside that another rule explains costs little.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from watchlearn.induction.formulas.examples import Examples
from watchlearn.programs.cue import Cue

_LEAST_SLIPS = 0.002  # the share of wrong answers that a region is always allowed
_MOST_SLIPS = 0.03  # and the most
_RIDGE = 1e-9  # on standardised columns; it keeps the factors finite where the answers are separable
_SCORING_STEPS = 24
_HALVINGS = 4  # of a step that does not lower the loss
_TOLERANCE = 0.1  # nats; a step that gains less is the last
_NEAR = 2.0  # log odds, within which a row is near the boundary
_EDGE_ROWS = 40  # on each side, by which the blur of a boundary is measured
_LEAST_JUMP = 0.5  # in the share of the region's answer between those rows, for a boundary to be crisp
_PURE_EDGE = 0.9  # with a greater share inside, any jump will do that is significant
_LEAST_JUMP_Z = 3.3
_STEP_WORK = 100  # of one step of a fit


class Rates(NamedTuple):
    """How often a region's answer is given far outside it, and far inside it."""

    outside: float
    inside: float

    @classmethod
    def expected(cls, outside_share: float, inside_share: float = 1 - _MOST_SLIPS) -> Rates:
        """The rates for some observed shares.

        The rate outside is overstated. That makes a pure region worth more than a larger one that is not,
        such as a slanted cut through two regions.
        """
        inside = float(np.clip(inside_share, 1 - _MOST_SLIPS, 1 - _LEAST_SLIPS))
        return cls(float(np.clip(np.sqrt(outside_share), _LEAST_SLIPS, 0.9)), inside)

    def gains(self, agrees: np.ndarray) -> np.ndarray:
        """The nats that each row saves by being inside, by whether it has the region's answer."""
        return np.log(np.where(agrees, self.inside / self.outside, (1 - self.inside) / (1 - self.outside)))

    def loss(self, margins: np.ndarray, agrees: np.ndarray, weights: np.ndarray | float = 1.0) -> float:
        chances = self.outside + (self.inside - self.outside) * _sigmoid(margins)
        return -float((weights * np.log(np.where(agrees, chances, 1 - chances))).sum())

    def least_loss(self, agrees: np.ndarray) -> float:
        """The loss of a boundary with every row on its right side."""
        return float(-agrees.sum() * np.log(self.inside) - (~agrees).sum() * np.log(1 - self.outside))

    def derivatives(self, margins: np.ndarray, agrees: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each row's slope of the log likelihood in its margin, and its Fisher information."""
        inside = _sigmoid(margins)
        chances = self.outside + (self.inside - self.outside) * inside
        slopes = (self.inside - self.outside) * inside * (1 - inside)
        scaled = slopes / (chances * (1 - chances))
        return scaled * (agrees - chances), scaled * slopes


SYMMETRIC = Rates(0.015, 0.985)  # for one boundary that parts all rows, but for slips


@dataclass(frozen=True, eq=False)
class Boundary:
    """A region in which one answer holds: where a weighted sum of terms is above 0. The first is `ONE`."""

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
        return Rates.expected(_share(agrees[~is_inside]), _share(agrees[is_inside]))

    def price(self, rows: Examples, rates: Rates) -> float:
        """Its loss and its description length."""
        return rates.loss(self.margins(rows), self.agrees(rows)) + sum(map(rows.cost, self.terms[1:]))

    def vagueness(self, rows: Examples) -> float:
        """The rows whose side is in doubt, as a share of those on the smaller side."""
        margins = self.margins(rows)
        smaller = min((margins > 0).sum(), (margins <= 0).sum())
        return float((np.abs(margins) < _NEAR).sum() / smaller) if smaller else np.inf

    def blur(self, rows: Examples) -> float:
        """The share of errors among the nearest rows of both sides: a half, unless the answer jumps there."""
        inside, outside = self._edge_shares(rows)
        return (1 - inside + outside) / 2

    def is_crisp(self, rows: Examples) -> bool:
        """Whether the answer jumps at the boundary, as it does at one of the expert's own."""
        inside, outside = self._edge_shares(rows)
        mean = (inside + outside) / 2
        error = np.sqrt(2 * mean * (1 - mean) / _EDGE_ROWS)
        return inside - outside > (_LEAST_JUMP_Z * error if inside > _PURE_EDGE else _LEAST_JUMP)

    def _edge_shares(self, rows: Examples) -> tuple[float, float]:
        """How many of the nearest rows have the region's answer: inside, and outside."""
        margins = self.margins(rows)
        agrees = self.agrees(rows)
        is_inside = margins > 0
        if is_inside.all() or not is_inside.any():
            return 0.5, 0.5
        inside = _nearest(margins[is_inside], agrees[is_inside])
        outside = _nearest(-margins[~is_inside], agrees[~is_inside])
        return _share(inside), _share(outside)

    def softened(self, rows: Examples, n_near: int) -> Boundary:
        """The same region, with factors so small that at least some number of rows are near its boundary."""
        place = min(n_near, len(rows) // 3)
        reach = np.partition(np.abs(self.margins(rows)), place)[place]
        return replace(self, factors=self.factors * _NEAR / max(reach, _NEAR))

    def fitted(self, rows: Examples, rates: Rates, places: np.ndarray, weights: np.ndarray) -> Boundary:
        """The boundary after Fisher scoring on a weighted subsample."""
        design, restore = standardised(rows.columns(self.terms, places))
        agrees = self.agrees(rows)[places]
        ridge = _RIDGE * np.eye(len(design))

        def loss_of(factors: np.ndarray) -> float:
            return rates.loss(factors @ design, agrees, weights) + _RIDGE * factors @ factors / 2

        factors = np.linalg.solve(restore, self.factors)
        loss = loss_of(factors)
        for _ in range(_SCORING_STEPS):
            rows.spend(_STEP_WORK)
            slopes, information = rates.derivatives(factors @ design, agrees)
            gradient = design @ (weights * slopes) - _RIDGE * factors
            step = np.linalg.solve((design * (weights * information)) @ design.T + ridge, gradient)
            for _ in range(_HALVINGS):
                if (gain := loss - loss_of(factors + step)) > 0:
                    factors = factors + step
                    loss -= gain
                    break
                step /= 3
            if not gain > _TOLERANCE:
                break
        return replace(self, factors=restore @ factors)


def standardised(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Columns with mean 0 and variance 1, but for the constant first; and what restores factors of those."""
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


def _sigmoid(margins: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(margins / 2)) / 2


def _share(flags: np.ndarray) -> float:
    return float(flags.sum() / max(len(flags), 1))
