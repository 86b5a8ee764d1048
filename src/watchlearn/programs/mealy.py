"""Mealy machines as values."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from watchlearn._base.messages import InputError

MAX_TRANSITIONS = 1_000_000  # states times symbols
CONCENTRATION = 2.0  # the prior's pseudo-count for what a symbol does, over all outputs or all targets


class Transition(NamedTuple):
    output: int  # its place among the machine's outputs
    target: int


@dataclass(frozen=True)
class MealyMachine:
    """A state machine that answers each symbol with an output, and then moves. It starts in state 0.

    Attributes:
        symbols, outputs: the values that it takes and gives.
        transitions: for each state, a transition for each symbol, and a last one for any other value.
    """

    symbols: tuple[Any, ...]
    outputs: tuple[Any, ...]
    transitions: tuple[tuple[Transition, ...], ...]

    def __post_init__(self) -> None:
        # Kernels do not check their bounds.
        fits = all(len(row) == len(self.symbols) + 1 for row in self.transitions)
        for output, target in (each for row in self.transitions for each in row):
            fits &= output in range(len(self.outputs)) and target in range(len(self))
        if not (fits and self.transitions):
            raise ValueError("a machine's transitions do not fit its states")

    def __len__(self) -> int:
        return len(self.transitions)

    @classmethod
    def of(cls, table: Mapping[Any, Mapping[Any, tuple[Any, Any]]]) -> MealyMachine:
        """A machine from `{state: {symbol: (output, target)}}`, which begins with the first state.

        The symbol `...` stands for all others. A state without it answers those with None, and stays.
        """
        numbers = {state: number for number, state in enumerate(table)}
        others = {state: row.get(..., (None, state)) for state, row in table.items()}
        # In this one order, a machine equals the machine that its text reads back as.
        listed = {symbol for state, row in table.items() for symbol in row if row[symbol] != others[state]}
        symbols = tuple(sorted(listed, key=_order))
        if len(numbers) * len(symbols) > MAX_TRANSITIONS:
            raise InputError(f"A machine has more than {MAX_TRANSITIONS:,} transitions. Give a smaller one.")
        rows = [
            [*(row.get(each, others[state]) for each in symbols), others[state]]
            for state, row in table.items()
        ]
        for _, target in (each for row in rows for each in row):
            if target not in numbers:
                raise InputError(f"A machine moves to the state {target!r}, which it lacks. Add that state.")
        outputs = tuple(sorted({output for row in rows for output, _ in row}, key=_order))
        places = {output: place for place, output in enumerate(outputs)}
        transitions = (tuple(Transition(places[out], numbers[target]) for out, target in row) for row in rows)
        return cls(symbols, outputs, tuple(transitions))

    def edges(self, state: int) -> Iterator[tuple[list[Any], Any, int]]:
        """A state's distinct transitions, as symbols, output and target. The last is for `[...]`."""
        *listed, other = self.transitions[state]
        symbols: dict[Transition, list[Any]] = {}
        for symbol, transition in zip(self.symbols, listed, strict=True):
            if transition != other:
                symbols.setdefault(transition, []).append(symbol)
        symbols[other] = [...]
        for (output, target), shared in symbols.items():
            yield shared, self.outputs[output], target

    def telling_edges(self, name: Callable[[int, list[Any]], Any]) -> MealyMachine:
        """The same machine, whose output names the edge that it takes, from that edge's state and symbols."""
        table: dict[int, dict[Any, tuple[Any, int]]] = {state: {} for state in range(len(self))}
        for state, row in table.items():
            for symbols, _, target in self.edges(state):
                row |= dict.fromkeys(symbols, (name(state, symbols), target))
        return MealyMachine.of(table)

    def in_order(self) -> MealyMachine:
        """The states that can be reached, numbered breadth first, in the order of the machine's text."""
        order = [0]
        numbers = {0: 0}
        table: dict[int, dict[Any, tuple[Any, int]]] = {}
        for state in order:
            row = table[numbers[state]] = {}
            for symbols, output, target in self.edges(state):
                if target not in numbers:
                    numbers[target] = len(order)
                    order.append(target)
                row |= dict.fromkeys(symbols, (output, numbers[target]))
        return MealyMachine.of(table)


def table_cost(outputs: np.ndarray, targets: np.ndarray, n_outputs: int) -> float:
    """The nats to encode a machine's arrays by state and symbol. A negative output is left out.

    A transition is cheap if other states do the same on its symbol, where staying counts as one target.
    Either the output is sent first and the target given it, or the reverse, whichever is shorter.
    """
    n_states = len(targets)
    states, symbols = np.nonzero(outputs >= 0)
    outputs = outputs[states, symbols]
    targets = targets[states, symbols]
    aims = np.where(targets == states, n_states, targets)
    aim_shares = np.append(np.full(n_states, 0.5 / max(n_states - 1, 1)), 0.5 if n_states > 1 else 1.0)
    output_shares = np.full(n_outputs, 1 / n_outputs)
    output_first = _adaptive_cost(symbols, outputs, output_shares)
    output_first += _adaptive_cost(symbols * n_outputs + outputs, aims, aim_shares)
    target_first = _adaptive_cost(symbols, aims, aim_shares) + _adaptive_cost(targets, outputs, output_shares)
    # Any numbering of the states after the first would do.
    shortest = min(output_first, target_first) - math.lgamma(n_states)
    return max(shortest, 0.0) + math.log(2 * n_states * (n_states + 1))


def _adaptive_cost(contexts: np.ndarray, values: np.ndarray, shares: np.ndarray) -> float:
    """The nats of some values, each given the earlier ones in its context, under a Dirichlet prior."""
    keys = np.sort(contexts * len(shares) + values)
    places = np.arange(len(keys))
    same_value = places - np.searchsorted(keys, keys)
    same_context = places - np.searchsorted(keys, keys - keys % len(shares))
    chances = (same_value + CONCENTRATION * shares[keys % len(shares)]) / (same_context + CONCENTRATION)
    return float(-np.log(chances).sum())


def _order(value: Any) -> tuple[Any, ...]:
    """A sort key for values of mixed types, with the numbers first."""
    if isinstance(value, tuple):
        return 2, [_order(each) for each in value]
    return (0, value) if isinstance(value, int | float) else (1, repr(value))
