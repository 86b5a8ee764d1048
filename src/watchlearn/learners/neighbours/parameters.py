"""Adapting an action's parameters from the neighbours that have its name."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from watchlearn.models.numbers.local import MOST_TERMS, neighbours_for, spline_at_zero
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import PERIODS
from watchlearn.validation.significance import paired_z

ADAPTATIONS = ("nearest", "mean", "linear")

# Logs keep to the expert's own path, where any method does well. A clone strays from it, and only a fit then
# steers back. So another method may leave only this share of the fit's held-out error.
_TO_BEAT_THE_FIT = {"nearest": 0.5, "mean": 0.85}
_SURE = 2  # standard errors by which a gain must exceed 0
_MAX_LEVELS = 10  # a parameter with no more values than this only ever gets one of them,
_CASES_A_LEVEL = 5  # if they came this often on average
_SAMPLE = 5_000  # cases on which a fit's terms are chosen


def best_adaptation(errors: Mapping[str, Sequence[float]]) -> str:
    """The method to use, given each one's errors on the same held-out steps."""
    if not any(errors["nearest"]):
        return "nearest"
    fit = errors["linear"]
    # The sums are ruled by the few steps at which the expert's numbers jump, so the steps are counted too.
    better = [
        method
        for method, share in _TO_BEAT_THE_FIT.items()
        if is_clearly_less(errors[method], fit, share) and np.sign(np.subtract(fit, errors[method])).sum() > 0
    ]
    return min(better, key=lambda method: sum(errors[method]), default="linear")


def is_clearly_less(errors: Sequence[float], others: Sequence[float], share: float) -> bool:
    """Whether errors come to less than a share of others at the same steps, and not by a few lucky steps."""
    return sum(errors) < share * sum(others) and paired_z(np.subtract(others, errors)) > _SURE


class _Observed(NamedTuple):
    """The values that one name's parameters had."""

    low: np.ndarray
    high: np.ndarray
    levels: dict[int, np.ndarray]  # by parameter, for those that only ever take a few


class _Terms(NamedTuple):
    """The numbers on which a name's fit depends."""

    places: np.ndarray
    spreads: np.ndarray


