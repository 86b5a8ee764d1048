"""Cells that hold a list: numbers become a column each, and dicts an object set."""

import ast
import json
import re
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.formats.log import Log, check_size
from watchlearn.formats.text.records import columns_from
from watchlearn.runs.cells import number_in
from watchlearn.runs.columns import Categories, Column

# What Python and NumPy print around numbers.
WRAPPERS = re.compile(r"\b(?:np\.\w{1,12}|array|tensor)\(|, ?dtype=[\w.]+|[\[\]()]")
_OPENINGS = ("[", "(", "array(", "tensor(")


def items_of(cell: str) -> list[str]:
    """The items of a printed list, at any depth."""
    return [each.strip("'\"") for each in re.split(r"[,;\s]+", WRAPPERS.sub(" ", cell)) if each]


def spread_lists(log: Log) -> None:
    """Replace each of the log's columns of printed lists by the columns that it holds."""
    columns: dict[str, Column] = {}
    for name, column in log.columns.items():
        spread = _spread(log, name, column) if isinstance(column, Categories) else None
        if twice := [each for each in spread or () if each != name and each in log.columns]:
            raise InputError(f"{log.name}: {twice[0]!r} is a column and a part of {name!r}. Rename one.")
        columns |= spread or {name: column}
    check_size(log.name, len(log), len(columns))
    log.columns = columns


def _spread(log: Log, name: str, column: Categories) -> dict[str, Column] | None:
    values = column.values
    if not values or not all(isinstance(each, str) and each.startswith(_OPENINGS) for each in values):
        return None
    if all(re.match(r"\[\s*[{\]]", each) for each in values):
        return _object_set(log, name, column)
    table = np.empty((0, 0))
    for code, cell in enumerate(values):
        items = items_of(cell)
        numbers = [np.nan if each in ("None", "null") else number_in(each) for each in items]
        if "..." in items:
            raise InputError(f"{_place(log, column, code)}: {name!r} was cut short with '...'. Log it whole.")
        if None in numbers:
            return None  # names, such as the keys held down, are one category
        if not code:
            check_size(log.name, len(log), len(numbers))
            table = np.full((len(values) + 1, len(numbers)), np.nan)
        if len(numbers) != table.shape[1]:
            if not numbers or not table.shape[1]:
                return None
            raise InputError(
                f"{_place(log, column, code)}: {name!r} holds {len(numbers)} numbers, but "
                f"{table.shape[1]} above. Give every step as many, or write objects as a list of dicts."
            )
        table[code] = numbers
    return {f"{name}.{place}": each[column.codes] for place, each in enumerate(table.T, 1)}


def _object_set(log: Log, name: str, column: Categories) -> dict[str, Column]:
    records: list[dict[str, Any]] = []
    for code, cell in enumerate(column.values):
        try:
            records.append(
                {name: ast.literal_eval(cell) if re.match(r"\[\s*\{'", cell) else json.loads(cell)}
            )
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            raise InputError(
                f"{_place(log, column, code)}: {name!r} is not a list of objects. Write it as JSON."
            ) from None
    columns = columns_from([*records, {}], lambda code: _place(log, column, code))
    return {key: each[column.codes] for key, each in columns.items()}


def _place(log: Log, column: Categories, code: int) -> str:
    return log.at(np.argmax(column.codes == code))
