"""Rao's score test: what adding or exchanging one term would explain, without a fit.

One step of a fit is a least squares regression, so the test needs only that regression's columns and targets.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_RANK = 1e-6  # of a direction among columns of length 1, from which it counts


def least_new(values: np.ndarray) -> float:
    """The share of a column's squares that others must leave, for it to count as new at its precision."""
    return 1e-4 if values.dtype == np.float32 else 1e-8


class Rivals(NamedTuple):
    """Some other terms, as far as the test needs them."""

    coordinates: np.ndarray  # (terms, axes), in the space of the model's own columns
    products: np.ndarray  # with the targets
    squares: np.ndarray
    least_new: float


class ScoreTest:
    """A regression of some targets on a model's own columns, of (columns, rows). Both carry their weights."""

    def __init__(self, own: np.ndarray, targets: np.ndarray) -> None:
        self._targets = targets
        unit = own / (np.linalg.norm(own, axis=1, keepdims=True) + 1e-300)
        self._axes = _axes_of(unit)
        self._own = unit @ self._axes.T
        self._projected = self._axes @ targets

    def explained(self, kept: Sequence[int] | None = None) -> float:
        """The sum of squares that all the own columns explain, or those at some places."""
        return float(np.square(self._within(kept) @ self._projected).sum())

    def rivals(self, terms: np.ndarray, times: np.ndarray, squares: np.ndarray | None = None) -> Rivals:
        """Some terms of (terms, rows), each times the rows' weights. Their squares may be at hand."""
        products = terms @ (times * np.vstack([self._targets, self._axes])).T.astype(terms.dtype)
        squares = np.square(terms) if squares is None else squares
        whole = squares @ np.square(times).astype(terms.dtype)
        return Rivals(products[:, 1:], products[:, 0], whole, least_new(terms))

    def added(self, rivals: Rivals, kept: Sequence[int] | None = None) -> tuple[np.ndarray, np.ndarray]:
        """What each rival explains beyond some own columns, and its factor. Both are 0 if it is not new."""
        within = self._within(kept)
        coordinates = rivals.coordinates @ within.T
        products = rivals.products - coordinates @ (within @ self._projected)
        new = rivals.squares - np.square(coordinates).sum(axis=1)
        factors = np.nan_to_num(
            products / np.where(new > rivals.least_new * rivals.squares + 1e-300, new, np.inf)
        )
        return np.nan_to_num(factors * products), factors

    def _within(self, kept: Sequence[int] | None) -> np.ndarray:
        return np.eye(len(self._axes)) if kept is None else _axes_of(self._own[list(kept)])


def nearest(columns: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The factors of some columns, of (columns, rows), with the least squares."""
    norms = np.linalg.norm(columns, axis=1) + 1e-300
    return np.linalg.lstsq(columns.T / norms, targets, rcond=None)[0] / norms


def _axes_of(columns: np.ndarray) -> np.ndarray:
    _, spreads, axes = np.linalg.svd(columns, full_matrices=False)
    return axes[spreads > _RANK]