class Adapter:
    """The nearest case's parameters, the neighbours' weighted mean, or a linear fit to the neighbours.

    Angles are averaged the short way round, and no result leaves the range that was observed for the name.
    """

    def __init__(self, cases: Arrays, numbers: Callable[[], np.ndarray]) -> None:
        """`numbers` gives what a fit may depend on, as (numbers, cases). Only a fit calls it."""
        self._cases = cases
        self._make_numbers = numbers
        self._periods = np.array([PERIODS.get(kind, 0.0) for kind in cases.schema.actions.kinds])
        self._observations: dict[int, _Observed] = {}
        self._terms: dict[int, _Terms] = {}

    def __call__(
        self, method: str, code: int, cases: np.ndarray, weights: np.ndarray, numbers: np.ndarray
    ) -> np.ndarray:
        """The parameters for a name, from its neighbours, nearest first, and the query's numbers."""
        known = self._cases.label_parameters[cases]
        if method == "nearest":
            return known[0]
        offsets = self._shorter_way(known - known[0])
        offsets[~np.isfinite(offsets)] = 0
        if not offsets.any():
            return known[0]
        shift = self._fit(code, cases, numbers, offsets) if method == "linear" else None
        if shift is None:
            shift = weights @ offsets / weights.sum()
        return self._confined(code, known[0] + shift)

    def error(self, code: int, found: np.ndarray, truth: np.ndarray) -> float:
        """The parameters' absolute errors, each as a share of its range, added up."""
        low, high, _ = self._observed(code)
        errors = np.abs(self._shorter_way(found - truth))
        return float(np.nansum(errors / np.where(high > low, high - low, 1)))

    def _shorter_way(self, offsets: np.ndarray) -> np.ndarray:
        """Differences, with those of angles taken the short way round."""
        if not self._periods.any():
            return offsets
        return offsets - self._periods * np.round(offsets / np.where(self._periods, self._periods, np.inf))

    def _confined(self, code: int, found: np.ndarray) -> np.ndarray:
        """Parameters moved to the nearest values that suit what the name was seen with."""
        low, high, levels = self._observed(code)
        middle = np.where(self._periods > 0, (low + high) / 2, 0)
        found = np.clip(middle + self._shorter_way(found - middle), low, high)
        for place, values in levels.items():
            if not np.isnan(found[place]):
                found[place] = values[np.abs(values - found[place]).argmin()]
        return found

    def _fit(
        self, code: int, cases: np.ndarray, numbers: np.ndarray, offsets: np.ndarray
    ) -> np.ndarray | None:
        """The offsets at the query, unless too few neighbours have the numbers that it has."""
        places, spreads = self._terms_for(code)
        apart = (self._numbers[places[:, None], cases].T.astype(np.float64) - numbers[places]) / spreads
        apart = apart[:, np.isfinite(apart).mean(axis=0) > 0.5]
        distances = (apart**2).sum(axis=1)
        count = min(np.isfinite(distances).sum(), neighbours_for(apart.shape[1]))
        near = np.argsort(distances, kind="stable")[:count]
        if not 0 < apart.shape[1] < count:
            return None
        return spline_at_zero(apart[near], offsets[near], self._cases.weights[cases[near]])

    @cached_property
    def _numbers(self) -> np.ndarray:
        return self._make_numbers()

    def _named(self, code: int) -> np.ndarray:
        """The voting cases that have a name."""
        return np.flatnonzero((self._cases.labels == code) & (self._cases.weights > 0))

    def _observed(self, code: int) -> _Observed:
        if code not in self._observations:
            columns = self._cases.label_parameters[self._named(code)].T
            values = [np.unique(column[np.isfinite(column)]) for column in columns]
            low, high = np.array(list(map(_bounds, values, self._periods))).T
            few = min(_MAX_LEVELS, columns.shape[1] / _CASES_A_LEVEL)
            levels = {place: each for place, each in enumerate(values) if 0 < len(each) <= few}
            self._observations[code] = _Observed(low, high, levels)
        return self._observations[code]

    def _terms_for(self, code: int) -> _Terms:
        """The numbers that a name's fit takes: those that correlate most with its parameters."""
        if code not in self._terms:
            named = self._named(code)
            named = named[:: 1 + len(named) // _SAMPLE]
            numbers, spreads = _standardised(self._numbers[:, named])
            together = np.abs(numbers @ _standardised(self._cases.label_parameters[named].T)[0].T).max(axis=1)
            places = np.argsort(-together, kind="stable")
            places = places[spreads[places] > 0][:MOST_TERMS]
            self._terms[code] = _Terms(places, spreads[places])
        return self._terms[code]


def _bounds(ordered: np.ndarray, period: float) -> tuple[float, float]:
    """The range of sorted values. Angles on both sides of a full turn, such as 350 and 10, may reach it."""
    if not len(ordered):
        return np.nan, np.nan
    low = ordered[0]
    high = ordered[-1]
    if period and np.diff(ordered).max(initial=0) > period - (high - low):
        seam = 0 if low >= 0 else -period / 2
        return min(low, seam), max(high, seam + period)
    return low, high


def _standardised(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows of mean 0 and deviation 1, in which a missing value is the mean; and the deviations before."""
    known = np.ma.masked_invalid(rows.astype(np.float64))
    spreads = np.where(np.ma.filled(known.max(axis=1) > known.min(axis=1), False), known.std(axis=1), 0)
    centred = np.ma.filled(known - known.mean(axis=1, keepdims=True), 0)
    return centred / np.where(spreads > 0, spreads, 1)[:, None], spreads
