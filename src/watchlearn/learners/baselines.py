"""The two learners that any other must beat."""

from dataclasses import dataclass

import numpy as np

from watchlearn.learners.model import Episode, Model, Recipe
from watchlearn.runs.arrays import Arrays, Moment


@dataclass(frozen=True)
class Majority(Recipe):
    """Always the most common action."""

    def learn(self, cases: Arrays) -> Model:
        return _Baseline(cases, repeats=False)


@dataclass(frozen=True)
class Repeat(Recipe):
    """The action of the step before; the most common one at a run's start, or after one that is unknown."""

    def learn(self, cases: Arrays) -> Model:
        return _Baseline(cases, repeats=True)


def typical_parameters(cases: Arrays) -> np.ndarray:
    """For each name, the median of each parameter that it has."""
    typical = np.full((len(cases.schema.actions.keys), cases.label_parameters.shape[1]), np.nan)
    for place, column in enumerate(cases.label_parameters.T):
        known = (cases.weights > 0) & ~np.isnan(column)
        for code in np.unique(cases.labels[known]):
            typical[code, place] = np.quantile(column[known & (cases.labels == code)], 0.5, method="lower")
    return typical


class _Baseline(Model):
    def __init__(self, cases: Arrays, repeats: bool) -> None:
        totals = np.bincount(cases.labels, cases.weights, len(cases.schema.actions.keys))
        self.shares, self.typical, self.repeats = totals / totals.sum(), typical_parameters(cases), repeats
        self.winner = int(totals.argmax())

    def start(self) -> Episode:
        return _Guessing(self)


class _Guessing(Episode):
    def __init__(self, model: _Baseline) -> None:
        self._model = model

    def observe(self, moment: Moment) -> None:
        self._moment, self._repeating = moment, self._model.repeats and moment.previous >= 0

    def vote(self) -> tuple[int, np.ndarray]:
        if not self._repeating:
            return self._model.winner, self._model.shares
        shares = np.zeros(len(self._model.shares))
        shares[self._moment.previous] = 1
        return self._moment.previous, shares

    def parameters(self, code: int) -> np.ndarray:
        return self._moment.previous_parameters if self._repeating else self._model.typical[code]
