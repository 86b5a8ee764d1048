"""The decorator that turns a step function into an operator's record."""

import inspect
import math
from collections.abc import Callable
from typing import Any, get_type_hints

from watchlearn.programs.constants import Constant
from watchlearn.programs.cue import Operator
from watchlearn.programs.kinds import Input, Result, State


def operator(wording: str, cost: float, **fields: Any) -> Callable[[Callable[..., Any]], Operator]:
    """Define an operator by its value at one step.

    The annotations of the function's parameters, from `kinds`, declare its state, inputs and constants, in
    that order. A player calls the function as it stands, and Numba compiles it for whole runs. So it uses
    only arithmetic, `math` and indexing, and raises no error for any float. A missing value is NaN.

    Args:
        wording, cost, **fields: those of `Operator`. The result is an event if the function returns a
            bool, and else a number. The reach of an operator with a state is unbounded, unless given.
    """

    def define(step: Callable[..., Any]) -> Operator:
        hints = get_type_hints(step, include_extras=True)
        returned = hints.pop("return")
        kinds = {name: hint.__metadata__[0] for name, hint in hints.items()}
        state = next((kind for kind in kinds.values() if isinstance(kind, State)), State.NONE)
        parameters = inspect.signature(step).parameters.values()
        derived: dict[str, Any] = {
            "name": step.__name__.rstrip("_"),
            "result": Result.EVENT if returned is bool else Result.NUMBER,
            "operands": {n: k for n, k in kinds.items() if isinstance(k, Input) and k is not Input.CLOCK},
            "constants": {name: kind for name, kind in kinds.items() if isinstance(kind, Constant)},
            "defaults": {each.name: each.default for each in parameters if each.default is not each.empty},
        }
        if state is not State.NONE:
            derived["reach"] = lambda *constants: math.inf
        return Operator(wording=wording, cost=cost, step=step, state=state, **(derived | fields))

    return define
