"""A digest of all that Numba builds into a kernel: its code, and the kernels and constants that it names."""

from collections.abc import Iterator
from enum import EnumMeta
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
import xxhash
from numba.extending import is_jitted

# Numba has its own versions of what these offer, so their version numbers say all.
_LIBRARIES = ("numba", "numpy", "math")


def fingerprint(value: Any) -> str:
    """A digest that is the same in every process. Comments, line numbers and file times do not count."""
    return xxhash.xxh3_64_hexdigest(repr(_describe(value, set())).encode())


def _describe(value: Any, seen: set[FunctionType]) -> Any:
    """The value as nested lists, whose `repr` holds no address. `seen` has the functions described so far."""
    parts = _parts(value, seen)
    if parts is None:
        return value
    return [_describe(part, seen) for part in parts]


def _parts(value: Any, seen: set[FunctionType]) -> list[Any] | None:
    """What a value is made of, or None if its `repr` says so."""
    if is_jitted(value):
        return [value.py_func, value.targetoptions]
    match value:
        case FunctionType():
            return _function_parts(value, seen)
        case CodeType():
            return [value.co_code, value.co_consts, value.co_names, value.co_varnames]
        case ModuleType():
            return [value.__name__]
        case EnumMeta():
            return [value.__name__, dict(value.__members__)]
        case type():  # a named tuple's fields are compiled to positions
            return [repr(value), getattr(value, "_fields", ()), getattr(value, "_field_defaults", {})]
        case np.ndarray():
            return [str(value.dtype), value.shape, value.tobytes()]
        case numba.types.BaseTuple():
            return [getattr(value, "instance_class", None), *value.types]  # type: ignore[attr-defined]
        case tuple() | list():
            return [repr(getattr(value, "_fields", type(value))), *value]
        case dict():
            return sorted(value.items(), key=lambda item: str(item[0]))
        case frozenset():
            return sorted(value, key=repr)
    return None


def _function_parts(function: FunctionType, seen: set[FunctionType]) -> list[Any]:
    name = [function.__module__, function.__qualname__]
    if function in seen or _is_library(function.__module__):
        return name
    seen.add(function)
    closure = [cell.cell_contents for cell in function.__closure__ or ()]
    named = list(_named_values(function.__globals__, sorted(_names(function.__code__)), set()))
    return [*name, function.__code__, function.__defaults__, closure, named]


def _names(code: CodeType) -> set[str]:
    """The global names and attributes that the code uses, inner functions included."""
    inner = [_names(each) for each in code.co_consts if isinstance(each, CodeType)]
    return set(code.co_names).union(*inner)


def _named_values(namespace: dict[str, Any], names: list[str], entered: set[ModuleType]) -> Iterator[Any]:
    """What the names mean in a namespace, and in the modules that they name there."""
    for name in names:
        if name not in namespace:
            continue
        value = namespace[name]
        yield name, value
        if isinstance(value, ModuleType) and value not in entered and not _is_library(value.__name__):
            entered.add(value)
            yield from _named_values(vars(value), names, entered)


def _is_library(module: str | None) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES
