"""The terms, resets and gates from which registers are made."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product

import numpy as np
import xxhash

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.solvers.registers.model import CONSTANT, Term
from watchlearn.programs.costs import cost, parts_of
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import LARGEST
from watchlearn.programs.operators import arithmetic, logic, timers
from watchlearn.programs.operators.history import START, delayed
from watchlearn.programs.operators.timers import ELAPSED

_MOST_NUMBERS = 6  # of the observation
_MOST_TERMS = 360  # that are screened as inputs
_MOST_EVENTS = 96  # that are screened as gates and as parts of a term
_MOST_RESETS = 40
_LEAST_STEPS = 4  # at which a term is not 0
_CLOSE = 0.7  # two numbers are subtracted if that leaves less than this share of the lesser spread
_COMMONEST_RESET = 0.6  # as a share of the steps
_TIMERS = (timers.since, timers.held, timers.streak, timers.seconds_since, timers.seconds_held)


class Terms:
    """What some values and events offer to registers. Each list has the cheapest first.

    Attributes:
        drifts: the terms by which a register fills or drains of itself.
        inputs: what a register may add up. What the expert did is paired with what it then saw.
        present: what it may be set against.
        events: what may switch one term, or all, on and off.
        resets: what may empty it.
        keys: values of which each may have its own register.
    """

    def __init__(self, conditions: Conditions, values: Sequence[Cue], salient: Sequence[Cue]) -> None:
        self.conditions = conditions
        self.sample = conditions.sample
        self._known = parts_of(cue for cue in values if cue.operands)
        observed = [cue for cue in values if not cue.remembers]
        numbers = [cue for cue in observed if conditions.is_number(cue)][:_MOST_NUMBERS]
        differences = [arithmetic.minus(*pair) for pair in combinations(numbers, 2) if self._are_close(*pair)]
        self._numbers = list(dict.fromkeys(differences + numbers))
        keys = [cue for cue in observed if conditions.is_key(cue)]
        self._names = [event for cue in keys for event in conditions.tests(cue)]
        done = [cue for cue in values if cue.operator.reads_actions]
        self._acts = [event for cue in done if conditions.is_key(cue) for event in conditions.tests(cue)]
        self._amounts = [cue for cue in done if not conditions.is_key(cue)]
        measured = [*self._numbers, *map(arithmetic.abs_, differences)]
        self._ranges = [event for cue in dict.fromkeys(measured) for event in self._thresholds(cue)]
        self.drifts = [CONSTANT, (ELAPSED,)] if conditions.is_uneven else [CONSTANT]
        self.inputs = self._distinct(self._inputs())[:_MOST_TERMS]
        self.input_costs = [self.cost(term) for term in self.inputs]
        waits = [cue for cue in values if cue.operator in _TIMERS]
        self.present = self._distinct((cue,) for cue in (*self._numbers, *self._names, *self._acts, *waits))
        states = [event for event in salient if event.operands]
        self.events = self._distinct_events([*self._acts, *self._names, *self._ranges, *states])[
            :_MOST_EVENTS
        ]
        self.resets = self._resets(keys, salient)
        self.keys = [cue for cue in observed if self.sample.meanings.is_nominal(cue) or cue in keys]

    def cost(self, term: Term) -> float:
        """The nats to name a term and to add it."""
        return sum(1 + cost(cue, self._known) for cue in term)

    def signal(self, cue: Cue) -> np.ndarray:
        """A cue's signal, with 0 for what a register passes over."""
        signal = self.sample.signals[cue]
        return np.where(np.abs(signal) < LARGEST, signal, 0).astype(np.float32)

    def _are_close(self, first: Cue, second: Cue) -> bool:
        left = self.signal(first)
        right = self.signal(second)
        return bool((left - right).std() < _CLOSE * min(left.std(), right.std()))

    def _thresholds(self, cue: Cue) -> list[Cue]:
        conditions = self.conditions
        if conditions.is_key(cue):
            return [conditions.above(cue, level) for level in conditions.levels(cue)[:-1]]
        return [logic.above(cue, bound) for bound in conditions.bounds(cue)]

    def _inputs(self) -> Iterator[Term]:
        seen = [*self._numbers, *self._names]
        earlier = [delayed(cue) for cue in seen]
        yield from self.drifts
        yield from ((cue,) for cue in (*seen, *self._ranges, *self._acts, *self._amounts, *earlier, START))
        yield from ((cue, cue) for cue in self._numbers)
        yield from product(earlier, self._acts)
        yield from product(self._names, self._acts)
        yield from (pair for pair in product(self._numbers, self._names) if pair[0] not in pair[1].operands)
        if self.conditions.is_uneven:
            yield from product([ELAPSED], [*self._acts, *seen, *earlier])
        yield from combinations(self._names, 2)

    def _resets(self, keys: list[Cue], salient: Sequence[Cue]) -> list[Cue]:
        changes = [logic.not_(logic.same(cue, delayed(cue))) for cue in keys]
        events = [*self._acts, *salient, *self._names, *changes]
        rare = [event for event in events if self.signal(event).mean() < _COMMONEST_RESET]
        kept = set(self._distinct_events(rare))
        return [event for event in dict.fromkeys(rare) if event in kept][:_MOST_RESETS]

    def _distinct_events(self, events: Iterable[Cue]) -> list[Cue]:
        return [event for (event,) in self._distinct((event,) for event in events)]

    def _distinct(self, terms: Iterable[Term]) -> list[Term]:
        """The cheapest term with each signal, unless that is nearly always 0."""
        signals: dict[Cue, np.ndarray] = {}
        kept: dict[int, Term] = {}
        for term in sorted(terms, key=self.cost):
            signal = np.ones(len(self.sample), np.float32)
            for cue in term:
                if cue not in signals:
                    signals[cue] = self.signal(cue)
                signal *= signals[cue]
            if np.count_nonzero(signal != 0) >= _LEAST_STEPS:
                kept.setdefault(xxhash.xxh3_64_intdigest(signal.data), term)
        return list(kept.values())
