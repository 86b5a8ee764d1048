"""Back-off: a timer against a wait that depends on a count, by a table or by a geometric series."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from watchlearn.induction.contrast import Contrast
from watchlearn.induction.registers.problem import Meter
from watchlearn.induction.registers.terms import Terms
from watchlearn.induction.registers.thresholds import error_length, length_of
from watchlearn.induction.rounding import roundest
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic, counters, logic
from watchlearn.programs.operators.arithmetic import linear, number

_EVENTS = 14  # that are counted, and that reset a count
_MOST_LEVELS = 10  # of a count; higher ones share the last
_MOST_RANKS = 128  # of a timer
_LEAST_LEVELS = 3  # of a count with a wait of its own
_LEVEL_COST = 4.0  # nats, of one wait
_BASES = (2.0, 3.0, 1.5, 4.0)
_COUNT_WORK = 30  # for each step, as `Meter` counts it


def schedules(terms: Terms, contrast: Contrast, timer: Cue, meter: Meter) -> list[Cue]:
    """The timer less its wait, if some count decides the wait."""
    tally = _Tally(terms, contrast, timer, meter)
    events = terms.resets[:_EVENTS]
    counts = [counters.count(event, reset) for event in events for reset in events if reset != event]
    if not counts:
        return []
    best = min(counts, key=tally.length)
    counted, reset = best.operands
    wider = [counters.count(counted, logic.or_(reset, event)) for event in events]
    best = min([best, *wider], key=tally.length)
    gaps = tally.gaps(best)
    if len(gaps) < _LEAST_LEVELS or tally.length(best) > tally.length(number(0.0)) / 2:
        return []
    cues = [arithmetic.minus(timer, wait) for wait in _waits(best, gaps)]
    return [min(cues, key=lambda cue: length_of(terms.sample, cue, contrast))]


class _Tally:
    """The errors of each threshold on a timer, at each level of a count."""

    def __init__(self, terms: Terms, contrast: Contrast, timer: Cue, meter: Meter) -> None:
        self._terms = terms
        self._meter = meter
        self._steps = contrast.steps
        self._times = np.nan_to_num(terms.sample.signals[timer][contrast.steps], posinf=np.inf)
        levels, ranks = np.unique(self._times, return_inverse=True)
        self._n_ranks = min(len(levels), _MOST_RANKS)
        self._ranks = ranks * self._n_ranks // len(levels)
        self._sides = (contrast.wanted, ~contrast.wanted)
        self._signal = np.empty(len(terms.sample))

    def length(self, count: Cue) -> float:
        errors = min(self._errors(count), key=lambda each: each.min(axis=1).sum())
        n_waits = np.count_nonzero(errors.min(axis=1) < np.minimum(errors[:, 0], errors[:, -1]))
        length = error_length(int(errors.min(axis=1).sum()), len(self._steps))
        return length + _LEVEL_COST * n_waits + self._terms.cost((count,))

    def gaps(self, count: Cue) -> dict[int, tuple[float, float]]:
        """For each level with a threshold, the last time that is too early and the first that is not."""
        totals = [errors.min(axis=1).sum() for errors in self._errors(count)]
        is_late = self._sides[int(np.argmin(totals))]
        levels = self._levels(count)
        gaps = {}
        for level in np.unique(levels).tolist():
            times, places = np.unique(self._times[levels == level], return_inverse=True)
            place = int(np.cumsum(np.bincount(places, 2 * is_late[levels == level] - 1)).argmin())
            if is_late[levels == level].any() and place + 1 < len(times):
                gaps[level] = float(times[place]), float(times[place + 1])
        return gaps

    def _levels(self, count: Cue) -> np.ndarray:
        self._meter.work += _COUNT_WORK * len(self._signal)
        self._terms.sample.signals.compute(count, self._signal)
        return np.minimum(self._signal[self._steps], _MOST_LEVELS - 1).astype(np.intp)

    def _errors(self, count: Cue) -> list[np.ndarray]:
        """As (levels, thresholds): if the wanted steps are the late ones, and if they are the early ones."""
        cells = 2 * (self._levels(count) * (self._n_ranks + 1) + self._ranks + 1) + self._sides[0]
        counts = np.bincount(cells, minlength=2 * _MOST_LEVELS * (self._n_ranks + 1))
        early = counts.reshape(_MOST_LEVELS, -1, 2).cumsum(axis=1)
        late = early[:, -1:] - early
        return [early[..., 1] + late[..., 0], early[..., 0] + late[..., 1]]


def _waits(count: Cue, gaps: dict[int, tuple[float, float]]) -> Iterator[Cue]:
    """A table of the waits, and the series that pass through its first steps, with or without a cap."""
    waits = {level: -roundest(-late, -early) for level, (early, late) in gaps.items()}
    longest = max(waits.values())
    shorter = [(level, wait) for level, wait in waits.items() if wait < longest]
    yield arithmetic.table(count, (*shorter, (..., longest)))
    for base in (*_BASES, None):
        growth = {level: base**level if base else level for level in waits}
        series = arithmetic.power(number(base), count) if base else count
        for offset in (0, 1, -1):
            ranges = [
                ((gaps[level][0] - offset) / growth[level], (gaps[level][1] - offset) / growth[level])
                for level, _ in shorter
                if growth[level]
            ]
            least = max((low for low, _ in ranges), default=math.inf)
            most = min((high for _, high in ranges), default=0)
            if least < most:
                wait = linear([(-roundest(-most, -least), series)])
                yield wait
                yield arithmetic.min_(wait, number(longest - offset))
