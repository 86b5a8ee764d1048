"""pandas and Polars data frames, and Parquet files."""

import io
from collections.abc import Callable
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, needs
from watchlearn.formats.log import Log, check_size, no_steps
from watchlearn.formats.options import Options
from watchlearn.formats.text.lists import spread_lists
from watchlearn.formats.text.opening import check_unpacked, read_bytes
from watchlearn.formats.text.records import action_cells, column_from_values, columns_from, is_action
from watchlearn.runs.columns import Column
from watchlearn.runs.observations import unnamed


def is_frame(source: Any) -> bool:
    return hasattr(source, "columns") and hasattr(source, "to_numpy")


def read_frame(frame: Any, name: str) -> Log:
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
        log.columns |= _columns(frame[label], header, log.at)
    spread_lists(log)
    return log


def _columns(series: Any, name: str, place: Callable[[int], str]) -> dict[str, Column]:
    if str(series.dtype) == "category" and series.cat.categories.dtype.kind == "O":
        # As Python objects, equal texts share their memory.
        series = series.cat.rename_categories(series.cat.categories.astype(object))
    array = series.to_numpy()
    if array.ndim == 1 and array.dtype.kind in "iuf" and not (np.abs(array.astype(float)) >= 2**53).any():
        return {name: array.astype(np.float32 if array.dtype == np.float32 else np.float64)}
    if hasattr(series, "isna"):
        series = series.astype(object).where(~series.isna(), None)
    values = series.to_list()
    if set(map(type, values)) <= {str, int, float, bool, type(None)}:
        return {name: column_from_values(values, name, place)}
    values = [_plain(value) for value in values]
    if is_action(name):
        return columns_from([{} if v is None else action_cells(name, v) for v in values], place)
    return columns_from([{} if value is None else {name: value} for value in values], place)


def _plain(value: Any) -> Any:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return value.total_seconds()
    return float(value) if isinstance(value, Decimal) else value


def read_parquet(path: str, options: Options) -> list[Log]:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise needs(f"Reading {path}", "pyarrow") from None
    data = io.BytesIO(read_bytes(path))
    try:
        file = ParquetFile(data)
        about = file.metadata
        check_size(path, about.num_rows, about.num_columns)
        check_unpacked(path, sum(about.row_group(g).total_byte_size for g in range(about.num_row_groups)))
        # Each distinct text is kept once, or a small file could unpack to any size.
        texts = [each.path for each in file.schema if each.physical_type == "BYTE_ARRAY"]
        frame = ParquetFile(data, read_dictionary=texts).read().to_pandas()
    except (InputError, MemoryError):
        raise
    except (pyarrow.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"{path} is not a whole Parquet file ({str(error)!r}). Export it again.") from None
    return [read_frame(frame, path)]
