"""Similarities that the user chose for a feature or for actions, as tables over the stored values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.similarity.features import ValueSimilarity
from watchlearn.similarity.scale import ONE


class Lookup:
    """Scores one value against each distinct stored one, so that the cost does not grow with the cases."""

    def __init__(
        self,
        name: str,
        similarity: ValueSimilarity,
        stored: Sequence[Any] | np.ndarray,
        period: float | None = None,
    ) -> None:
        self._name = name
        self._similarity = similarity
        self._period = period if similarity.for_numbers else None
        self._stored = stored if isinstance(stored, np.ndarray) else np.fromiter(stored, object, len(stored))

    def __call__(self, value: Any) -> np.ndarray:
        """A score out of ONE for each stored value, and a last one for a missing value."""
        table = np.zeros(len(self._stored) + 1, np.int32)
        if value is None:
            table[-1] = ONE
            return table
        scores = np.asarray(self._similarity(value, self._beside(value)), np.float64)
        if not ((scores >= 0) & (scores <= 1)).all():
            raise InputError(
                f"The similarity for {self._name!r} gave a score outside 0 to 1 for {value!r}. Fix it."
            )
        table[:-1] = np.floor(scores * ONE + 0.5)
        return table

    def _beside(self, value: Any) -> np.ndarray:
        """The stored values; angles are taken the short way round from `value`."""
        if self._period is None:
            return self._stored
        with np.errstate(invalid="ignore"):
            return value + (self._stored - value + self._period / 2) % self._period - self._period / 2
