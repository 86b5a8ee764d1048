"""Some cues as a flat list of instructions for the interpreter.

Only what must be computed step by step is on a tape: the parts that depend on a hole, or that lie on a
loop. Every other part is an input, whose whole signal is computed once.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.programs.constants import Whole
from watchlearn.programs.cue import Cue
from watchlearn.programs.holes import Hole, Site
from watchlearn.programs.interpreter import (
    CODES,
    FIND_GROUP,
    FIND_KEY,
    LOAD,
    MOST_ARGUMENTS,
    MOST_KEYS,
    STORE,
    interpreter,
)
from watchlearn.programs.kinds import HEADER, KEY_CELLS, Input, State
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.operators import arithmetic, expanded

_MOST_CELLS = 1 << 24  # of the memory of the settings that run at once
_CELLS_A_STEP = 2  # the most that any operator adds to its state in one step

Settings = Mapping[Site, np.ndarray]  # each hole's value in each setting


class Source(Protocol):
    """The signals of the cues that are not on a tape."""

    meanings: Meanings
    starts: np.ndarray

    def argument(self, kind: Input, cue: Cue) -> np.ndarray: ...

    def groups(self, key: Cue) -> np.ndarray: ...


def has_hole(cue: Cue) -> bool:
    """Whether one of a cue's own constants is a hole."""
    return any(isinstance(each, Hole) for each in cue.constants)


def inputs_of(cue: Cue, meanings: Meanings) -> list[Cue]:
    """The cues whose values a cue is computed from."""
    if cue.form:
        return [cue.form.expansion]
    if cue.operator is expanded.per_key:
        return [*inputs_of(cue.inputs[0], meanings), cue.inputs[1]]
    return [each for _, each in meanings.inputs(cue)]


def computed_by(cue: Cue) -> Cue:
    """The cue whose operator and constants give a cue's value. It is another where that has a key."""
    return cue.inputs[0] if cue.operator is expanded.per_key else cue


def users_of(cues: Sequence[Cue], meanings: Meanings) -> dict[Cue, list[Cue]]:
    """Some cues and all that they are computed from, each with the cues that read it."""
    users: dict[Cue, list[Cue]] = {cue: [] for cue in cues}
    waiting = list(users)
    while waiting:
        cue = waiting.pop()
        for each in inputs_of(cue, meanings):
            if each not in users:
                waiting.append(each)
            users.setdefault(each, []).append(cue)
    return users


def holes_of(cues: Sequence[Cue], meanings: Meanings) -> set[Site]:
    """The holes that some cues depend on."""
    parts = map(computed_by, users_of(cues, meanings))
    return {each.site for part in parts for each in part.constants if isinstance(each, Hole)}


