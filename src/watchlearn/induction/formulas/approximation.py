"""A least squares approximation of the loss near a boundary, which ranks other terms without a fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from watchlearn.induction.formulas.boundary import Boundary
from watchlearn.induction.formulas.examples import Examples, subsample
from watchlearn.induction.regression.logistic import Rates
from watchlearn.induction.regression.score_test import ScoreTest, nearest
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.arithmetic import ONE

_CONSTANT = 1e-9  # a term is constant if it varies by less than this share of its mean
_SCREENED_ROWS = 350


class Approximation:
    """The weighted regression that one step of Fisher scoring solves, on the rows near a boundary.

    Attributes:
        places: the rows of the regression.
        test: that of the boundary's terms at those rows.
    """

    def __init__(self, wide: Boundary, rows: Examples, rates: Rates) -> None:
        self._wide = wide
        self._rows = rows
        margins = wide.margins(rows)
        slopes, information = wide.likelihood(rows, rates).by_row()
        self.places, counts = subsample(information + slopes**2, _SCREENED_ROWS)
        self._weights = counts * information[self.places] + 1e-12
        self._roots = np.sqrt(self._weights)
        self._margins = margins[self.places] * self._roots
        self.targets = self._margins + counts * slopes[self.places] / self._roots
        self.test = ScoreTest(self.normalised(rows.columns(wide.terms[1:], self.places)), self.targets)
        self._explained = self.test.explained() + 1e-12

    def normalised(self, values: np.ndarray) -> np.ndarray:
        """Weight some terms' values in place, and scale each to mean 0 and length 1. A constant gets 0."""
        means = values @ self._weights / self._weights.sum()
        values -= means[:, None]
        values *= self._roots
        norms = np.sqrt(np.einsum("ij,ij->i", values, values))
        is_usable = (norms > _CONSTANT * np.abs(means)) & np.isfinite(norms)
        values[~is_usable] = 0
        values /= np.where(is_usable, norms, 1)[:, None]
        return values

    def loss(self, explained: np.ndarray) -> np.ndarray:
        """The loss of terms that explain a given sum of squares, minus the loss of the boundary's terms.

        For terms that explain more, this is Rao's score test. Terms that explain less need a wider margin,
        and their loss grows with its width.
        """
        wider = self._explained * (np.sqrt(self._explained / np.maximum(explained, 1e-300)) - 1)
        return np.where(explained > self._explained, (self._explained - explained) / 2, wider)

    def nearest(self, terms: Sequence[Cue], divisor: Cue = ONE) -> Boundary:
        """The boundary on other terms that is nearest to the present one. A fit can start from it.

        Args:
            divisor: a positive term, by which the present margins are divided first.
        """
        divisors = self._rows.column(divisor)[self.places]
        design = self._rows.columns([ONE, *terms], self.places) * self._roots * divisors
        factors = nearest(design, self._margins) * np.median(divisors)
        return replace(self._wide, terms=(ONE, *terms), factors=factors)
