"""The values and events from which cues are proposed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.conditions import Conditions, conjunction
from watchlearn.induction.sample import Sample
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.operators.history import delayed
from watchlearn.programs.operators.logic import negation

_STEP_WORK = 3
_LIKE = 0.5  # of the gap between a reading's quartiles, by which those of a like reading may differ
_FEW_TESTS = 6  # of a key, whose unions are events too


class Vocabulary(Conditions):
    """What one round of the search makes cues from. Each list has the likeliest first.

    Args:
        in_use: the values that the model so far reads.
        others: more signals that are worth remembering. However many are in use, the first of these get room.
        paths: the tests on the way to each branch of the model so far.
        salient: events that the expert is known to care about, which are likely to matter again.

    Attributes:
        keys, numbers: the values that have few levels, and those that have an order and more than two.
        atoms: tests of one value.
        events: the atoms, the salient events, changes, sets of values, and the ends of the paths.
    """

    def __init__(
        self,
        sample: Sample,
        in_use: Iterable[Cue],
        others: Iterable[Cue],
        paths: Sequence[Sequence[Cue]],
        salient: Iterable[Cue],
        budget: Budget,
    ) -> None:
        super().__init__(sample)
        self.settings = settings = sample.settings
        self._cheapest: dict[bytes, float] = {}
        budget.spend(_STEP_WORK * len(sample))
        first = list(dict.fromkeys(in_use))
        room = settings.most_values - settings.tier_values[-1]
        values = dict.fromkeys([*first[:room], *others, *first[room:]])
        varying = [cue for cue in values if len(self.levels(cue)) > 1]
        self.values = varying[: settings.most_values]
        self.keys = [cue for cue in self.values if self.is_key(cue)]
        self.numbers = [cue for cue in self.values if self.is_number(cue)]
        self.salient = list(dict.fromkeys(salient))
        paths = paths[: settings.most_paths]
        of_keys = [event for cue in self.keys for event in self.tests(cue)]
        of_numbers = [event for cue in self.values if cue not in self.keys for event in self.tests(cue)]
        self.atoms = self.distinct([*of_keys, *(path[-1] for path in paths), *of_numbers])[
            : settings.most_events
        ]
        ends = [conjunction(path[-depth:]) for depth in (2, 3) for path in paths if len(path) >= depth]
        derived = self.distinct([*self.salient, *self._changes(), *self._sets(), *self.modes, *ends])
        self.events = self.atoms + derived[: settings.most_events]

    @cached_property
    def modes(self) -> list[Cue]:
        """That the previous action is one of a few, for the sets that the expert stays in longest."""
        previous = self.sample.target.previous
        if previous not in self.keys:
            return []
        levels = self.levels(previous)
        signal = self.sample.signals[previous]
        is_known = ~np.isnan(signal[:-1] + signal[1:])
        moves = np.zeros((len(levels), len(levels)))
        np.add.at(
            moves, tuple(np.searchsorted(levels, each[is_known]) for each in (signal[:-1], signal[1:])), 1
        )
        common = np.sort(np.argsort(-moves.sum(axis=1), kind="stable")[: self.settings.few_values]).tolist()

        def stickiness(members: tuple[int, ...]) -> float:
            """How much of the leaving that chance would bring about does not happen."""
            inside = moves[list(members)].sum()
            left = inside - moves[np.ix_(members, members)].sum()
            return 1 - left / max(inside * (1 - inside / moves.sum()), 1)

        sets = [each for size in (2, 3) if size < len(levels) for each in combinations(common, size)]
        chosen = [*combinations(common, 1), *sorted(sets, key=stickiness, reverse=True)]
        return [
            logic.any_of(self.equal(previous, levels[each]) for each in members)
            for members in chosen[: self.settings.most_modes]
        ]

    def comparable(self, key: Cue) -> list[Cue]:
        """The keys whose values are coded as this one's are, itself included. A flag stands alone."""
        if len(self.levels(key)) <= 2:
            return [key]
        feature = self.sample.meanings.feature
        alike = [cue for cue in self.keys if feature(cue).values == feature(key).values]
        return list(dict.fromkeys([key, *(cue for cue in alike if len(self.levels(cue)) > 2)]))

    def overlapping(self) -> Iterator[tuple[Cue, Cue]]:
        """The pairs of values that are coded alike, or are categories that share some of their names."""
        feature = self.sample.meanings.feature
        for first, second in combinations(self.keys, 2):
            shared = set(feature(first).values) & set(feature(second).values)
            if second in self.comparable(first) or (
                self.is_nominal(first) and self.is_nominal(second) and len(shared) > 1
            ):
                yield first, second

    def like_readings(self) -> list[Cue]:
        """The largest group of logged numbers with about the same quartiles, such as some servers' loads."""
        logged = [cue for cue in self.numbers if cue.operator.source and not cue.uses_actions]
        quartiles = {
            cue: np.nanquantile(self.sample.signals[cue], [0.25, 0.75], method="lower") for cue in logged
        }
        groups = [
            [cue for cue in logged if np.abs(quartiles[cue] - own).max() < _LIKE * np.ptp(own)]
            for own in quartiles.values()
            if np.isfinite(own).all()
        ]
        return max(groups, key=len, default=[])

    def distinct(self, events: Iterable[Cue]) -> list[Cue]:
        """The events that hold at some steps only, and differ from every earlier one that is as cheap."""
        kept = []
        for event in events:
            holds = self.sample.signals[event] > 0
            content = np.packbits(holds).tobytes()
            if cost(event) < self._cheapest.get(content, np.inf) and 1 < np.count_nonzero(holds) < len(holds):
                self._cheapest[content] = cost(event)
                kept.append(event)
        return kept

    def _changes(self) -> Iterator[Cue]:
        """That a key changes, and that a number rises or falls."""
        for cue in self.keys:
            yield logic.not_(logic.same(cue, delayed(cue)))
        for cue in self.numbers:
            yield logic.above(arithmetic.minus(cue, delayed(cue)), 0.0)
            yield logic.below(arithmetic.minus(cue, delayed(cue)), 0.0)

    def _sets(self) -> Iterator[Cue]:
        """That a key has any but one of its values, has one of two, or lies past one of its few."""
        for cue in self.keys:
            tests = self.tests(cue)
            if len(tests) > 2:
                yield from map(negation, tests)
            if cue in self.numbers:
                for level in self.levels(cue)[1:-2]:
                    yield self.above(cue, level)
                    yield negation(self.above(cue, level))
            elif 3 < len(tests) <= _FEW_TESTS:
                yield from (logic.or_(a, b) for a, b in combinations(tests, 2))