class Tape:
    """Computes some cues at every step of a source, for any number of settings of their holes.

    Args:
        varies: picks the parts that must be on the tape. All that depends on those is too.
        fed_back: for some cues of the log, such as `action`, the cue whose last value takes their place.
        given: for some of the parts, a signal that is read in their place.

    Attributes:
        work: the instructions and the inputs of one step, as a measure of its time.
    """

    def __init__(
        self,
        cues: Sequence[Cue],
        source: Source,
        varies: Callable[[Cue], bool] = has_hole,
        fed_back: Mapping[Cue, Cue] | None = None,
        given: Mapping[Cue, np.ndarray] | None = None,
    ) -> None:
        self._stand_ins = own = fed_back or {}
        self._source = source
        self._meanings = source.meanings
        self._longest = int(np.diff(source.starts).max())
        self._inside = _depending(users_of(cues, self._meanings), lambda cue: cue in own or varies(cue))
        self._code: list[list[int]] = []
        self._initial: list[Callable[[Settings], Any]] = []  # of each register, at the start of a run
        self._inputs: dict[int, np.ndarray] = {}
        self._tables: list[np.ndarray] = []
        self._cells = 0
        self._registers: dict[Any, int] = {cue: self._input(each) for cue, each in (given or {}).items()}
        self._fed_back: list[tuple[Cue, int, int]] = []
        self._outputs = np.array([self._register(cue) for cue in cues])
        stores = [(self._register(cue), place, base) for cue, place, base in self._fed_back]
        for value, place, base in stores:
            self._add(STORE, [value], value, place, base)
        self.work = len(self._code) + len(self._inputs) + len(cues)

    def values(self, settings: Settings | None = None) -> np.ndarray:
        """(cues, steps, settings). Without holes there is one setting."""
        settings = settings or {}
        count = max(map(len, settings.values()), default=1)
        most = max(_MOST_CELLS // (self._cells + 1), 1)
        parts = [
            self._run(
                {site: each[first : first + most] for site, each in settings.items()},
                min(most, count - first),
            )
            for first in range(0, count, most)
        ]
        return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=2)

    def _run(self, settings: Settings, lanes: int) -> np.ndarray:
        code, inputs, input_registers, tables, shapes = self._arrays
        initial = np.empty((len(self._initial), lanes))
        for row, value in zip(initial, self._initial, strict=True):
            row[:] = value(settings)
        starts = self._source.starts
        outputs = np.empty((len(self._outputs), starts[-1], lanes))
        memory = np.full((lanes, self._cells + 1), np.nan)
        registers = np.empty(initial.size)
        arguments = (inputs, input_registers, outputs, self._outputs, initial.ravel(), registers, memory)
        if interpreter()(code, starts, *arguments, tables, shapes):
            raise InputError(
                f"A key that depends on a hole, or on its own cue, has more than {MOST_KEYS:,} values in one "
                "run. Take the key from the log."
            )
        return outputs

    @cached_property
    def _arrays(self) -> tuple[np.ndarray, ...]:
        shapes = np.array([each.shape for each in self._tables], np.int64).reshape(-1, 2)
        tables = np.zeros((len(shapes), *shapes.max(axis=0, initial=0)))
        for padded, table in zip(tables, self._tables, strict=True):
            padded[: table.shape[0], : table.shape[1]] = table
        code = np.array(self._code, np.int64).reshape(len(self._code), 5 + MOST_ARGUMENTS)
        inputs = np.array(list(self._inputs.values()), np.float64).reshape(
            len(self._inputs), self._source.starts[-1]
        )
        return code, inputs, np.array(list(self._inputs), np.int64), tables, shapes

    def _register(self, cue: Cue) -> int:
        if cue not in self._registers:
            self._registers[cue] = self._new_register(cue)
        return self._registers[cue]

    def _new_register(self, cue: Cue) -> int:
        if cue.operator is arithmetic.number:
            return self._constant(cue.constants[0])
        if cue not in self._inside:
            return self._input(self._source.argument(Input.VALUE, cue))
        if cue in self._stand_ins:
            return self._computed(expanded.fed_back(self._stand_ins[cue]), None)
        if cue.form:
            return self._register(cue.form.expansion)
        if cue.operator is expanded.per_key:
            return self._computed(*cue.inputs)
        return self._computed(cue, None)

    def _computed(self, cue: Cue, key: Cue | None) -> int:
        """The register of an operator's value. Its state is kept for each value of a key, if there is one."""
        operator = cue.operator
        constants = self._constants(cue)

        def start(settings: Settings) -> Any:
            return operator.start(*(_value(each, settings) for each in constants))

        if operator is expanded.fed_back:
            place, base = self._state(key, lambda steps: 1)
            self._fed_back.append((cue.inputs[0], place, base))
            return self._add(LOAD, [self._new(start)], self._new(), place, base)
        arguments = [self._argument(*each) for each in self._meanings.inputs(cue)]
        arguments += [
            self._table(each) if isinstance(each, np.ndarray) else self._constant(each) for each in constants
        ]
        if operator.state is State.NONE:
            return self._add(CODES[operator], arguments, self._new())
        if operator.state is State.CELLS:
            return self._with_cells(cue, key, arguments)
        out = self._new(start)
        if key is None:
            return self._add(CODES[operator], [out, *arguments], out)
        place, base = self._state(key, lambda steps: 1)
        self._add(LOAD, [self._new(start)], out, place, base)
        self._add(CODES[operator], [out, *arguments], out)
        return self._add(STORE, [out], out, place, base)

    def _with_cells(self, cue: Cue, key: Cue | None, arguments: list[int]) -> int:
        operator = cue.operator
        own_keys = [each for kind, each in self._meanings.inputs(cue) if kind is Input.KEY]
        kinds = operator.constants.values()
        largest = [
            kind.most if isinstance(each, Hole) and isinstance(kind, Whole) else each
            for kind, each in zip(kinds, self._constants(cue), strict=True)
        ]
        emptied = 0
        if own_keys and own_keys[0] in self._inside:
            size = emptied = KEY_CELLS * MOST_KEYS
        else:
            size = KEY_CELLS * (int(self._source.groups(own_keys[0]).max()) + 2) if own_keys else 0

        def cells(steps: int) -> int:
            return HEADER + max(size, min(operator.cells(steps, *largest), _CELLS_A_STEP * steps + 1))

        return self._add(CODES[operator], arguments, self._new(), *self._state(key, cells), emptied)

    def _state(self, key: Cue | None, cells: Callable[[int], int]) -> tuple[int, int]:
        """Room in memory for a state that needs some cells for so many steps.

        Gives the register with the place of the present key's state in that room, and the room's base.
        """
        if key is None:
            return self._first_steps(), self._room(cells(self._longest))
        if key in self._inside:
            size = cells(self._longest)
            return self._found(FIND_GROUP, key, size), self._room(size * min(MOST_KEYS, self._longest))
        groups = self._source.groups(key)
        _, firsts, counts = np.unique(groups, return_index=True, return_counts=True)
        distinct, which = np.unique(counts, return_inverse=True)
        sizes = np.array([cells(each) for each in distinct.tolist()])[which]
        # The keys of a run lie side by side, and every run uses the same room again.
        ends = np.cumsum(sizes)
        runs = self._source.starts.searchsorted(firsts, side="right")
        places = (ends - sizes) - (ends - sizes)[runs.searchsorted(runs)]
        signal = places[groups].astype(np.float64)
        signal[firsts] = -signal[firsts] - 1
        return self._input(signal), self._room(int((places + sizes).max()))

    def _argument(self, kind: Input, cue: Cue) -> int:
        if kind is not Input.KEY:
            return self._register(cue)
        return (
            self._found(FIND_KEY, cue, 0)
            if cue in self._inside
            else self._input(self._source.argument(kind, cue))
        )

    def _found(self, code: int, key: Cue, size: int) -> int:
        """The register with the place of a key that is itself on the tape."""
        return self._add(
            code,
            [self._register(key)],
            self._new(),
            self._first_steps(),
            self._room(HEADER + MOST_KEYS),
            size,
        )

    def _first_steps(self) -> int:
        """The register with the place of a state that has no key."""
        if None not in self._registers:
            signal = np.zeros(self._source.starts[-1])
            signal[self._source.starts[:-1]] = -1
            self._registers[None] = self._input(signal)
        return self._registers[None]

    def _constants(self, cue: Cue) -> list[Any]:
        pairs = zip(cue.constants, self._meanings.constants(cue), strict=True)
        return [given if isinstance(given, Hole) else encoded for given, encoded in pairs]

    def _constant(self, value: float) -> int:
        return self._new(lambda settings: _value(value, settings))

    def _table(self, table: np.ndarray) -> int:
        self._tables.append(table)
        return len(self._tables) - 1

    def _input(self, signal: np.ndarray) -> int:
        register = self._new()
        self._inputs[register] = signal
        return register

    def _new(self, initial: Callable[[Settings], Any] = lambda settings: 0.0) -> int:
        self._initial.append(initial)
        return len(self._initial) - 1

    def _room(self, cells: int) -> int:
        self._cells += cells
        return self._cells - cells

    def _add(
        self, code: int, arguments: list[int], out: int, place: int = 0, base: int = 0, size: int = 0
    ) -> int:
        self._code.append(
            [code, out, place, base, size, *arguments, *[0] * (MOST_ARGUMENTS - len(arguments))]
        )
        return out


def _value(constant: Any, settings: Settings) -> Any:
    return constant.sign * settings[constant.site] if isinstance(constant, Hole) else constant


def _depending(users: dict[Cue, list[Cue]], varies: Callable[[Cue], bool]) -> set[Cue]:
    """The cues that vary, and all that read them, directly or not."""
    found = {cue for cue in users if varies(computed_by(cue))}
    waiting = list(found)
    while waiting:
        new = set(users[waiting.pop()]) - found
        found |= new
        waiting += new
    return found
