"""Telling a situation that is unlike any stored one."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from watchlearn.retrieval.casebase import CaseBase
from watchlearn.similarity.scale import LARGEST

_SAMPLE = 100  # cases whose nearest neighbours are measured
_UNUSUAL = 0.01  # the share of those that count as far from theirs
_NEARBY = 20  # steps


class Novelty:
    """A situation is novel if it is farther from every case than sampled cases are from other runs'."""

    def __init__(self, base: CaseBase) -> None:
        self._base = base
        self._voting = base.arrays.weights > 0
        features = enumerate(base.arrays.schema.features)
        kinds = {place: each.kind for place, each in features if base.elements.weights.get(each.name, 1)}
        self._categories = [place for place, kind in kinds.items() if kind == "category"]
        self._numbers = np.array([place for place, kind in kinds.items() if kind == "number"], np.int64)

    def __call__(self, values: np.ndarray, objects: Sequence[np.ndarray]) -> bool:
        if (values[self._categories] < 0).any() or self._has_new_infinity(values):
            return True
        scores = self._base.per_case(self._base.scores(values, objects))
        return bool(scores.max(where=self._voting, initial=0) < self._least)

    def _has_new_infinity(self, values: np.ndarray) -> bool:
        """Whether a number is infinite as in no case. Its score would not tell, being that of the extreme."""
        infinite = self._numbers[np.abs(values[self._numbers]) >= LARGEST]
        columns = self._base.arrays.columns
        return any(not (columns[place] * np.sign(values[place]) >= LARGEST).any() for place in infinite)

    @cached_property
    def _least(self) -> float:
        """The least score at which a situation is still like a stored one."""
        base = self._base
        cases = np.flatnonzero(self._voting)
        nearest = []
        for case in cases[np.linspace(0, len(cases) - 1, min(_SAMPLE, len(cases))).astype(int)]:
            others = self._voting.copy()
            others[self._around(case)] = False
            if others.any():
                nearest.append(base.per_case(base.case_scores(case)).max(where=others, initial=0))
        return float(np.quantile(nearest, _UNUSUAL, method="higher")) if nearest else base.unit

    def _around(self, case: int) -> slice:
        """The cases too like one to say what another episode would bring: its run, or the steps near it."""
        starts = self._base.arrays.starts
        if len(starts) == 2:
            return slice(max(case - _NEARBY, 0), case + _NEARBY)
        run = np.searchsorted(starts, case, side="right")
        return slice(starts[run - 1], starts[run])
