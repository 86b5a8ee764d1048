"""Learning a machine from traces: state merging makes a draft, and local search repairs it."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from watchlearn.induction.automata.hypothesis import Hypothesis
from watchlearn.induction.automata.merging import Criteria, Merger
from watchlearn.induction.automata.repair import Repair
from watchlearn.induction.automata.traces import Traces

MOST_STATES = 200
_MOST_SLIPS = 0.15  # no machine is drafted for traces with a greater `slip_rate`
_NO_SLIPS = 1e-7  # a slip rate at which merging refuses any conflict
# At this slip rate merging leaves too few states, which is easier to repair than too many.
_SOME_SLIPS = 0.005
_LENIENT = Criteria(0.1, 10.0)  # with these criteria merging adds hardly any state
_SPARE = 2  # the first annealing begins with this many times the draft's states
_ERROR_PENALTY = 10.0  # further nats for each error, if the traces show no slips
_MOST_ROUNDS = 8
_MOST_WORK = 250_000  # the most rounds times steps
_PATIENCE = 2  # repair stops after this many rounds in a row without progress
_PROGRESS = 0.01  # the share of the description length that a round must save
_MOVES = 30  # the most splits and joins in a round
_MERGED_STEPS = 100_000  # the most steps that all mergings in one round may read


class MachineLearner:
    """Learns machines from some traces.

    Attributes:
        slip_rate: the share of steps whose label differs from earlier ones after the same symbols.
    """

    def __init__(self, traces: Traces, random: np.random.Generator) -> None:
        self.traces = traces
        self._merger = Merger(traces, MOST_STATES)
        self.slip_rate = self._merger.slip_rate()
        self._repair = Repair(random)
        self._strict = Repair(random, 0.0 if self.slip_rate else _ERROR_PENALTY)

    @cached_property
    def draft(self) -> Hypothesis | None:
        """The result of greedy merging. None if one state does as well, or if the slip rate is too high."""
        memoryless = Hypothesis.of_one_state(self.traces)
        if self.slip_rate > min(_MOST_SLIPS, memoryless.error_rate / 2) or not memoryless.n_errors:
            return None
        rates = dict.fromkeys(max(self.slip_rate, least) for least in (_SOME_SLIPS, _NO_SLIPS))
        merged = [self._merger.complete(self._merger.prefix_states(1), Criteria(rate)) for rate in rates]
        best = min([memoryless, *filter(None, merged)], key=self._repair.length)
        return self._repair.settled(best) if len(best) > 1 else None

    def learned(self) -> Hypothesis:
        """The draft after repair. A second start, from the top of the prefix tree, competes with it."""
        best = self.draft
        assert best
        prefix = self._merger.prefix_states(min(_SPARE * len(best), MOST_STATES // 2))
        if rival := self._merger.complete(prefix, _LENIENT):
            best = min(best, self._repair.annealed(rival), key=self._repair.length)
        failures = 0
        for _ in range(min(_MOST_ROUNDS, _MOST_WORK // len(self.traces))):
            before = best.description_length
            rival = self._repair.annealed(self._repair.perturbed(best))
            best = self._climbed(min(best, rival, key=self._repair.length), self._repair)
            failures = failures + 1 if best.description_length > (1 - _PROGRESS) * before else 0
            if failures == (_PATIENCE if best.n_errors else 1):
                break
        return best

    def finished(self, hypothesis: Hypothesis) -> Hypothesis:
        """A hypothesis after a last local search, in which errors cost more if there are no slips."""
        return self._climbed(self._strict.settled(hypothesis), self._strict)

    def _climbed(self, best: Hypothesis, repair: Repair) -> Hypothesis:
        best = repair.split_and_joined(best, min(_MOVES, 2 * len(best)))
        n_mergings = min(_MERGED_STEPS // len(self.traces), 2 * len(best))
        return repair.merged_again(best, n_mergings, self._merger, max(self.slip_rate, _NO_SLIPS))
