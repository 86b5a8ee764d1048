"""Adapting an action's parameters from the neighbours that have its name."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import PERIODS

ADAPTATIONS = ("nearest", "mean", "linear")
_MAX_TERMS = 8
_RIDGE = 1e-4
_SAMPLE = 5_000


def simplest_that_is_best(errors: Mapping[str, Sequence[float]]) -> str:
    """Of the adaptations, a later one must cut the held-out error by a twentieth."""
    best = ADAPTATIONS[0]
    for method in ADAPTATIONS[1:]:
        if sum(errors[method]) < 0.95 * sum(errors[best]):
            best = method
    return best


class _Range(NamedTuple):
    low: np.ndarray
    high: np.ndarray


class Adapter:
    """The nearest case's parameters, the neighbours' weighted mean, or a linear fit to the neighbours.

    Angles are averaged the short way round, and no result leaves the range that was observed for the name.
    """

    def __init__(self, cases: Arrays, numbers: Callable[[], np.ndarray]) -> None:
        """`numbers` gives what a linear fit may depend on, as (numbers, cases); only that method calls it."""
        self._cases, self._make_numbers = cases, numbers
        self._periods = np.array([PERIODS.get(kind, 0.0) for kind in cases.schema.actions.kinds])
        self._ranges: dict[int, _Range] = {}
        self._terms: dict[int, np.ndarray] = {}

    def __call__(
        self, method: str, code: int, cases: np.ndarray, weights: np.ndarray, numbers: np.ndarray
    ) -> np.ndarray:
        """From the neighbours, nearest first, and the query's numbers."""
        known = self._cases.label_parameters[cases]
        if method == "nearest" or (known == known[0]).all():
            return known[0]
        offsets = np.nan_to_num(self._shorter_way(known - known[0]))
        shift = weights @ offsets / weights.sum()
        if method == "linear":
            shift = self._fit(code, cases, weights, numbers, offsets, shift)
        low, high = self._range(code)
        found = known[0] + shift
        middle = np.where(self._periods > 0, (low + high) / 2, 0)
        return np.clip(middle + self._shorter_way(found - middle), low, high)

    def error(self, code: int, found: np.ndarray, truth: np.ndarray) -> float:
        """The parameters' absolute errors, each as a share of its range, added up."""
        low, high = self._range(code)
        return float(
            np.nansum(np.abs(self._shorter_way(found - truth)) / np.where(high > low, high - low, 1))
        )

    def _shorter_way(self, offsets: np.ndarray) -> np.ndarray:
        if not self._periods.any():
            return offsets
        return offsets - self._periods * np.round(offsets / np.where(self._periods, self._periods, np.inf))

    def _fit(
        self,
        code: int,
        cases: np.ndarray,
        weights: np.ndarray,
        numbers: np.ndarray,
        offsets: np.ndarray,
        mean: np.ndarray,
    ) -> np.ndarray:
        terms = self._terms_for(code)
        apart = self._numbers[np.ix_(terms, cases)].T.astype(np.float64) - numbers[terms]
        apart = apart[:, ~np.isnan(numbers[terms])]
        whole = ~np.isnan(apart).any(axis=1)
        if whole.sum() <= apart.shape[1] + 1:
            return mean
        apart, offsets, weights = apart[whole], offsets[whole], weights[whole] / weights[whole].sum()
        centre, mean = weights @ apart, weights @ offsets
        spread = ((apart - centre).T * weights) @ (apart - centre)
        # The ridge grows with the query's distance from the neighbours, which keeps it from extrapolating wildly.
        ridge = np.diag(_RIDGE * (np.diag(spread) + centre**2) + 1e-30)
        slopes = np.linalg.solve(spread + ridge, ((apart - centre).T * weights) @ (offsets - mean))
        return mean - centre @ slopes

    @cached_property
    def _numbers(self) -> np.ndarray:
        return self._make_numbers()

    def _named(self, code: int) -> np.ndarray:
        return np.flatnonzero((self._cases.labels == code) & (self._cases.weights > 0))

    def _range(self, code: int) -> _Range:
        if code not in self._ranges:
            known = self._cases.label_parameters[self._named(code)]
            self._ranges[code] = _Range(np.fmin.reduce(known), np.fmax.reduce(known))
        return self._ranges[code]

    def _terms_for(self, code: int) -> np.ndarray:
        """The numbers that go most with the name's parameters, where there are too many to fit them all."""
        if code not in self._terms:
            named = self._named(code)
            named = named[:: 1 + len(named) // _SAMPLE]
            together = (
                _standardised(self._numbers[:, named])
                @ _standardised(self._cases.label_parameters[named].T).T
            )
            self._terms[code] = np.argsort(-np.abs(together).max(axis=1), kind="stable")[:_MAX_TERMS]
        return self._terms[code]


def _standardised(rows: np.ndarray) -> np.ndarray:
    """Rows of mean 0 and length 1, in which a missing value is the mean."""
    rows = np.ma.masked_invalid(rows.astype(np.float64))
    centred = (rows - rows.mean(axis=1, keepdims=True)).filled(0)
    return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-300)
