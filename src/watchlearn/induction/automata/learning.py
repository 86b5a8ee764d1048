"""A machine from traces: merging, then repair."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from watchlearn.induction.automata.hypothesis import Hypothesis
from watchlearn.induction.automata.merging import Criteria, Merger
from watchlearn.induction.automata.repair import Repair
from watchlearn.induction.automata.traces import UNKNOWN, Traces

MOST_STATES = 200
_MOST_SLIPS = 0.15  # the share of steps that may disagree with earlier ones after the same symbols
_NO_SLIPS = 1e-7  # a slip rate at which merging refuses any conflict
_SOME_SLIPS = 0.005  # one at which it leaves too few states, which is easier to repair than too many
_SURCHARGE = 10.0  # nats for an error, where no two runs disagree
_MOST_MOVES = 1_000  # of one repair
_MOST_WORK = 40_000_000  # moves times steps


class MachineLearner:
    """Learns machines from some traces.

    Attributes:
        slip_rate: the share of steps whose label differs from earlier ones after the same symbols.
    """

    def __init__(self, traces: Traces, random: np.random.Generator) -> None:
        self.traces = traces
        self._random = random
        self._merger = Merger(traces, MOST_STATES)
        self.slip_rate = self._merger.slip_rate()
        self._tolerant = Repair(self._merger, max(self.slip_rate, _SOME_SLIPS), 0.0, random)

    @cached_property
    def draft(self) -> Hypothesis | None:
        """The result of greedy merging. None if it is no better than one state, or plainly no machine."""
        memoryless = Hypothesis.of_one_state(self.traces)
        if self.slip_rate > min(_MOST_SLIPS, memoryless.error_rate / 2) or not memoryless.n_errors:
            return None
        nothing = np.full((1, self.traces.n_symbols), UNKNOWN, np.int32)
        rates = dict.fromkeys(max(self.slip_rate, least) for least in (_SOME_SLIPS, _NO_SLIPS))
        merged = [self._merger.complete(nothing, Criteria(rate)) for rate in rates]
        drafts = [self._tolerant.settled(each) for each in merged if each]
        best = min([memoryless, *drafts], key=self._tolerant.length)
        return best if len(best) > 1 else None

    def repaired(self, start: Hypothesis, effort: float = 1.0) -> Hypothesis:
        """A hypothesis on these traces after repair. `effort` is a share of the usual moves."""
        n_moves = int(effort * min(_MOST_MOVES, _MOST_WORK / len(self.traces)))
        best = self._tolerant.improved(start, n_moves)
        if self.slip_rate or not best.n_errors:
            return best
        return Repair(self._merger, _NO_SLIPS, _SURCHARGE, self._random).improved(best, n_moves)
