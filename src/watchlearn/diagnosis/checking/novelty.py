"""Situations that training never showed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn.clone.fitted import Fitted

_MARGIN = 0.1  # the share of a number's recorded range by which it may lie outside


class Experience:
    """The values that training showed of each feature that a clone reads."""

    def __init__(self, fitted: Fitted) -> None:
        read = fitted.model.features_read()
        self._features = fitted.schema.features
        self._bounds = {
            place: (0.0, np.inf) if feature.kind == "category" else _bounds(fitted.cases.columns[place])
            for place, feature in enumerate(self._features)
            if read is None or feature.name in read
        }

    def exceeded(self, columns: Sequence[np.ndarray]) -> Iterator[tuple[str, np.ndarray]]:
        """Each feature with the steps at which it is new: a label, a gap, or a number far out of range."""
        for place, (low, high) in self._bounds.items():
            column = columns[place]
            is_new = (column < low) | (column > high)
            if not self._features[place].optional:
                is_new |= np.isnan(column)
            if is_new.any():
                yield self._features[place].name, np.flatnonzero(is_new)


def _bounds(column: np.ndarray) -> tuple[float, float]:
    low = float(np.fmin.reduce(column))
    high = float(np.fmax.reduce(column))
    margin = _MARGIN * (high - low) if np.isfinite(high - low) else 0.0
    return low - margin, high + margin
