"""A candidate machine: a table of transitions, with the outputs that fit some traces best."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from watchlearn._base.compiled import in_place
from watchlearn.induction.automata.traces import UNKNOWN, Traces
from watchlearn.induction.objective import errors_length
from watchlearn.programs.mealy import MealyMachine, table_cost

_MISMATCH = 4  # each output that differs lowers the similarity of two states by this much


class Hypothesis:
    """A machine on some traces. Arrays are by state and symbol, and states are in breadth-first order.

    Attributes:
        targets, outputs: `UNKNOWN` where no step took the transition; an output needs a scored step.
        origins: each state's number in the table that was given.
        counts: how often each label occurred at each transition.
        n_errors: the number of scored steps whose label is not their transition's output.
    """

    def __init__(self, traces: Traces, targets: np.ndarray) -> None:
        self.traces = traces
        self._taken, counts = traces.replay(targets)
        visits = counts.sum(axis=2)
        staying = np.arange(len(targets))[:, None]
        targets = np.where(visits > 0, np.where(targets == UNKNOWN, staying, targets), UNKNOWN)
        order = breadth_first(targets)
        self.targets = renumbered(targets, order)
        self.origins = np.array(order)
        self.visits = visits[order]
        self.counts = counts[order, :, :-1]
        # A tie goes to the symbol's commoner label.
        likeliest = (self.counts - 1e-3 * traces.surprisals).argmax(axis=2)
        hits = np.take_along_axis(self.counts, likeliest[..., None], axis=2)[..., 0]
        self.outputs = np.where(hits > 0, likeliest, UNKNOWN)
        self.n_errors = traces.n_scored - int(hits.sum())

    @classmethod
    def of_one_state(cls, traces: Traces) -> Hypothesis:
        return cls(traces, np.zeros((1, traces.n_symbols), np.int32))

    def __len__(self) -> int:
        return len(self.targets)

    @property
    def error_rate(self) -> float:
        return self.n_errors / max(self.traces.n_scored, 1)

    @cached_property
    def cost(self) -> float:
        """The nats to encode the transitions that were seen."""
        return table_cost(self.outputs, self.targets, self.traces.n_labels)

    @property
    def description_length(self) -> float:
        """The nats to encode the machine, and then the labels."""
        return self.cost + errors_length(self.n_errors, self.traces.n_scored, self.traces.n_labels)

    @cached_property
    def taken(self) -> np.ndarray:
        """The transition of each step, as a flat index."""
        numbers = np.empty((self.origins.max() + 1, self.traces.n_symbols), np.int32)
        numbers[self.origins] = np.arange(self.targets.size).reshape(self.targets.shape)
        return numbers.take(self._taken)

    @cached_property
    def errors(self) -> np.ndarray:
        """The steps that it gets wrong."""
        return np.flatnonzero(self.traces.is_scored & (self.outputs.take(self.taken) != self.traces.labels))

    @cached_property
    def similarity(self) -> np.ndarray:
        """For each pair of states, the number of equal outputs and targets, less a penalty for others."""
        ends = np.where(self.targets == np.arange(len(self))[:, None], len(self), self.targets)
        similarity = np.zeros((len(self), len(self)))
        _compare(self.outputs, ends, similarity)
        return similarity

    @cached_property
    def completed(self) -> tuple[np.ndarray, np.ndarray]:
        """The outputs and targets, with each unseen transition copied from the most similar state."""
        is_seen = self.outputs != UNKNOWN
        states, symbols = np.nonzero(~is_seen)
        outputs = self.outputs.copy()
        targets = self.targets.copy()
        if len(states):
            models = np.where(is_seen.T[symbols], self.similarity[states], -np.inf).argmax(axis=1)
            outputs[states, symbols] = np.maximum(self.outputs[models, symbols], 0)
            ends = self.targets[models, symbols]
            ends = np.where((ends == models) | (ends == UNKNOWN), states, ends)
            targets[states, symbols] = np.where(self.visits[states, symbols], targets[states, symbols], ends)
        return outputs, targets

    def is_wrong(self, traces: Traces) -> np.ndarray:
        """Whether the completed machine errs at each step of any traces."""
        outputs, targets = self.completed
        return traces.is_scored & (outputs.ravel()[traces.transitions(targets)] != traces.labels)

    def machine(self, symbols: Sequence[Any], values: Sequence[Any], other: bool = True) -> MealyMachine:
        """The completed machine, given what the symbols and labels stand for.

        Args:
            other: whether an unlisted symbol takes a state's commonest transition. If not, it is ignored.
        """
        outputs, targets = self.completed
        table = {}
        for state in range(len(self)):
            pairs = zip(outputs[state].tolist(), targets[state].tolist(), strict=True)
            row = [(values[output], target) for output, target in pairs]
            table[state] = dict(zip(symbols, row, strict=True))
            if other:
                # A symbol that was seen only in the first state need not be listed in the other states.
                is_seen = (self.visits[state] > 0) | (self.visits[1:] > 0).any(axis=0)
                seen = {each: row[place] for place, each in enumerate(symbols) if is_seen[place]}
                table[state] = seen | {...: Counter(seen.values() or row).most_common(1)[0][0]}
        return MealyMachine.of(table).in_order()


@in_place
def _compare(outputs: np.ndarray, ends: np.ndarray, similarity: np.ndarray) -> None:
    for one in range(len(outputs)):
        for other in range(len(outputs)):
            for symbol in range(outputs.shape[1]):
                if outputs[one, symbol] != UNKNOWN and outputs[other, symbol] != UNKNOWN:
                    is_same = outputs[one, symbol] == outputs[other, symbol]
                    similarity[one, other] += (
                        1 + (ends[one, symbol] == ends[other, symbol]) if is_same else -_MISMATCH
                    )


def breadth_first(targets: np.ndarray, start: int = 0) -> list[int]:
    """The states that can be reached from one, in the order of their discovery."""
    rows = targets.tolist()
    order = [start]
    found = {start, UNKNOWN}
    for state in order:
        for target in rows[state]:
            if target not in found:
                found.add(target)
                order.append(target)
    return order


def renumbered(targets: np.ndarray, order: list[int]) -> np.ndarray:
    """The table of some states, in a new order."""
    numbers = np.full(len(targets) + 1, UNKNOWN, np.int32)
    numbers[order] = range(len(order))
    return numbers[targets[order]]
