"""From the shares of a vote to probabilities."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

_POWERS = np.geomspace(0.25, 8, 16)
_FLOORS = np.geomspace(1e-5, 3, 20)
_MOST_VALUES = 100_000  # rows times labels, to fit on


class Calibration(NamedTuple):
    """A probability is in proportion to `(share + floor / labels) ** power`, so the order stays.

    Attributes:
        doubt: is then spread over all labels, for what the held-out rows were too few to show.
    """

    power: float = 1.0
    floor: float = 0.0
    doubt: float = 0.0

    @classmethod
    def fitted(cls, shares: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Calibration:
        """The one with the least log loss on held-out shares of (rows, labels)."""
        doubt = 1 / (len(labels) + 2)
        if not len(labels):
            return cls(doubt=doubt)
        rows = np.arange(0, len(labels), 1 + shares.size // _MOST_VALUES)
        distinct, which = np.unique(shares[rows], axis=0, return_inverse=True)

        def loss(calibration: Calibration) -> float:
            return -float(weights[rows] @ np.log(calibration(distinct)[which.ravel(), labels[rows]]))

        return min((cls(float(p), float(f), doubt) for p in (1.0, *_POWERS) for f in _FLOORS), key=loss)

    def __call__(self, shares: np.ndarray) -> np.ndarray:
        if not self.doubt:
            return shares
        n_labels = shares.shape[-1]
        raised = (shares + self.floor / n_labels) ** self.power
        return raised * ((1 - self.doubt) / raised.sum(axis=-1, keepdims=True)) + self.doubt / n_labels
