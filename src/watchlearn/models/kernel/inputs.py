"""Features and cues as coordinates, between which a distance makes sense."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import LARGEST, LONG_AGO
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.operators.history import delayed
from watchlearn.programs.operators.logic import NEVER
from watchlearn.programs.signals import Signals
from watchlearn.runs.schema import PERIODS

MOST_INPUTS = 512
_MOST_VALUES = 24  # at most this many values of a category become coordinates
_LEAST_LEVELS = 10  # a number with fewer distinct values is no quantity


def coordinates(columns: Sequence[Cue], signals: Signals) -> tuple[Cue, ...]:
    """Each number itself, the sine and cosine of each angle, and a flag for each label and for gaps."""
    found = dict.fromkeys(each for cue in columns for each in _coordinates(cue, signals))
    return tuple(found)[:MOST_INPUTS] or (NEVER,)


def differences(columns: Sequence[Cue], signals: Signals) -> list[Cue]:
    """The change of each quantity since the step before, which replaces velocities that were not logged."""
    return [arithmetic.minus(cue, delayed(cue)) for cue in quantities(columns, signals)]


def quantities(columns: Sequence[Cue], signals: Signals) -> list[Cue]:
    """The columns that are numbers with many values."""
    numbers = (cue for cue in columns if not signals.meanings.is_nominal(cue))
    return [cue for cue in numbers if len(np.unique(signals[cue])) >= _LEAST_LEVELS]


def _coordinates(cue: Cue, signals: Signals) -> Iterator[Cue]:
    meaning = signals.meanings.feature(cue)
    signal = signals[cue]
    if meaning.kind == "category":
        codes, counts = np.unique(signal[~np.isnan(signal)], return_counts=True)
        for code in codes[np.argsort(-counts, kind="stable")[:_MOST_VALUES]]:
            yield logic.is_(cue, meaning.decode(code))
        return
    if meaning.kind in PERIODS:
        degrees = arithmetic.linear([(360 / PERIODS[meaning.kind], cue)])
        yield arithmetic.cos(degrees)
        yield arithmetic.cos(arithmetic.minus(degrees, arithmetic.number(90.0)))
    else:
        yield cue
    if np.count_nonzero(np.isnan(signal)) >= len(signals.starts):
        yield logic.missing(cue)


class Scaling(NamedTuple):
    """The limits and moments that standardise some coordinates. Each array has an entry per coordinate."""

    lowest: np.ndarray
    highest: np.ndarray
    mean: np.ndarray
    deviation: np.ndarray

    @classmethod
    def of(cls, values: np.ndarray) -> Scaling:
        """The scaling of (coordinates, cases). Its limits lie one whole range beyond the values seen."""
        is_usual = (np.abs(values) < LARGEST) & (values != LONG_AGO)
        is_ever = is_usual.any(axis=1)
        low = np.where(is_ever, values.min(axis=1, where=is_usual, initial=LARGEST), 0)
        high = np.where(is_ever, values.max(axis=1, where=is_usual, initial=-LARGEST), 0)
        lowest = 2 * low - high
        highest = 2 * high - low
        known = np.ma.masked_invalid(np.clip(values, lowest[:, None], highest[:, None]))
        deviation = np.where(high > low, known.std(axis=1).filled(1), 1)
        return cls(lowest, highest, known.mean(axis=1).filled(0), deviation)

    def points(self, values: np.ndarray) -> np.ndarray:
        """Standardised values as (cases, coordinates). A missing value gets the mean."""
        return np.nan_to_num((np.clip(values.T, self.lowest, self.highest) - self.mean) / self.deviation)
