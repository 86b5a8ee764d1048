"""Tests of a signal as events, in their simplest words, and a tree's branches as such events."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn.induction.search.sample import Sample
from watchlearn.induction.trees.trees import ABSENT, Trees
from watchlearn.programs.cue import ALWAYS, NEVER, Cue, make, negation
from watchlearn.runs.columns import spelling

FEW = 12  # a signal with at most this many values has an event for each
_QUANTILES = (0.1, 0.25, 0.5, 0.75, 0.9)


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits that is at least `low` and below `high`, in float32."""
    if low <= 0 < high:
        return 0.0
    top = math.ceil(math.log10(max(abs(low), abs(high), 1e-30)))
    for digits in range(-top, 9 - top):
        for number in (round(low / 2 + high / 2, digits), round(low, digits)):
            if low <= np.float32(number) < high:
                return number
    return low


class Conditions:
    def __init__(self, sample: Sample) -> None:
        self.sample = sample
        self._levels: dict[Cue, np.ndarray] = {}

    def levels(self, cue: Cue) -> np.ndarray:
        """A signal's distinct values, in order."""
        if cue not in self._levels:
            signal = self.sample.signal(cue)
            self._levels[cue] = np.unique(signal[~np.isnan(signal)])
        return self._levels[cue]

    def is_key(self, cue: Cue) -> bool:
        return self.sample.circuit.is_nominal(cue) or len(self.levels(cue)) <= FEW

    def tests(self, cue: Cue) -> list[Cue]:
        """The plain events of one signal."""
        if cue.is_event:
            return [cue, negation(cue)]
        signal, levels = self.sample.signal(cue), self.levels(cue)
        missing = make("missing", cue)
        gaps = [missing, negation(missing)] if np.isnan(signal).sum() > len(self.sample.starts) else []
        if self.is_key(cue):
            counts = np.bincount(np.searchsorted(levels, signal[~np.isnan(signal)]))
            common = np.sort(np.argsort(-counts, kind="stable")[: 2 * FEW])
            return [self.equal(cue, levels[i]) for i in common] + gaps
        return gaps + [make(side, cue, bound) for bound in self.bounds(cue) for side in ("above", "at_most")]

    def bounds(self, cue: Cue) -> list[float]:
        """Round numbers that spread over a signal's values."""
        levels = self.levels(cue)
        spread = np.nanquantile(self.sample.signal(cue), np.add.outer(_QUANTILES, (-0.06, 0.06)))
        return [0.0] * bool(levels[0] <= 0 < levels[-1]) + [roundest(*pair) for pair in spread.tolist()]

    def equal(self, cue: Cue, code: float) -> Cue:
        if code == ABSENT:
            return make("missing", cue)
        if cue.is_event:
            return cue if code else negation(cue)
        feature = self.sample.circuit.meaning(cue)
        return make("is", cue, spelling(feature.decode(code)) if feature.kind == "category" else float(code))

    def above(self, cue: Cue, threshold: float) -> Cue:
        levels = self.levels(cue)
        place = int(np.searchsorted(levels, np.float32(threshold), side="right"))
        if place == 0:
            return negation(make("missing", cue))
        if place == len(levels):
            return NEVER
        if len(levels) == 2:
            return self.equal(cue, levels[1])
        return make("above", cue, roundest(float(levels[place - 1]), float(levels[place])))

    def opposite(self, event: Cue) -> Cue:
        if event.operator == "is" and len(levels := self.levels(event.inputs[0])) == 2:
            return next(e for level in levels if (e := self.equal(event.inputs[0], level)) != event)
        return negation(event)

    def branches(self, tree: Trees, columns: Sequence[Cue]) -> Iterator[tuple[int, list[Cue]]]:
        """Each node with the events on the way to it, nearest the root first."""
        tests: dict[int, Cue] = {}
        for node, path in sorted(tree.paths(), key=lambda pair: len(pair[1])):
            if path and (above := path[-1][0]) not in tests:
                test = self.equal if tree.equals[above] else self.above
                tests[above] = test(columns[tree.columns[above]], tree.thresholds[above])
            yield node, [tests[above] if yes else self.opposite(tests[above]) for above, yes in path]


def conjunction(events: Sequence[Cue]) -> Cue:
    """All the events at once, without those that a later one makes needless."""
    needed = [a for place, a in enumerate(events) if not any(_implies(b, a) for b in events[place + 1 :])]
    joined = needed[0] if needed else ALWAYS
    for event in needed[1:]:
        joined = make("and", joined, event)
    return joined


def _implies(later: Cue, earlier: Cue) -> bool:
    """Down a tree, each test of a signal narrows the ones before it."""
    if earlier.operator == "not":
        denied = earlier.inputs[0]
        return denied.operator in ("is", "missing") and (later.operator, later.inputs) == (
            "is",
            denied.inputs,
        )
    bound = earlier.operator in ("above", "at_most")
    return bound and later.inputs == earlier.inputs and later.operator in (earlier.operator, "is")
