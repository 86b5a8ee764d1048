"""Telling a situation that is unlike any stored one."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from watchlearn.retrieval.casebase import CaseBase

_SAMPLE = 100
_NEARBY = 20  # steps


class Novelty:
    """A situation is novel if it is farther from every case than sampled cases are from other runs'."""

    def __init__(self, base: CaseBase) -> None:
        self._base = base
        self._voting = base.arrays.weights > 0
        features, weights = base.arrays.schema.features, base.elements.weights
        self._categories = [
            f for f, each in enumerate(features) if each.kind == "category" and weights.get(each.name, 1)
        ]

    def __call__(self, values: np.ndarray, objects: Sequence[np.ndarray]) -> bool:
        if (values[self._categories] < 0).any():
            return True
        scores = self._base.per_case(self._base.scores(values, objects))
        return bool(scores.max(where=self._voting, initial=0) < self._least)

    @cached_property
    def _least(self) -> float:
        base, starts = self._base, self._base.arrays.starts
        cases, nearest = np.flatnonzero(self._voting), []
        for case in cases[np.linspace(0, len(cases) - 1, min(_SAMPLE, len(cases))).astype(int)]:
            # A case's neighbours in time are too like it to say what another episode would bring.
            run = np.searchsorted(starts, case, side="right")
            own = (
                slice(*starts[run - 1 : run + 1])
                if len(starts) > 2
                else slice(max(case - _NEARBY, 0), case + _NEARBY)
            )
            others = self._voting.copy()
            others[own] = False
            if others.any():
                nearest.append(base.per_case(base.case_scores(case)).max(where=others, initial=0))
        return float(np.quantile(nearest, 0.01, method="higher")) if nearest else base.unit
