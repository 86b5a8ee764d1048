"""Kernel ridge regression with the Matérn 3/2 kernel, on points of (cases, dimensions)."""

from __future__ import annotations

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

_BLOCK = 1_000  # the similarities to the centres are computed for this many cases at a time
_JITTERS = (1e-14, 1e-11, 1e-8, 1e-5)  # shares of the diagonal, added until a system can be solved
_GRADIENT_CASES = 500
_GRADIENT_SCORES = 8


def distances(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Euclidean distances, as (points, centres)."""
    squares = points @ (-2 * centres.T)
    squares += (points**2).sum(axis=1)[:, None]
    squares += (centres**2).sum(axis=1)
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def matern(distances: np.ndarray) -> np.ndarray:
    """The similarity at some distances. It is 1 at a distance of 0, and about 0.5 at 1.7."""
    similarities = np.negative(distances)
    np.exp(similarities, out=similarities)
    similarities *= 1 + distances
    return similarities


def evenly(rows: np.ndarray, most: int) -> np.ndarray:
    """At most `most` of the rows, evenly spread, with jitter so that they match no period in a log."""
    if len(rows) <= most:
        return rows
    edges = np.linspace(0, len(rows), most + 1).astype(int)
    return rows[np.random.default_rng(0).integers(edges[:-1], edges[1:])]


def solved(gram: np.ndarray, targets: np.ndarray, ridges: np.ndarray) -> np.ndarray:
    """The coefficients if every case is a centre. `ridges` is the ridge divided by each case's weight."""
    for jitter in _JITTERS:
        system = gram.copy()
        system.flat[:: len(gram) + 1] += ridges + jitter * gram.diagonal()
        try:
            factor = cho_factor(system.T, lower=True, overwrite_a=True, check_finite=False)
        except LinAlgError:
            continue
        return cho_solve(factor, targets, check_finite=False)
    raise LinAlgError("the similarities are not those of any points")


def coefficients(
    points: np.ndarray, centres: np.ndarray, targets: np.ndarray, weights: np.ndarray, ridge: float
) -> np.ndarray:
    """The coefficients, as (centres, scores). With fewer centres than points, it uses Nyström's method."""
    among_centres = matern(distances(centres, centres))
    if len(centres) == len(points):
        return solved(among_centres, targets, ridge / weights)
    normal = ridge * among_centres
    moments = np.zeros((len(centres), targets.shape[1]))
    for first in range(0, len(points), _BLOCK):
        block = slice(first, first + _BLOCK)
        roots = np.sqrt(weights[block])[:, None]
        similarities = matern(distances(points[block], centres))
        similarities *= roots
        normal += similarities.T @ similarities
        moments += similarities.T @ (roots * targets[block])
    return solved(normal, moments, np.zeros(len(centres)))


def gradient_products(centres: np.ndarray, coefficients: np.ndarray) -> np.ndarray:
    """The mean outer product of a fit's gradient with itself, summed over its scores.

    It says along which directions the fit changes (Radhakrishnan et al., Science 383, 2024).
    """
    if coefficients.shape[1] > _GRADIENT_SCORES:
        mixture = np.random.default_rng(0).normal(size=(coefficients.shape[1], _GRADIENT_SCORES))
        coefficients = coefficients @ mixture
    points = centres[evenly(np.arange(len(centres)), _GRADIENT_CASES)]
    slopes = np.exp(-distances(points, centres))
    products = np.zeros((centres.shape[1], centres.shape[1]))
    for own in coefficients.T:
        gradients = slopes @ (own[:, None] * centres) - (slopes @ own)[:, None] * points
        products += gradients.T @ gradients
    return products / len(points)
