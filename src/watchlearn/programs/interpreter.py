"""The one kernel that runs any program over whole runs, for many settings of its holes at once.

A *register* holds one value for each setting, side by side, and an instruction loops over those. So the cost
of finding the next instruction is shared, and plain arithmetic is vectorised. `tape.py` makes the
instructions.
"""

import inspect
import math
from collections.abc import Callable
from functools import cache

import numpy as np

from watchlearn._base.compiled import in_place, inner
from watchlearn.programs.constants import Table
from watchlearn.programs.cue import OPERATORS, Operator
from watchlearn.programs.kinds import HEADER, KEY_CELLS, NO_KEY, Input, State
from watchlearn.programs.operators.machines import Transitions

# The fields of an instruction. Its arguments are registers, or the places of tables.
CODE, OUT, PLACE, BASE, SIZE, ARGUMENTS = range(6)
MOST_ARGUMENTS = 8
MOST_KEYS = 1_024  # values of a key that depends on a hole or on the cue that it is the key of

# The codes that are no operators. Each uses a state in memory, at BASE plus the value of the register PLACE.
# That value is negated, less 1, at the first step of a run or of a key.
LOAD, STORE, FIND_KEY, FIND_GROUP = range(4)
COMPUTED = [
    each for each in OPERATORS.values() if each.step and (each.operands or each.clocks or each.memory)
]
CODES = {each: code for code, each in enumerate(COMPUTED, FIND_GROUP + 1)}

_FIELDS = {"CODE": CODE, "OUT": OUT, "PLACE": PLACE, "BASE": BASE, "SIZE": SIZE}
_FIELDS |= {"LOAD": LOAD, "STORE": STORE, "FIND_KEY": FIND_KEY, "FIND_GROUP": FIND_GROUP}
_FIELDS |= {"HEADER": HEADER, "KEY_CELLS": KEY_CELLS, "NO_KEY": NO_KEY}

_KERNEL = """
def interpret(
    code, starts, inputs, input_registers, outputs, output_registers, initial, r, memory, tables, shapes
):
    lanes = u(outputs.shape[2])
    is_full = False
    for run in range(len(starts) - 1):
        for cell in range(len(r)):
            r[cell] = initial[cell]
        for t in range(starts[run], starts[run + 1]):
            for row in range(len(input_registers)):
                out = u(input_registers[row]) * lanes
                value = inputs[row, t]
                for lane in range(lanes):
                    r[out + lane] = value
            for i in range(len(code)):
                kind = code[i, {CODE}]
                out = u(code[i, {OUT}]) * lanes
                where = u(code[i, {PLACE}]) * lanes
{arguments}
                if kind == {LOAD}:
                    for lane in range(lanes):
                        place = int(r[where + lane])
                        r[out + lane] = r[a0 + lane] if place < 0 else memory[lane, code[i, {BASE}] + place]
                elif kind == {STORE}:
                    for lane in range(lanes):
                        place = int(r[where + lane])
                        memory[lane, code[i, {BASE}] + max(place, -place - 1)] = r[a0 + lane]
                elif kind == {FIND_KEY} or kind == {FIND_GROUP}:
                    for lane in range(lanes):
                        cells = memory[lane, first_cell(memory[lane], code[i, {BASE}], r[where + lane], 0) :]
                        key = r[a0 + lane]
                        known = cells[0]
                        found = index_of(cells, key)
                        is_full |= cells[1] > 0
                        if kind == {FIND_KEY}:
                            r[out + lane] = {HEADER} + {KEY_CELLS} * found if key == key else {NO_KEY}
                        else:
                            place = found * code[i, {SIZE}]
                            r[out + lane] = place if cells[0] == known else -place - 1
{operators}
            for row in range(len(output_registers)):
                out = u(output_registers[row]) * lanes
                for lane in range(lanes):
                    outputs[row, t, lane] = r[out + lane]
    return is_full
"""
_OPERATOR = """\
                elif kind == {code}:
                    for lane in range(lanes):
                        r[out + lane] = step_{code}({arguments})
"""


@cache
def interpreter() -> Callable[..., bool]:
    """The kernel, which is compiled when it is first called. It gives whether a table of keys overflowed."""
    arguments = (f"a{place} = u(code[i, {ARGUMENTS + place}]) * lanes" for place in range(MOST_ARGUMENTS))
    source = _KERNEL.format(
        arguments="\n".join(" " * 16 + each for each in arguments),
        operators="".join(
            _OPERATOR.format(code=code, arguments=_arguments(each)) for each, code in CODES.items()
        ),
        **_FIELDS,
    )
    scope = {"__name__": __name__, "u": np.uint64, "first_cell": _first_cell, "index_of": _index_of}
    scope |= {f"step_{code}": inner(each.step) for each, code in CODES.items() if each.step}
    exec(compile(source, __file__, "exec"), scope)
    return in_place(scope["interpret"])  # type: ignore[arg-type]


def _arguments(operator: Operator) -> str:
    """What the kernel passes to an operator's step function."""
    assert operator.step
    names = list(inspect.signature(operator.step).parameters)
    passed = []
    if operator.state is State.CELLS:
        first = f"first_cell(memory[lane], code[i, {BASE}], r[where + lane], code[i, {SIZE}])"
        passed.append(f"memory[lane, {first} :]")
        names = names[1:]
    for place, name in enumerate(names):
        kind = operator.operands.get(name) or operator.constants.get(name)
        value = f"r[a{place} + lane]"
        if isinstance(kind, Table | Transitions):
            table = f"code[i, {ARGUMENTS + place}]"
            value = f"tables[{table}, : shapes[{table}, 0], : shapes[{table}, 1]]"
        passed.append(
            f"{value} > 0"
            if kind in (Input.EVENT, Input.RESET)
            else f"int({value})"
            if kind is Input.KEY
            else value
        )
    return ", ".join(passed)


@inner
def _first_cell(memory: np.ndarray, base: int, place: float, emptied: int) -> int:
    """Where a state begins. At its first step, the header and so many cells after it are emptied."""
    first = base + int(max(place, -place - 1))
    if place < 0:
        for cell in range(HEADER + emptied):
            memory[first + cell] = 0.0 if cell < HEADER else math.nan
    return first


@inner
def _index_of(cells: np.ndarray, key: float) -> int:
    """A key's place in a table, to which a new one is added. Cell 0 counts, and cell 1 tells of overflow."""
    count = int(cells[0])
    for place in range(count if key == key else 0):
        if cells[HEADER + place] == key:
            return place
    if key != key or count == MOST_KEYS:
        cells[1] += key == key
        return 0
    cells[HEADER + count] = key
    cells[0] += 1
    return count
