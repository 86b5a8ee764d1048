"""Robust regression on a few of many terms."""

from __future__ import annotations

import numpy as np

_REWEIGHTINGS = 6
_COLLINEAR = 1e-9  # the share of a term's squares that is left beside the others, for it to count as new


def weights_of(residuals: np.ndarray, scale: float) -> np.ndarray:
    """The weights at which least squares lowers the roots of the errors that exceed a scale."""
    return (np.square(residuals / scale) + 1) ** -0.75


class ScoreTest:
    """What one more term would save of some weighted residuals, while other columns are fitted again.

    Args:
        columns: (rows, columns).
    """

    def __init__(self, residuals: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> None:
        self._roots = np.sqrt(weights)
        weighted = columns * self._roots[:, None]
        axes, spreads, _ = np.linalg.svd(weighted / (np.linalg.norm(weighted, axis=0) + 1e-300), False)
        self._axes = axes[:, spreads > 1e-6]
        left = residuals * self._roots
        self._left = left - self._axes @ (left @ self._axes)

    def of(
        self, terms: np.ndarray, squares: np.ndarray, times: np.ndarray | float = 1.0
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each term times some values, the fall in the error's logarithm, and the term's best factor.

        Args:
            terms, squares: the terms and their squares, as (terms, rows).
        """
        own = self._roots * times
        products = terms @ (own[:, None] * np.column_stack([self._left, self._axes]))
        whole = squares @ own**2
        new = whole - np.square(products[:, 1:]).sum(axis=1)
        factors = products[:, 0] / np.where(new > _COLLINEAR * whole + 1e-300, new, np.inf)
        saved = np.nan_to_num(factors * products[:, 0] / (self._left @ self._left + 1e-300))
        return -np.log1p(-np.clip(saved, 0, 1 - 1e-9)) / 2, factors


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
        gains, _ = ScoreTest(left, columns, weights_of(left, np.abs(left).mean() + rounding)).of(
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
