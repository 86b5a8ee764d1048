"""The terms, resets and gates from which registers are made."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise, product

import numpy as np
import xxhash

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.registers.model import CONSTANT, Term
from watchlearn.induction.rounding import roundest
from watchlearn.programs.costs import cost, parts_of
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import LARGEST
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.operators.history import START, delayed
from watchlearn.programs.operators.timers import ELAPSED

_MOST_NUMBERS = 6  # the most numbers of the observation that are used
_MOST_TERMS = 320  # the most terms that are tried as inputs
_MOST_EVENTS = 80  # the most events that are tried as gates and as parts of a term
_MOST_RESETS = 32
_MOST_KNOWN_RESETS = 2
_MOST_SWITCHES = 3
_FEW_LEVELS = 6  # tests for single values of a number with more levels are not multiplied by other cues
_LEAST_STEPS = 4  # a term must differ from 0 at this many steps
_CLOSE = 0.7  # two numbers are subtracted if their difference has less than this share of either's spread
_COMMONEST_RESET = 0.6  # a reset must hold at less than this share of the steps
_PURE = 0.9  # a threshold is a switch if this share of the steps beyond it have one action
_LEAST_SWITCHED = 20  # and if there are this many such steps


class Terms:
    """The parts that a register may be made of. Each list has the likeliest first.

    Attributes:
        known: the cues in use, and their parts.
        keys: the observation's categories, and its numbers with few values.
        partition_keys: the keys for which each value may have its own register.
        drifts: the terms by which a register fills or drains steadily, by the step or by the second.
        inputs: the terms that a register may add up. An action is paired with the observation it answered.
        present: the terms that a register may be compared with.
        events: the events that may turn one term, or all terms, on and off.
        switches: events such as `x <= 90`, where `x > 90` alone decides the action, as an outlier may.
        resets: the events that may empty a register.
        known_resets: those of them that the cues in use already heed.
    """

    def __init__(self, conditions: Conditions, values: Sequence[Cue], salient: Sequence[Cue]) -> None:
        self.conditions = conditions
        self.sample = conditions.sample
        self.known = parts_of(cue for cue in values if cue.operands)
        self._signals: dict[Cue, np.ndarray] = {}
        self._costs: dict[Term, float] = {}
        self._collect([cue for cue in values if len(conditions.levels(cue)) > 1])
        self.partition_keys = [cue for cue in self.keys if len(conditions.levels(cue)) > 2]
        self.partition_keys.sort(key=lambda cue: (conditions.is_number(cue), -len(conditions.levels(cue))))
        self.drifts = [CONSTANT, (ELAPSED,)] if conditions.is_uneven else [CONSTANT]
        self.inputs = self._distinct(self._inputs())[:_MOST_TERMS]
        self.input_costs = np.array([self.cost(term) for term in self.inputs])
        self.present = self._distinct((cue,) for cue in (*self._numbers, *self._names, *self._acts))
        events = [*self._acts, *self._names, *self.switches, *salient, *self._ranges]
        self.events = self._distinct_events(events)[:_MOST_EVENTS]
        changes = [logic.not_(logic.same(cue, delayed(cue))) for cue in self.keys]
        resets = self._distinct_events([*self._acts, *self._names, *salient, *changes, *self._levels])
        self.resets = [event for event in resets if self.signal(event).mean() < _COMMONEST_RESET][
            :_MOST_RESETS
        ]
        self.known_resets = [event for event in self.resets if event in salient][:_MOST_KNOWN_RESETS]

    def cost(self, term: Term) -> float:
        """The nats to name a term and to add it."""
        if term not in self._costs:
            self._costs[term] = sum(1 + cost(cue, self.known) for cue in term)
        return self._costs[term]

    def signal(self, cue: Cue) -> np.ndarray:
        """A cue's signal, with 0 for a missing or infinite value, which a register does not add."""
        if cue not in self._signals:
            signal = self.sample.signals[cue]
            self._signals[cue] = np.where(np.abs(signal) < LARGEST, signal, 0).astype(np.float32)
        return self._signals[cue]

    def _collect(self, values: Sequence[Cue]) -> None:
        """Sort values into numbers, and into events on names, on levels, on ranges and on actions."""
        conditions = self.conditions
        observed = [cue for cue in values if not cue.remembers]
        numbers = [cue for cue in observed if conditions.is_number(cue)][:_MOST_NUMBERS]
        differences = [arithmetic.minus(*pair) for pair in combinations(numbers, 2) if self._are_close(*pair)]
        self._numbers = list(dict.fromkeys(differences + numbers))
        self.keys = [cue for cue in observed if conditions.is_key(cue)]
        fine = [cue for cue in self.keys if cue in numbers and len(conditions.levels(cue)) > _FEW_LEVELS]
        self._names = [event for cue in self.keys if cue not in fine for event in conditions.tests(cue)]
        self._levels = [event for cue in fine for event in conditions.tests(cue)]
        done = [cue for cue in values if cue.operator.reads_actions]
        self._acts = [event for cue in done if conditions.is_key(cue) for event in conditions.tests(cue)]
        self._amounts = [cue for cue in done if not conditions.is_key(cue)]
        self._ranges = [event for cue in self._numbers for event in self._thresholds(cue)]
        measured = [*map(arithmetic.abs_, differences), *self._numbers]
        self.switches = [event for cue in measured for event in self._switches(cue)][:_MOST_SWITCHES]

    def _are_close(self, first: Cue, second: Cue) -> bool:
        left = self.signal(first)
        right = self.signal(second)
        return bool((left - right).std() < _CLOSE * min(left.std(), right.std()))

    def _thresholds(self, cue: Cue) -> list[Cue]:
        conditions = self.conditions
        if conditions.is_key(cue):
            return [conditions.above(cue, level) for level in conditions.levels(cue)[:-1]]
        return [logic.above(cue, bound) for bound in conditions.bounds(cue)]

    def _hinges(self, cue: Cue) -> list[float]:
        """Round values of `k` to try in `max(cue - k, 0)`: the cue's thresholds, and one between each two."""
        bounds = [] if self.conditions.is_key(cue) else sorted(self.conditions.bounds(cue))
        return bounds + [
            roundest((3 * low + high) / 4, (low + 3 * high) / 4) for low, high in pairwise(bounds)
        ]

    def _switches(self, cue: Cue) -> Iterator[Cue]:
        """For each end of a number's range that has one rare action, the event of not being at that end."""
        signal = self.sample.signals[cue]
        labels = self.sample.labels
        rising = np.argsort(signal)[: np.count_nonzero(np.isfinite(signal))]
        for side in (-1, 1) if len(rising) > 2 * _LEAST_SWITCHED else ():
            order = rising[::side]
            label = np.bincount(labels[order[:_LEAST_SWITCHED]]).argmax()
            lead = np.cumsum(np.where(labels[order] == label, 1 - _PURE, -_PURE))
            last = int(lead.argmax())
            if last >= _LEAST_SWITCHED and lead[last] > 0 and (labels == label).mean() < 0.5:
                above = self.conditions.above(cue, signal[order[min(last + (side < 0), len(order) - 1)]])
                yield self.conditions.opposite(above) if side < 0 else above

    def _inputs(self) -> Iterator[Term]:
        seen = [*self._numbers, *self._names]
        earlier = [delayed(cue) for cue in seen]
        yield from self.drifts
        yield from (
            (cue,) for cue in (*seen, *self._acts, *self._amounts, *self._ranges, *self._levels, START)
        )
        yield from product(earlier, self._acts)
        yield from (pair for pair in product(self._numbers, self._names) if pair[0] not in pair[1].operands)
        yield from ((cue, cue) for cue in self._numbers)
        yield from ((cue,) for cue in earlier)
        if self.conditions.is_uneven:
            yield from product([ELAPSED], [*self._acts, *seen, *earlier])
        yield from product(self._names, self._acts)
        yield from ((excess(cue, bound),) for cue in self._numbers for bound in self._hinges(cue))
        yield from combinations(self._names, 2)
        yield from product(self._names, self._ranges)

    def _distinct_events(self, events: Iterable[Cue]) -> list[Cue]:
        return [event for (event,) in self._distinct((event,) for event in events)]

    def _distinct(self, terms: Iterable[Term]) -> list[Term]:
        """The cheapest of the terms that share a signal. A term that is nearly always 0 is left out."""
        kept: dict[int, Term] = {}
        for term in terms:
            signal = np.ones(len(self.sample), np.float32)
            for cue in term:
                signal *= self.signal(cue)
            if np.count_nonzero(signal != 0) >= _LEAST_STEPS:
                content = xxhash.xxh3_64_intdigest((signal + 0).data)
                kept[content] = min(kept.get(content, term), term, key=self.cost)
            if len(kept) >= _MOST_TERMS:
                break
        return list(kept.values())


def excess(number: Cue, bound: float) -> Cue:
    """How far a number is above a bound, or else 0."""
    beyond = arithmetic.minus(number, arithmetic.number(bound)) if bound else number
    return arithmetic.max_(beyond, arithmetic.number(0.0))
