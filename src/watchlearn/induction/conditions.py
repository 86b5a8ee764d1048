"""Tests of a signal as events in their simplest form, and a tree's branches as such events."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from watchlearn.induction.rounding import roundest
from watchlearn.induction.sample import Sample
from watchlearn.models.trees.trees import ABSENT, Trees
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic, timers
from watchlearn.programs.operators.logic import NEVER, negation

# The ranges of quantiles in which a number's first thresholds are placed.
_QUANTILES = np.add.outer((0.1, 0.25, 0.5, 0.75, 0.9), (-0.06, 0.06))
_LEAST_DATE = 1e8  # seconds since 1970; a clock that reads less counts from some start of its own
_NEAR_THE_CLOCK = 0.25  # the share of a typical time, by which most deadlines may differ from their step's
_EVEN = 0.01  # the spread of the gaps between steps, over their mean, up to which steps are evenly spaced


class Conditions:
    """The events that a sample's signals suggest."""

    def __init__(self, sample: Sample) -> None:
        self.sample = sample

    @cached_property
    def is_uneven(self) -> bool:
        """Whether the steps have times, unevenly spaced. If not, counting steps tells as much."""
        times = self.sample.cases.times[self.sample.steps]
        gaps = np.delete(np.diff(times), self.sample.starts[1:-1] - 1)
        return len(gaps) > 0 and not np.isnan(times).any() and bool(gaps.std() > _EVEN * gaps.mean())

    @cached_property
    def calendar(self) -> list[Cue]:
        """The time of day and the weekday, if the steps' times are dates."""
        has_dates = bool((self.sample.cases.times[self.sample.steps] > _LEAST_DATE).all())
        return (
            [timers.time_of_day(), timers.weekday()]
            if has_dates and self.sample.settings.reads_calendar
            else []
        )

    def deadlines(self, features: Sequence[Cue]) -> list[Cue]:
        """The seconds until each feature that keeps close to the clock, as a due date or an expiry does."""
        times = self.sample.cases.times[self.sample.steps]
        if np.isnan(times).any():
            return []
        reach = _NEAR_THE_CLOCK * np.median(np.abs(times))

        def is_close(cue: Cue) -> bool:
            signal = self.sample.signals[cue]
            is_set = np.isfinite(signal) & (signal != 0)  # the others stand for no deadline
            return bool(2 * np.sum(np.abs(signal - times)[is_set] < reach) > is_set.sum())

        return [timers.seconds_until(cue) for cue in features if not self.is_nominal(cue) and is_close(cue)]

    def levels(self, cue: Cue) -> np.ndarray:
        """A signal's distinct values, in order."""
        if cue not in self.sample.levels:
            signal = self.sample.signals[cue]
            self.sample.levels[cue] = np.unique(signal[~np.isnan(signal)])
        return self.sample.levels[cue]

    def is_nominal(self, cue: Cue) -> bool:
        return self.sample.meanings.is_nominal(cue)

    def is_key(self, cue: Cue) -> bool:
        """Whether a signal's values are names, or so few that each may matter."""
        return (
            self.sample.meanings.is_nominal(cue) or len(self.levels(cue)) <= self.sample.settings.few_values
        )

    def is_number(self, cue: Cue) -> bool:
        """Whether a signal has an order, and more than two values."""
        return len(self.levels(cue)) > 2 and not self.sample.meanings.is_nominal(cue)

    def is_whole(self, cue: Cue) -> bool:
        levels = self.levels(cue)
        return bool((levels == np.floor(levels)).all())

    def has_gaps(self, cue: Cue) -> bool:
        """Whether a signal is missing more often than once in each run."""
        return bool(np.isnan(self.sample.signals[cue]).sum() > len(self.sample.starts))

    def tests(self, cue: Cue) -> list[Cue]:
        """The plain events of one signal: each common value of a key, or a few thresholds of a number."""
        if cue.is_event:
            return [cue, negation(cue)]
        signal = self.sample.signals[cue]
        levels = self.levels(cue)
        is_missing = np.isnan(signal)
        gaps = [logic.missing(cue), logic.not_(logic.missing(cue))] if self.has_gaps(cue) else []
        if self.is_key(cue):
            counts = np.bincount(np.searchsorted(levels, signal[~is_missing]))
            common = np.argsort(-counts, kind="stable")[: 2 * self.sample.settings.few_values]
            return [self.equal(cue, level) for level in levels[np.sort(common)]] + gaps
        return gaps + [
            side(cue, bound) for bound in self.bounds(cue) for side in (logic.above, logic.at_most)
        ]

    def bounds(self, cue: Cue) -> list[float]:
        """Round numbers that spread over a signal's values."""
        levels = self.levels(cue)
        signal = self.sample.signals[cue]
        ranges = np.quantile(signal[~np.isnan(signal)], _QUANTILES, method="lower")
        zero = [0.0] if levels[0] <= 0 < levels[-1] else []
        return list(dict.fromkeys(zero + [roundest(low, high) for low, high in ranges.tolist()]))

    def equal(self, cue: Cue, code: float) -> Cue:
        """The event that a signal has the value with some code."""
        if code == ABSENT:
            return logic.missing(cue)
        if cue.is_event:
            return cue if code else negation(cue)
        return logic.is_(cue, self.sample.meanings.feature(cue).decode(code))

    def above(self, cue: Cue, threshold: float) -> Cue:
        """The event that a signal is above a threshold, with the roundest bound that gives the same steps."""
        levels = self.levels(cue)
        place = int(np.searchsorted(levels, threshold, side="right"))
        if place == 0:
            return logic.not_(logic.missing(cue))
        if place == len(levels):
            return NEVER
        if len(levels) == 2 and self.is_whole(cue) and np.isfinite(levels).all():
            return self.equal(cue, levels[1])
        return logic.above(cue, roundest(float(levels[place - 1]), float(levels[place])))

    def opposite(self, event: Cue) -> Cue:
        """The negation of an event. That of one of two values is the other value."""
        if event.operator is logic.is_ and len(levels := self.levels(event.inputs[0])) == 2:
            first, second = (self.equal(event.inputs[0], level) for level in levels)
            return second if first == event else first
        return negation(event)

    def branches(self, tree: Trees, columns: Sequence[Cue]) -> Iterator[tuple[int, list[Cue]]]:
        """Each node of a tree, nearest the root first, with the events on the way to it."""
        tests: dict[int, Cue] = {}
        for node, path in sorted(tree.paths(), key=lambda pair: len(pair[1])):
            if path and (parent := path[-1][0]) not in tests:
                test = self.equal if tree.equals[parent] else self.above
                tests[parent] = test(columns[tree.columns[parent]], tree.thresholds[parent])
            yield node, [tests[above] if yes else self.opposite(tests[above]) for above, yes in path]


def conjunction(path: Sequence[Cue]) -> Cue:
    """All the events on a path down a tree, without those that a later one implies."""
    needed = [
        event for place, event in enumerate(path) if not any(_implies(e, event) for e in path[place + 1 :])
    ]
    return logic.all_of(needed)


def _implies(later: Cue, earlier: Cue) -> bool:
    """Whether a test further down a tree makes an earlier one needless, by narrowing the same signal."""
    if earlier.operator is logic.not_:
        denied = earlier.inputs[0]
        is_one_value = later.operator is logic.is_ and later.inputs == denied.inputs
        return is_one_value and denied.operator in (logic.is_, logic.missing)
    is_bound = earlier.operator in logic.OPPOSITES
    return is_bound and later.inputs == earlier.inputs and later.operator in (earlier.operator, logic.is_)
