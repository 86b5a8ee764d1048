"""Observations as users give them, turned into named columns."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.runs.columns import Categories, Column, Objects, column_of

MAX_FEATURES = 10_000
MAX_NESTING = 16
_SCALARS = frozenset({str, int, float, bool, type(None)})


def unnamed(count: int) -> list[str]:
    """The names of features that came without any."""
    return [f"x{place}" for place in range(1, count + 1)]


def flatten(observation: Any) -> dict[str, Any]:
    """One observation as names and plain values. A list of dicts stays, as an object set.

    What is nested gets a dotted name: `{"arm": {"joints": [3, 4]}}` has `arm.joints.1` and `arm.joints.2`.
    """
    flat: dict[str, Any] = {}
    if hasattr(observation, "items"):
        named = observation.items()
    else:
        is_row = isinstance(observation, list | tuple)
        values = observation if is_row else np.ravel(observation).tolist()
        named = zip(unnamed(len(values)), values, strict=True)
    for name, value in named:
        if type(value) in _SCALARS:
            flat[str(name)] = value
        else:
            _spread(str(name), value, flat, 1)
    return flat


def _spread(name: str, value: Any, flat: dict[str, Any], depth: int) -> None:
    """Add a nested value to `flat`, under dotted names."""
    if depth > MAX_NESTING:
        raise InputError(f"{name[:60]!r} is nested more than {MAX_NESTING} deep. Flatten the observation.")
    if isinstance(value, np.ndarray | np.generic):
        value = value.ravel().tolist() if value.ndim else value.item()
    if type(value) in _SCALARS:
        flat[name] = value
    elif isinstance(value, Mapping):
        for key, inner in value.items():
            _spread(f"{name}.{key}", inner, flat, depth + 1)
    elif isinstance(value, list | tuple) and all(isinstance(each, Mapping) for each in value):
        flat[name] = [_object(name, each, depth) for each in value]
    elif isinstance(value, list | tuple):
        for place, inner in enumerate(value, 1):
            _spread(f"{name}.{place}", inner, flat, depth + 1)
    else:
        flat[name] = scalar(value, repr(name))


def _object(name: str, attributes: Mapping[Any, Any], depth: int) -> dict[str, Any]:
    """One object of the set `name`, with flat attributes."""
    flat: dict[str, Any] = {}
    for key, value in attributes.items():
        if type(value) in _SCALARS:
            flat[str(key)] = value
            continue
        _spread(str(key), value, flat, depth + 1)
        if any(type(each) is list for each in flat.values()):
            raise InputError(f"An object in {name!r} holds objects of its own. Give them a set of their own.")
    return flat


def scalar(value: Any, what: str) -> Any:
    """A NumPy scalar, or a subclass such as an IntEnum, as the plain Python value that a file can hold."""
    if isinstance(value, np.generic):
        value = value.item()
    if type(value) in _SCALARS:
        return value
    for plain in (int, float, str):
        if isinstance(value, plain):
            return str.__str__(value) if plain is str else plain(value)
    raise InputError(f"{what} is a {type(value).__name__}. Give a number, a string or a boolean.")


def columns_of(observations: Any) -> dict[str, Column]:
    """Columns, copied from an array, a data frame, a dict of columns, or one observation a step."""
    if observations is None:
        return {}
    if hasattr(observations, "columns"):
        columns = _from_frame(observations)
    elif isinstance(observations, Mapping):
        columns = {str(name): _column(values, str(name)) for name, values in observations.items()}
    elif isinstance(observations, np.ndarray) and observations.dtype.kind != "O" and observations.size:
        table = observations.reshape(len(np.atleast_1d(observations)), -1)
        _check_width(table.shape[1])
        columns = {name: _column(table[:, j], name) for j, name in enumerate(unnamed(table.shape[1]))}
    elif isinstance(observations, Iterable) and not isinstance(observations, str):
        columns = _from_steps(list(observations))
    else:
        raise InputError(
            f"The observations are a {type(observations).__name__}. "
            "Give a (steps, features) array, a list of dicts or a DataFrame."
        )
    _check_width(len(columns))
    return columns


def _from_frame(frame: Any) -> dict[str, Column]:
    labels = list(frame.columns)
    if len(set(labels)) < len(labels):
        raise InputError("Two columns of the DataFrame have the same name. Rename one.")
    names = unnamed(len(labels)) if labels == list(range(len(labels))) else [str(each) for each in labels]
    return {name: _column(frame[label], name) for name, label in zip(names, labels, strict=True)}


def _from_steps(observations: list[Any]) -> dict[str, Column]:
    rows = [flatten(observation) for observation in observations]
    for step, (observation, row) in enumerate(zip(observations, rows, strict=True)):
        if not hasattr(observation, "items") and len(row) != len(rows[0]):
            raise InputError(
                f"Step {step} has {len(row)} values, but step 0 has {len(rows[0])}. "
                "Give every step the same features, with None where one is missing."
            )
    names = dict.fromkeys(name for row in rows for name in row)
    _check_width(len(names))
    return {name: column_of([row.get(name) for row in rows], name) for name in names}


def _column(values: Any, name: str) -> Column:
    """One feature's values as a column. Numbers take 32 bits only where that loses nothing."""
    if isinstance(values, Categories | Objects):
        return values
    if str(getattr(values, "dtype", "")).lower().startswith(("int", "uint", "float")):
        array = np.asarray(values.to_numpy(float, na_value=np.nan) if _nullable(values) else values)
        if array.ndim == 1:
            exact_in_32 = array.dtype == np.float32 or array.dtype.itemsize <= 2
            return array.astype(np.float32 if exact_in_32 else np.float64)
    if hasattr(values, "isna"):
        values = values.astype(object).where(~values.isna(), None)
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"{name!r} has one value, not one a step. Give a list of dicts, or a dict of lists.")
    cells = [flatten({name: value}) for value in values]
    if any(name not in cell for cell in cells):
        raise InputError(f"The cells of {name!r} hold several values. Give each value a column of its own.")
    return column_of([cell[name] for cell in cells], name)


def _nullable(values: Any) -> bool:
    """Whether the values are of one of pandas' own types, which mark a missing value without NaN."""
    return hasattr(values, "isna") and not isinstance(values.dtype, np.dtype)


def _check_width(features: int) -> None:
    if features > MAX_FEATURES:
        raise InputError(
            f"An observation has {features:,} features; the limit is {MAX_FEATURES:,}. "
            "Reduce it first, such as to an embedding of an image."
        )
