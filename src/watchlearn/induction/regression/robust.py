"""Robust regression on a few of many terms."""

from __future__ import annotations

import numpy as np

from watchlearn.induction.regression.score_test import ScoreTest

_REWEIGHTINGS = 6


def weights_of(residuals: np.ndarray, scale: float) -> np.ndarray:
    """The weights at which least squares lowers the roots of the errors that exceed a scale."""
    return (np.square(residuals / scale) + 1) ** -0.75


class TermTest:
    """What one more term would save of some weighted residuals, while other columns are fitted again.

    Args:
        columns: (rows, columns).
    """

    def __init__(self, residuals: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> None:
        self._roots = np.sqrt(weights)
        targets = residuals * self._roots
        self._test = ScoreTest(columns.T * self._roots, targets)
        self._left = max(targets @ targets - self._test.explained(), 1e-300)

    def of(
        self, terms: np.ndarray, squares: np.ndarray, times: np.ndarray | float = 1.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each term times some values, the fall in the error's logarithm, and the term's best factor.

        Args:
            terms, squares: the terms and their squares, as (terms, rows).
        """
        saved, factors = self._test.added(self._test.rivals(terms, self._roots * times, squares))
        return -np.log1p(-np.clip(saved / self._left, 0, 1 - 1e-9)) / 2, factors


def sparse_fit(
    terms: np.ndarray, prices: np.ndarray, wanted: np.ndarray, rounding: float, most: int
) -> tuple[float, dict[int, float]]:
    """A constant, and factors for the few terms that pay, by their places. The selection is stepwise.

    Args:
        terms: finite values, as (terms, rows).
        prices: by how much each term must lower the logarithm of the error.
        rounding: the error below which nothing is gained.
    """
    squares = np.square(terms)

    def fit(places: list[int]) -> tuple[float, list[int], np.ndarray, np.ndarray]:
        columns = np.column_stack([np.ones(len(wanted)), *terms[places]])
        factors = robust_factors(columns, wanted, rounding)
        loss = 2 * np.log(np.sqrt(np.abs(wanted - columns @ factors) / rounding + 1).mean())
        return loss + prices[places].sum(), places, factors, columns

    best = fit([])
    for _ in range(min(most, len(wanted) // 5) if len(terms) else 0):
        price, places, factors, columns = best
        left = wanted - columns @ factors
        gains, _ = TermTest(left, columns, weights_of(left, np.abs(left).mean() + rounding)).of(
            terms, squares
        )
        best = min(
            (fit([*places, each]) for each in np.argsort(prices - gains)[:3].tolist()), key=lambda f: f[0]
        )
        fewer = [fit([each for each in best[1] if each != place]) for place in places]
        best = min([best, *fewer], key=lambda f: f[0])
        if best[0] >= price:
            best = price, places, factors, columns
            break
    _, places, factors, _ = best
    return float(factors[0]), dict(zip(places, factors[1:].tolist(), strict=True))


def robust_factors(columns: np.ndarray, wanted: np.ndarray, rounding: float) -> np.ndarray:
    """Iteratively reweighted least squares."""
    sizes = np.abs(columns).max(axis=0) + 1e-300
    columns = columns / sizes
    weighted = columns.T
    for _ in range(_REWEIGHTINGS):
        factors = np.linalg.lstsq(weighted @ columns, weighted @ wanted, rcond=1e-13)[0]
        left = wanted - columns @ factors
        weighted = columns.T * weights_of(left, max(float(np.median(np.abs(left))), rounding))
    return factors / sizes
