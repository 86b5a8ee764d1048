"""Each operator's step function, compiled into a loop over whole runs."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numba
import numpy as np

from watchlearn._base.compiled import in_place
from watchlearn.programs.cue import Operator
from watchlearn.programs.kinds import HEADER, Input, State

# Numba cannot cache a loop that takes its step as an argument, so each operator gets the loop's source.
_LOOP = """
def {name}_over_runs(starts, out, cells, first, {parameters}):
    for run in range(len(starts) - 1):
        previous = first
        for cell in range({header}):
            cells[cell] = 0.0
        for t in range(np.uint64(starts[run]), np.uint64(starts[run + 1])):
            previous = step({arguments}) + 0.0
            out[t] = previous
"""
_STATE_ARGUMENTS = {State.NONE: [], State.PREVIOUS: ["previous"], State.CELLS: ["cells"]}


@cache
def kernel_of(operator: Operator) -> Callable[..., None]:
    """An operator's kernel, which is compiled when it is first called.

    It takes the places where runs start, an array for the values, the cells of the state, the value before
    a run's first step, a signal for each input, and the encoded constants.
    """
    assert operator.step
    if operator.takes_arrays:
        return partial(_on_arrays, operator)
    arguments = list(_STATE_ARGUMENTS[operator.state])
    parameters = list(inspect.signature(operator.step).parameters)[len(arguments) :]
    for name in parameters:
        if name in operator.constants:
            arguments.append(f"{name}_")
        elif operator.operands.get(name) in (Input.EVENT, Input.RESET):
            arguments.append(f"{name}_[t] > 0")
        else:
            arguments.append(f"{name}_[t]")
    source = _LOOP.format(
        name=operator.name,
        header=HEADER if operator.state is State.CELLS else 0,
        parameters=", ".join(f"{name}_" for name in parameters),
        arguments=", ".join(arguments),
    )
    scope = {"__name__": __name__, "np": np, "step": numba.njit(inline="always")(operator.step)}
    exec(compile(source, __file__, "exec"), scope)
    return in_place(scope[f"{operator.name}_over_runs"])  # type: ignore[arg-type]


def _on_arrays(
    operator: Operator, starts: np.ndarray, out: np.ndarray, cells: np.ndarray, first: float, *arguments: Any
) -> None:
    """In place of a kernel, for a step that NumPy can apply to whole signals."""
    assert operator.step
    if Input.EVENT in operator.operands.values():
        arguments = tuple(signal > 0 for signal in arguments)
    with np.errstate(all="ignore"):
        out[:] = operator.step(*arguments)
