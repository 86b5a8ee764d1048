"""The shapes of an observation's arrays, which its features' names do not tell.

Only they can say whether an array of shape (1, 3) is one observation, or a batch of one.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

Shapes = Mapping[str, tuple[int, ...]]  # by dotted name; the whole observation's name is ""
STACKED = (-1,)  # an object set that comes as arrays with a row for each object


def shapes_of_observations(observations: Any) -> Shapes:
    """The shapes of the first observation's arrays of several axes. Flat ones may be a table's rows."""
    if not isinstance(observations, list | tuple | np.ndarray) or not np.iterable(observations):
        return {}
    first = next(iter(observations), None)
    return {name: shape for name, shape in array_shapes(first) if len(shape) > 1}


def array_shapes(value: Any, name: str = "") -> Iterator[tuple[str, tuple[int, ...]]]:
    """The name and shape of each array in a value."""
    if isinstance(value, Mapping | tuple):
        for path, part in named_parts(value, name):
            yield from array_shapes(part, path)
    elif isinstance(value, np.ndarray):
        yield name, value.shape


def named_parts(value: Mapping[Any, Any] | tuple[Any, ...], name: str) -> list[tuple[str, Any]]:
    """The parts of a dict or a tuple, each with the name that `flatten` gives it."""
    if isinstance(value, Mapping):
        return [(f"{name}.{key}" if name else str(key), part) for key, part in value.items()]
    return [(f"{name}.{place}" if name else f"x{place}", part) for place, part in enumerate(value, 1)]
