"""Mealy machines as values."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from watchlearn._base.messages import InputError

MAX_TRANSITIONS = 1_000_000  # states times symbols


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


def _order(value: Any) -> tuple[Any, ...]:
    """A sort key for values of mixed types, with the numbers first."""
    if isinstance(value, tuple):
        return 2, [_order(each) for each in value]
    return (0, value) if isinstance(value, int | float) else (1, repr(value))
