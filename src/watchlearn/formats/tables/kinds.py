"""Whether a column holds numbers or names, judged over all the logs together."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.formats.log import Log
from watchlearn.formats.tables.units import QUANTITY, drop_unit
from watchlearn.formats.text.cells import is_no_number, number_in
from watchlearn.runs.action_schema import FEW_NAMES
from watchlearn.runs.columns import Categories, Objects, Plain, as_categories, is_blank

_ACCOUNTING = re.compile(r"\d[\d.,]*-")


def settle(logs: Sequence[Log], name: str, kind: str | None) -> str | None:
    """Give the column one kind in every log and return it; None for an object set or a blank column."""
    logs = [log for log in logs if name in log.columns]
    if any(isinstance(log.columns[name], Objects) for log in logs):
        _settle_attributes(logs, name)
        return None
    if kind is None and all(is_blank(log.columns[name]) for log in logs):
        return None
    if kind != "category":
        drop_unit(logs, name)
        parsed = [_parse(log.plain(name)) for log in logs]
        if kind or _are_numbers(logs, name, parsed):
            _refuse_words(logs, name, parsed)
            for log, (numbers, _) in zip(logs, parsed, strict=True):
                log.columns[name] = _finite(log, name, numbers)
            return kind or "number"
    for log in logs:
        log.columns[name] = as_categories(log.plain(name))
    return "category"


def _parse(column: Plain) -> tuple[np.ndarray, np.ndarray]:
    """The column as numbers, and the rows that hold a word instead."""
    if not isinstance(column, Categories):
        return column, np.empty(0, np.intp)
    numbers = [_number(value) for value in column.values]
    words = np.array([*(number is None for number in numbers), False])
    return np.array([*numbers, None], np.float64)[column.codes], np.flatnonzero(words[column.codes])


def _number(value: Any) -> float | None:
    if isinstance(value, str):
        # Text that reaches here with a comma was not proven to be in either notation.
        return np.nan if is_no_number(value) else None if "," in value else number_in(value)
    return float(value)


def _are_numbers(logs: Sequence[Log], name: str, parsed: Sequence[tuple[np.ndarray, np.ndarray]]) -> bool:
    columns = [log.columns[name] for log in logs]
    values = {value for each in columns if isinstance(each, Categories) for value in each.values}
    if values and all(isinstance(value, bool) for value in values):
        return False
    count = sum(int(np.count_nonzero(~np.isnan(numbers))) for numbers, _ in parsed)
    if count and count >= sum(len(words) for _, words in parsed):
        return True
    if values and all(re.fullmatch(r"[-+]?\d+,\d+", str(value)) for value in values):
        return True  # decimal commas, in a file whose other numbers have points
    # So many different figures are measurements, however they are written.
    figures = (
        v for v in values if not isinstance(v, str) or QUANTITY.fullmatch(v) or _ACCOUNTING.fullmatch(v)
    )
    return sum(not isinstance(v, str) or "." in v or "," in v or " " in v for v in figures) > FEW_NAMES


def _refuse_words(logs: Sequence[Log], name: str, parsed: Sequence[tuple[np.ndarray, np.ndarray]]) -> None:
    count = sum(int(np.count_nonzero(~np.isnan(numbers))) for numbers, _ in parsed)
    for log, (_, words) in zip(logs, parsed, strict=True):
        if len(words):
            column = as_categories(log.plain(name))
            word = str(column.values[column.codes[words[0]]])
            elsewhere = f"is a number on {count:,} other {log.unit}s" if count else "should be a number"
            mark = ", name the mark with --decimal" if re.fullmatch(r"\D?[\d.,]*,\d+\D*", word) else ""
            raise InputError(
                f"{log.at(words[0])}: {name!r} is {word[:60]!r}, but it {elsewhere}. "
                f"Fix that cell{mark}, or pass --category {repr(name)[1:-1]}."
            )


def _finite(log: Log, name: str, numbers: np.ndarray) -> np.ndarray:
    infinite = np.isinf(numbers)
    if not infinite.any():
        return numbers
    log.notes.append(f"{name!r} has infinite values, which count as missing.")
    return np.where(infinite, np.nan, numbers)


def _settle_attributes(logs: Sequence[Log], name: str) -> None:
    """Settle each attribute of an object set as a column of its own."""
    sets = [(log, column) for log in logs if isinstance(column := log.columns[name], Objects)]
    inner = [
        Log(
            log.name,
            {f"{name}.{key}": values for key, values in column.attributes.items()},
            np.repeat(log.lines, np.diff(column.offsets)),
            log.unit,
            notes=log.notes,
        )
        for log, column in sets
    ]
    for key in dict.fromkeys(key for _, column in sets for key in column.attributes):
        full = f"{name}.{key}"
        declared = (log.kinds.get(full, log.kinds.get(key)) for log, _ in sets)
        settle(inner, full, next(filter(None, declared), None))
    for (log, column), each in zip(sets, inner, strict=True):
        attributes = {key: each.plain(f"{name}.{key}") for key in column.attributes}
        log.columns[name] = Objects(column.offsets, attributes)
