"""The events and values from which cues are proposed, found in the data and in the tree that stands."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice, pairwise, permutations, product

import numpy as np

from watchlearn.induction.search.conditions import Conditions, conjunction
from watchlearn.induction.search.judge import Verdict
from watchlearn.induction.search.sample import Sample
from watchlearn.programs import inputs
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import ACTION, Cue, lag, make, negation

_MAX_VALUES = 16
_MAX_EVENTS = 160
_MAX_SIGHTS = 64


class Vocabulary(Conditions):
    """What one round of the search has to work with.

    Attributes:
        values: signals worth remembering, those that the tree uses first.
        keys: those of them that have few values.
        numbers: those that have an order and more than two values.
        atoms: tests of one value.
        minded: events that the expert is known to care about, which are likely to matter again.
        events: all those, and the combinations that the tree or a change suggests.
    """

    def __init__(
        self, sample: Sample, verdicts: Sequence[Verdict], actions: bool, inner: Sequence[Cue] = ()
    ) -> None:
        super().__init__(sample)
        self._seen: dict[bytes, float] = {}
        latest = verdicts[-1]
        self._present = latest.judge.present
        used = [verdict.columns[f] for verdict in verdicts for f in verdict.fitted[0].used()]
        past = inputs.remembered(sample.schema) if actions else []
        values = dict.fromkeys([*past, *latest.cues, *used, *inner, *latest.judge.present])
        self.values = [cue for cue in values if len(self.levels(cue)) > 1][:_MAX_VALUES]
        self.keys = [cue for cue in self.values if self.is_key(cue)]
        self.numbers = [
            c for c in self.values if len(self.levels(c)) > 2 and not sample.circuit.is_nominal(c)
        ]
        paths = [
            path
            for verdict in verdicts
            for _, path in islice(self.branches(verdict.fitted[0], verdict.columns), 1, 60)
        ]
        tested = [path[-1] for path in paths]
        each = [event for cue in self.values if cue in self.keys for event in self.tests(cue)]
        sizes = [event for cue in self.values if cue not in self.keys for event in self.tests(cue)]
        self.atoms = self.distinct([*each, *tested[:24], *sizes])[:_MAX_EVENTS]
        joined = [conjunction(path[-depth:]) for depth in (2, 3) for path in paths[:24] if len(path) >= depth]
        self.minded = list(dict.fromkeys(self._minded(latest, actions)))
        others = self.distinct([*self.minded, *self._changes(), *self._sets(), *joined])
        self.events = self.atoms + others[:_MAX_EVENTS]

    def is_whole(self, cue: Cue) -> bool:
        return bool((self.levels(cue) % 1 == 0).all())

    def comparable(self, key: Cue) -> list[Cue]:
        """The keys whose values mean what this one's do, itself included."""
        meaning = self.sample.circuit.meaning
        alike = (
            c for c in self.keys[:8] if meaning(c).values == meaning(key).values and len(self.levels(c)) > 2
        )
        return list(dict.fromkeys([key, *alike] if len(self.levels(key)) > 2 else [key]))

    @cached_property
    def sights(self) -> list[Cue]:
        """Events of the present alone: single tests, and those of two neighbouring columns, which often
        describe one thing.
        """
        groups = [self.tests(cue) for cue in self._present if cue in self.values]
        few = [pair for pair in pairwise(groups) if len(pair[0]) * len(pair[1]) <= 9]
        pairs = [make("and", *both) for pair in few for both in product(*pair)]
        return [*(event for group in groups for event in group), *pairs][:_MAX_SIGHTS]

    def _minded(self, verdict: Verdict, actions: bool) -> Iterator[Cue]:
        # What is remembered for a choice often starts afresh once the choice is made.
        labels = np.unique(self.sample.labels[verdict.judge.rows])
        if actions and len(labels) > 2 and self.sample.is_named:
            for pair in verdict.confused[:1]:
                yield make("or", *(self.equal(ACTION, labels[label]) for label in pair))
        for cue in verdict.cues:
            yield from (
                each for each in cue.inputs if each.is_event and each.inputs and cue.operator != "blend"
            )

    def distinct(self, events: Iterable[Cue]) -> list[Cue]:
        """Those that hold at some steps only, and differ from every earlier event that is as cheap."""
        kept = []
        for event in events:
            holds = self.sample.signal(event) > 0
            key = np.packbits(holds).tobytes()
            if cost(event) < self._seen.get(key, np.inf) and 1 < np.count_nonzero(holds) < len(holds):
                self._seen[key] = cost(event)
                kept.append(event)
        return kept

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
        events += [make("and", a, lag(self.opposite(a))) for a in atoms]
        events += [
            make("and", lag(a), b) for a, b in (*permutations(atoms, 2), *zip(atoms, atoms, strict=True))
        ]
        events += [make("or", a, b) for a, b in pairs if ACTION not in a.inputs]
        return self.distinct(sorted(events, key=cost)[:most])
