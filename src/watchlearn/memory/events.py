"""The events and values from which cues are proposed, found in the data and in the tree that stands."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise, permutations

import numpy as np

from watchlearn.memory import inputs
from watchlearn.memory.cue import ACTION, NEVER, Cue, cost, lag, make, negation
from watchlearn.memory.judge import Verdict
from watchlearn.memory.sample import Sample
from watchlearn.memory.trees import ABSENT, LEAF
from watchlearn.runs.columns import spelling

FEW = 12  # a signal with at most this many values has an event for each
_MAX_VALUES = 16
_MAX_EVENTS = 160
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


class Vocabulary:
    """What one round of the search has to work with.

    Attributes:
        values: signals worth remembering, those that the tree uses first.
        keys: those of them that have few values.
        numbers: those that have an order and more than two values.
        atoms: tests of one value.
        events: the atoms, and the combinations that the tree or a change suggests. No two are the same signal.
    """

    def __init__(
        self, sample: Sample, verdicts: Sequence[Verdict], actions: bool, inner: Sequence[Cue] = ()
    ) -> None:
        self.sample, self._seen = sample, set[bytes]()
        self._levels: dict[Cue, np.ndarray] = {}
        latest = verdicts[-1]
        used = [verdict.columns[f] for verdict in verdicts for f in verdict.fitted[0].used()]
        past = inputs.remembered(sample.schema) if actions else []
        values = dict.fromkeys([*past, *latest.cues, *used, *inner, *latest.judge.present])
        self.values = [cue for cue in values if len(self.levels(cue)) > 1][:_MAX_VALUES]
        self.keys = [cue for cue in self.values if self._is_key(cue)]
        self.numbers = [
            c for c in self.values if len(self.levels(c)) > 2 and not sample.circuit.is_nominal(c)
        ]
        paths = [path for verdict in verdicts for path in self._paths(verdict)]
        tested = [path[-1] for path in paths]
        each = [event for cue in self.values if cue in self.keys for event in self.tests(cue)]
        sizes = [event for cue in self.values if cue not in self.keys for event in self.tests(cue)]
        self.atoms = self.distinct([*each, *tested[:24], *sizes])[:_MAX_EVENTS]
        joined = [conjunction(path[-depth:]) for depth in (2, 3) for path in paths[:24] if len(path) >= depth]
        self.events = self.atoms + self.distinct([*self._changes(), *self._sets(), *joined])[:_MAX_EVENTS]

    def levels(self, cue: Cue) -> np.ndarray:
        """A signal's distinct values, in order."""
        if cue not in self._levels:
            signal = self.sample.signal(cue)
            self._levels[cue] = np.unique(signal[~np.isnan(signal)])
        return self._levels[cue]

    def distinct(self, events: Iterable[Cue]) -> list[Cue]:
        """Those that sometimes hold, sometimes do not, and differ from every event before them."""
        kept = []
        for event in events:
            holds = self.sample.signal(event) > 0
            key = np.packbits(holds).tobytes()
            if key not in self._seen and 1 < np.count_nonzero(holds) < len(holds):
                self._seen.add(key)
                kept.append(event)
        return kept

    def tests(self, cue: Cue) -> list[Cue]:
        """The plain events of one signal."""
        if cue.is_event:
            return [cue, negation(cue)]
        signal, levels = self.sample.signal(cue), self.levels(cue)
        missing = make("missing", cue)
        gaps = [missing, negation(missing)] if np.isnan(signal).sum() > len(self.sample.starts) else []
        if self.sample.circuit.is_nominal(cue) or len(levels) <= FEW:
            counts = np.bincount(np.searchsorted(levels, signal[~np.isnan(signal)]))
            return [
                self.equal(cue, levels[i]) for i in np.sort(np.argsort(-counts, kind="stable")[: 2 * FEW])
            ] + gaps
        spread = np.nanquantile(signal, np.add.outer(_QUANTILES, (-0.06, 0.06)))
        bounds = [0.0] * bool(levels[0] <= 0 < levels[-1]) + [roundest(*pair) for pair in spread.tolist()]
        return gaps + [make(side, cue, bound) for bound in bounds for side in ("above", "at_most")]

    def equal(self, cue: Cue, code: float) -> Cue:
        if code == ABSENT:
            return make("missing", cue)
        if cue.is_event:
            return cue if code else negation(cue)
        feature = self.sample.circuit.meaning(cue)
        return make("is", cue, spelling(feature.decode(code)) if feature.kind == "category" else float(code))

    def above(self, cue: Cue, threshold: float) -> Cue:
        """The event that a signal is above a threshold, in its simplest words."""
        levels = self.levels(cue)
        place = int(np.searchsorted(levels, np.float32(threshold), side="right"))
        if place == 0:
            return negation(make("missing", cue))
        if place == len(levels):
            return NEVER
        if len(levels) == 2:
            return self.equal(cue, levels[1])
        return make("above", cue, roundest(float(levels[place - 1]), float(levels[place])))

    def _is_key(self, cue: Cue) -> bool:
        return self.sample.circuit.is_nominal(cue) or len(self.levels(cue)) <= FEW

    def _paths(self, verdict: Verdict) -> Iterator[list[Cue]]:
        """The events on the way to each node, nearest the root first."""
        tree = verdict.fitted[0]
        tests = {}
        for node in np.flatnonzero(tree.columns != LEAF)[:40]:
            cue, threshold = verdict.columns[tree.columns[node]], tree.thresholds[node]
            tests[node] = self.equal(cue, threshold) if tree.equals[node] else self.above(cue, threshold)
        for _, path in sorted(tree.paths(), key=lambda pair: len(pair[1])):
            if path and all(node in tests for node, _ in path):
                yield [tests[node] if answer else self._opposite(tests[node]) for node, answer in path]

    def _opposite(self, event: Cue) -> Cue:
        if event.operator == "is" and len(levels := self.levels(event.inputs[0])) == 2:
            return next(e for level in levels if (e := self.equal(event.inputs[0], level)) != event)
        return negation(event)

    def _changes(self) -> Iterator[Cue]:
        for cue in self.keys:
            yield negation(make("same", cue, lag(cue)))
        for cue in self.numbers:
            yield make("above", make("minus", cue, lag(cue)), 0.0)
            yield make("above", make("minus", lag(cue), cue), 0.0)

    def _sets(self) -> Iterator[Cue]:
        """That a signal has any but one of its values, one of two, or lies past one of its few."""
        for cue in self.keys:
            tests = self.tests(cue)
            if len(tests) > 2:
                yield from map(negation, tests)
            if cue in self.numbers:
                for level in self.levels(cue)[1:-2]:
                    yield from (self.above(cue, level), negation(self.above(cue, level)))
            elif 3 < len(tests) <= 6:
                yield from (make("or", a, b) for a, b in combinations(tests, 2))

    def compounds(self, atoms: Sequence[Cue], most: int) -> list[Cue]:
        """Two events at once, an event that has just begun, and one event right after another."""
        pairs = [(a, b) for a, b in combinations(atoms, 2) if a.inputs != b.inputs or a.operator != "is"]
        events = [make("and", a, b) for a, b in pairs]
        events += [make("and", a, lag(self._opposite(a))) for a in atoms]
        events += [
            make("and", lag(a), b) for a, b in (*permutations(atoms, 2), *zip(atoms, atoms, strict=True))
        ]
        events += [make("or", a, b) for a, b in pairs if ACTION not in a.inputs]
        return self.distinct(sorted(events, key=cost)[:most])


def conjunction(events: Sequence[Cue]) -> Cue:
    """All the events at once, without those that a later one on the same signal makes needless."""
    needed = [
        a
        for a, b in pairwise([*events, NEVER])
        if (a.operator, a.inputs) != (b.operator, b.inputs) or a.operator == "not"
    ]
    joined = needed[0]
    for event in needed[1:]:
        joined = make("and", joined, event)
    return joined
