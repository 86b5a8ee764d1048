"""pandas and Polars data frames."""

from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.formats.log import Log, check_size, no_steps
from watchlearn.formats.text.lists import spread_lists
from watchlearn.formats.text.records import (
    action_cells,
    column_from_values,
    columns_from,
    is_action,
    without_blank_parents,
)
from watchlearn.runs.columns import Column
from watchlearn.runs.observations import MAX_NESTING, unnamed

_SCALARS = {str, int, float, bool, type(None)}
_MAX_ID_BYTES = 64


def is_frame(source: Any) -> bool:
    return hasattr(source, "columns") and hasattr(source, "to_numpy")


def read_frame(frame: Any, name: str, typed: bool = False) -> Log:
    """A frame as a log. A named index counts as columns.

    If the frame is `typed`, as a Parquet file is, a column that cannot be held is no slip of the user's:
    it is left out, not refused.
    """
    levels = [each for each in getattr(getattr(frame, "index", None), "names", ()) if each is not None]
    if levels := [each for each in levels if each not in frame.columns]:
        frame = frame.reset_index(levels)
    labels = list(frame.columns)
    check_size(name, len(frame), len(labels))
    if not len(frame) or not labels:
        raise no_steps(name)
    log = Log(name, {}, np.arange(1, len(frame) + 1), "row", has_header=labels != list(range(len(labels))))
    log.headers = [str(each).strip() for each in labels] if log.has_header else unnamed(len(labels))
    if len(set(log.headers)) < len(labels):
        raise InputError(f"{name}: two columns have the same name. Rename one.")
    for header, label in zip(log.headers, labels, strict=True):
        try:
            log.columns |= _columns(frame[label], header, log)
        except InputError:
            if not typed or is_action(header):
                raise
            log.aside[header] = "too large or too deeply nested for a feature"
    for left_out, what in list(log.aside.items()):
        if not log.family(left_out):
            log.columns[left_out] = np.full(len(log), np.nan, np.float32)  # so that it is named
        log.aside |= dict.fromkeys(log.family(left_out), what)
    spread_lists(log)
    return log


def _columns(series: Any, name: str, log: Log) -> dict[str, Column]:
    """The columns that one series holds. Those that cannot be features are noted in `log.aside`."""
    if str(series.dtype) == "category" and series.cat.categories.dtype.kind == "O":
        # As Python objects, equal texts share their memory.
        series = series.cat.rename_categories(series.cat.categories.astype(object))
    array = series.to_numpy()
    if array.ndim == 1 and array.dtype.kind in "iuf" and not (np.abs(array.astype(float)) >= 2**53).any():
        return {name: array.astype(np.float32 if array.dtype == np.float32 else np.float64)}
    if hasattr(series, "isna"):
        series = series.astype(object).where(~series.isna(), None)
    values = series.to_list()
    if set(map(type, values)) <= _SCALARS:
        return {name: column_from_values(values, name, log.at)}
    values = [_plain(value, name, log.aside) for value in values]
    if is_action(name):
        return columns_from([{} if v is None else action_cells(name, v) for v in values], log.at)
    columns = columns_from([{} if value is None else {name: value} for value in values], log.at)
    return without_blank_parents(columns)


def _plain(value: Any, name: str, aside: dict[str, str], depth: int = 0) -> Any:
    """A cell in the types that JSON has, at every depth. The names of bytes in it are added to `aside`."""
    if type(value) in _SCALARS or depth > MAX_NESTING:
        return value
    if isinstance(value, np.ndarray):
        if value.dtype.kind in "iufbU":
            return value
        value = list(value) if value.ndim else value[()]
    if _is_map(value):
        value = dict(value)
    if isinstance(value, Mapping):
        return {key: _plain(each, f"{name}.{key}", aside, depth + 1) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each, name, aside, depth + 1) for each in value]
    if isinstance(value, bytes | bytearray):
        aside[name] = "bytes"
        # Short ones may be named as the run's id, or as the action.
        return value.decode(errors="backslashreplace") if len(value) <= _MAX_ID_BYTES else None
    return _scalar(value)


def _is_map(value: Any) -> bool:
    """Whether the value is the list of (key, value) pairs that pandas makes of an Arrow map."""
    if type(value) is not list or not value:
        return False
    are_pairs = all(type(pair) is tuple and len(pair) == 2 and type(pair[0]) is str for pair in value)
    return are_pairs and len(dict(value)) == len(value)


def _scalar(value: Any) -> Any:
    if isinstance(value, np.datetime64 | np.timedelta64):
        unit = "datetime64[us]" if isinstance(value, np.datetime64) else "timedelta64[us]"
        value = value.astype(unit).item()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, UUID):
        return str(value)
    return float(value) if isinstance(value, Decimal) else value
