"""Some cues, ready to follow whole runs or one episode. A part that several share is computed once."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import HEADER, KEY_CELLS, NO_KEY, Input, Result, State
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.operators import logic
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.runs.schema import Schema


class _Call(NamedTuple):
    """One step function, with the slots that it reads and the slot that it writes."""

    step: Callable[..., Any]
    arguments: Callable[[list[Any]], Sequence[Any]]
    slot: int


class Circuit:
    """Cues as a sequence of calls on a list of slots, each of which holds a value, a constant or a state.

    Raises:
        InputError: if a cue names something that the schema lacks.
    """

    def __init__(self, cues: Sequence[Cue], schema: Schema) -> None:
        self.cues = tuple(cues)
        self.meanings = Meanings(schema)
        self.nominal = [self.meanings.is_nominal(cue) for cue in cues]
        self.initial: list[Any] = []  # the slots before a run's first step
        self.stateful: list[int] = []  # the slots that carry over from step to step
        self.readers: list[tuple[int, Callable[[Moment], float]]] = []
        self.calls: list[_Call] = []
        self._slots: dict[Cue, int] = {}
        self.outputs = _getter([self._slot_of(cue) for cue in cues])

    def __contains__(self, cue: Cue) -> bool:
        return cue in self._slots

    def columns(self, cases: Arrays) -> np.ndarray:
        """The cues' signals as (cues, cases)."""
        return Signals.of(cases, self.meanings).stacked(self.cues)

    def decode(self, values: np.ndarray) -> list[Any]:
        """One step's values as a person reads them."""
        return [self.meanings.decode(*each) for each in zip(self.cues, values.tolist(), strict=True)]

    def _slot_of(self, cue: Cue) -> int:
        if cue not in self._slots:
            if cue.operator.source:
                self._slots[cue] = self._new_slot(math.nan)
                self.readers.append((self._slots[cue], self.meanings.source(cue).value))
            else:
                self._slots[cue] = self._add_call(cue)
        return self._slots[cue]

    def _add_call(self, cue: Cue) -> int:
        operator = cue.operator
        assert operator.step
        constants = self.meanings.constants(cue)
        arguments = [self._input_slot(*each) for each in self.meanings.inputs(cue)]
        arguments += map(self._new_slot, constants)
        slot = self._new_slot(operator.start(*constants), stateful=operator.state is State.PREVIOUS)
        if operator.state is State.PREVIOUS:
            arguments.insert(0, slot)
        elif operator.state is State.CELLS:
            arguments.insert(0, self._new_slot(_Cells(dict.fromkeys(range(HEADER), 0.0)), stateful=True))
        self.calls.append(_Call(operator.step, _getter(arguments), slot))
        return slot

    def _input_slot(self, kind: Input, cue: Cue) -> int:
        if kind in (Input.EVENT, Input.RESET) and cue.operator.result is not Result.EVENT:
            return self._slot_of(logic.above(cue, 0.0))
        if kind is not Input.KEY:
            return self._slot_of(cue)
        arguments = _getter([self._new_slot({}, stateful=True), self._slot_of(cue)])
        self.calls.append(_Call(_place_of_key, arguments, self._new_slot(NO_KEY)))
        return self.calls[-1].slot

    def _new_slot(self, value: Any, stateful: bool = False) -> int:
        if stateful:
            self.stateful.append(len(self.initial))
        self.initial.append(value)
        return len(self.initial) - 1


class Tracker:
    """A circuit's values in one episode, at a constant cost a step."""

    def __init__(self, circuit: Circuit, state: Sequence[np.ndarray] | None = None) -> None:
        self._circuit = circuit
        self._slots = [type(each)(each) if isinstance(each, dict) else each for each in circuit.initial]
        if state is not None:
            self._restore(state)

    def step(self, moment: Moment) -> Sequence[float]:
        """The cues' values at the next step."""
        slots = self._slots
        for slot, read in self._circuit.readers:
            slots[slot] = float(read(moment))
        for step, arguments, slot in self._circuit.calls:
            slots[slot] = step(*arguments(slots))
        return self._circuit.outputs(slots)

    def state(self) -> list[np.ndarray]:
        """What it remembers: for each stateful slot, a number, or the places and values of its cells."""
        held = (self._slots[slot] for slot in self._circuit.stateful)
        return [
            np.array([*each, *each.values()] if isinstance(each, dict) else [each], np.float64)
            for each in held
        ]

    def _restore(self, state: Sequence[np.ndarray]) -> None:
        for slot, saved in zip(self._circuit.stateful, state, strict=True):
            held = self._slots[slot]
            if not isinstance(held, dict):
                self._slots[slot] = float(saved.item())
                continue
            places, values = saved.reshape(2, -1).tolist()
            held.update(zip(places, values if isinstance(held, _Cells) else map(int, values), strict=True))


class _Cells(dict[float, float]):
    """A state's cells. Only those that were written take room."""

    def __missing__(self, place: float) -> float:
        return math.nan


def _place_of_key(places: dict[float, int], key: float) -> int:
    if key != key:
        return NO_KEY
    return places.setdefault(key, HEADER + KEY_CELLS * len(places))


def _getter(slots: Sequence[int]) -> Callable[[list[Any]], Sequence[Any]]:
    """A function that gives some slots' values as a sequence, as `itemgetter` does for two or more."""
    if len(slots) > 1:
        return itemgetter(*slots)
    return itemgetter(slice(slots[0], slots[0] + 1) if slots else slice(0))
