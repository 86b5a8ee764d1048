"""A fitted kernel regression as plain arrays, and its value at a step."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from watchlearn._base.compiled import kernel


class KernelTable(NamedTuple):
    """Scores as a weighted sum of Matérn 3/2 similarities to some cases, the centres.

    For the values x of a step's inputs:

        u = clip(x, lowest, highest) - mean, with 0 for a missing value
        r[j] = |u @ transform - centres[:, j]|
        scores = offset + coefficients @ ((1 + r) * exp(-r))
    """

    lowest: np.ndarray  # (inputs,), as are the next two
    highest: np.ndarray
    mean: np.ndarray
    transform: np.ndarray  # (inputs, dimensions): the scales, the metric and the width in one
    centres: np.ndarray  # (dimensions, centres)
    coefficients: np.ndarray  # (scores, centres)
    offset: np.ndarray  # (scores,)

    @classmethod
    def restored(cls, saved: Mapping[str, np.ndarray], n_inputs: int, n_scores: int) -> KernelTable:
        """A table from a file. ValueError says that it does not fit."""
        table = cls(*(np.array(saved[name], np.float64, order="C") for name in cls._fields))
        dimensions, n_centres = table.centres.shape
        shapes = [
            *[(n_inputs,)] * 3,
            (n_inputs, dimensions),
            (dimensions, n_centres),
            (n_scores, n_centres),
            (n_scores,),
        ]
        if [each.shape for each in table] != shapes or not all(np.isfinite(each).all() for each in table):
            raise ValueError("its kernel does not fit its inputs and actions")
        return table

    def scores(self, values: np.ndarray) -> np.ndarray:
        """The scores at one step. Values past the table's own inputs are ignored."""
        return _scores(values, *self)

    def all_scores(self, values: np.ndarray) -> np.ndarray:
        """(steps, scores), from values of (inputs, steps)."""
        return np.array([_scores(each, *self) for each in np.ascontiguousarray(values.T)])

    def distances(self, values: np.ndarray) -> np.ndarray:
        """The distance from one step to each centre."""
        return _distances(values, self.lowest, self.highest, self.mean, self.transform, self.centres)


@kernel
def _distances(
    values: np.ndarray,
    lowest: np.ndarray,
    highest: np.ndarray,
    mean: np.ndarray,
    transform: np.ndarray,
    centres: np.ndarray,
) -> np.ndarray:
    point = np.zeros(len(centres))
    for place in range(len(mean)):
        if values[place] == values[place]:
            centred = min(max(values[place], lowest[place]), highest[place]) - mean[place]
            for dimension in range(len(point)):
                point[dimension] += centred * transform[place, dimension]
    distances = np.zeros(centres.shape[1])
    for dimension in range(len(point)):
        coordinate = point[dimension]
        for centre in range(len(distances)):
            distances[centre] += (centres[dimension, centre] - coordinate) ** 2
    for centre in range(len(distances)):
        distances[centre] = math.sqrt(distances[centre])
    return distances


@kernel
def _scores(
    values: np.ndarray,
    lowest: np.ndarray,
    highest: np.ndarray,
    mean: np.ndarray,
    transform: np.ndarray,
    centres: np.ndarray,
    coefficients: np.ndarray,
    offset: np.ndarray,
) -> np.ndarray:
    # Steps are summed one at a time in a fixed order, so that an answer is the same in any batch.
    distances = _distances(values, lowest, highest, mean, transform, centres)
    scores = offset.copy()
    for centre in range(len(distances)):
        similarity = (1 + distances[centre]) * math.exp(-distances[centre])
        for place in range(len(scores)):
            scores[place] += coefficients[place, centre] * similarity
    return scores
