"""Cues compiled to a table of nodes, in which a part that several share is computed once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.programs import kernels
from watchlearn.programs.cue import NEVER, Cue
from watchlearn.programs.inputs import LARGEST, Input, input_of
from watchlearn.programs.operators import OPERATORS
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.runs.columns import offsets_of
from watchlearn.runs.schema import Feature, Schema

Node = tuple[float, ...]
_BLOCK = 1 << 14


class Circuit:
    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.nodes: list[Node] = []
        self.inputs: dict[int, Input] = {}
        self.tables = np.zeros(1, np.int64)
        self._places: dict[Cue, int] = {}
        self.place(NEVER)  # row 0 stands in for the inputs that an operator does not take

    def place(self, cue: Cue) -> int:
        """The row of a cue's node, which is added after those of its inputs if it is new."""
        if (found := self._places.get(cue)) is None:
            node = self.node(cue)
            found = self._places[cue] = len(self.nodes)
            if node[kernels.CODE] == kernels.INPUT:
                self.inputs[found] = input_of(cue, self.schema)
            self.nodes.append(node)
        return found

    def node(self, cue: Cue) -> Node:
        """A cue's node, with its inputs added but not itself."""
        code, inputs, constants = OPERATORS[cue.operator].code, cue.inputs, cue.constants
        if code == kernels.INPUT:
            constants = ()
        elif code == kernels.IS:
            constants = (self.meaning(inputs[0]).encode(constants[0]),)
        elif code == kernels.PLUS and len(inputs) > 2:
            inputs, constants = (Cue("blend", inputs[:-1], constants[:-1]), inputs[-1]), (1, constants[-1])
        elif code == kernels.MACHINE:
            constants = (self._table(constants), constants[0])
        elif kernels.LAG <= code <= kernels.RECENT and not 1 <= constants[0] <= kernels.MAX_REACH:
            raise InputError(f"{cue.operator} reaches {constants[0]} steps. Give 1 to {kernels.MAX_REACH:,}.")
        return (code, *(*map(self.place, inputs), 0, 0, 0)[:3], *(*constants, 0, 0)[:2])

    def meaning(self, cue: Cue) -> Feature:
        """What a cue's values are: a feature to encode and decode them by."""
        origin = cue.origin
        gives = OPERATORS[origin.operator].gives
        return (
            self.inputs[self.place(origin)].feature
            if gives == "input"
            else Feature(origin.operator, "number")
        )

    def is_nominal(self, cue: Cue) -> bool:
        """Whether its values have no order."""
        return cue.origin.operator == "machine" or self.meaning(cue).kind == "category"

    def decode(self, cue: Cue, value: float) -> Any:
        if cue.is_event:
            return bool(value > 0)
        if value == kernels.LONG_AGO and cue.origin.operator in ("since", "ago"):
            return "never"
        decoded = self.meaning(cue).decode(value if value >= -LARGEST else np.nan)
        if isinstance(decoded, float):
            return int(decoded) if decoded.is_integer() else float(str(np.float32(decoded)))
        return decoded

    def _table(self, constants: tuple[int, ...]) -> int:
        states, *targets = constants
        if len(targets) % states or not all(0 <= target < states for target in targets):
            raise ValueError("a machine's table does not fit its states")
        start, self.tables = len(self.tables), np.append(self.tables, [len(targets) // states, *targets])
        return start


def input_column(source: Input, cases: Arrays, steps: slice | np.ndarray = slice(None)) -> np.ndarray:
    return np.clip(source.column(cases)[steps], -LARGEST, LARGEST).astype(np.float32, copy=False)


class Program:
    """Some cues, ready to follow whole runs or an episode."""

    def __init__(self, cues: Sequence[Cue], schema: Schema) -> None:
        self.cues, self.circuit = tuple(cues), Circuit(schema)
        self.outputs = np.array([self.circuit.place(cue) for cue in cues], np.int64)
        self.nominal = [self.circuit.is_nominal(cue) for cue in cues]
        self.nodes = np.array(self.circuit.nodes, np.float64)
        self.places = offsets_of(
            [kernels.state_size(*node[[kernels.CODE, kernels.P]]) for node in self.nodes]
        )

    def columns(self, cases: Arrays) -> np.ndarray:
        """(cues, cases). Runs go through in blocks, so that the cues' parts take no memory per case."""
        inputs = {place: input_column(each, cases) for place, each in self.circuit.inputs.items()}
        out = np.empty((len(self.cues), len(cases)), np.float32)
        signals = np.zeros((len(self.nodes), min(_BLOCK, len(cases))), np.float32)
        for start, stop in zip(cases.starts[:-1].tolist(), cases.starts[1:].tolist(), strict=True):
            state = np.zeros(self.places[-1])
            for first in range(start, stop, _BLOCK):
                steps = min(_BLOCK, stop - first)
                for place, column in inputs.items():
                    signals[place, :steps] = column[first : first + steps]
                kernels.advance(self.nodes, self.circuit.tables, signals, steps, self.places, state)
                out[:, first : first + steps] = signals[self.outputs, :steps]
        return out

    def decode(self, values: np.ndarray) -> list[Any]:
        return [
            self.circuit.decode(cue, value) for cue, value in zip(self.cues, values.tolist(), strict=True)
        ]


class Tracker:
    """A program's values in one episode, at a constant cost a step."""

    def __init__(self, program: Program) -> None:
        self._program, self._state = program, np.zeros(program.places[-1])
        self._signals = np.zeros((len(program.nodes), 1), np.float32)
        self._values = self._signals[:, 0]
        self._inputs = [(place, each.value) for place, each in program.circuit.inputs.items()]

    def step(self, moment: Moment) -> np.ndarray:
        program = self._program
        for place, value in self._inputs:
            self._values[place] = min(max(value(moment), -LARGEST), LARGEST)
        kernels.advance(program.nodes, program.circuit.tables, self._signals, 1, program.places, self._state)
        return self._values[program.outputs]
