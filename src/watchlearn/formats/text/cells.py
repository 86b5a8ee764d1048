"""A column of text cells as numbers or categories."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.runs.cells import (
    EITHER_MARK,
    EXACT_BELOW,
    NOTHING,
    PADDED,
    number_in,
    value_of,
)
from watchlearn.runs.columns import Categories, Plain, recoded

_AS_NAN = dict.fromkeys(NOTHING, "nan")


def decimal_mark(cells: Iterable[str], commas_likely: bool, where: str) -> str:
    """The decimal mark that some cells prove. A cell such as "1,234" proves none."""
    proven: set[str] = set()
    doubtful = None
    for cell in cells:
        if EITHER_MARK.fullmatch(cell):
            doubtful = cell if "," in cell or commas_likely else doubtful
        elif "." in cell or "," in cell:
            proven.update(mark for mark in ".," if number_in(cell, mark) is not None)
            if "." in proven:
                return "."
    if doubtful and not proven:
        raise InputError(
            f"{where}: {doubtful!r} may be a fraction or a number of thousands. "
            "Say which mark is the decimal one: --decimal , or --decimal ."
        )
    return "," if proven else "."


def column_from(cells: Sequence[str], decimal: str) -> Plain:
    """The cells as numbers if all that are present are numbers, and as categories otherwise."""
    numbers = _plain_numbers(cells, decimal)
    if numbers is not None:
        return numbers
    column = recoded(coded(cells), lambda cell: value_of(cell, decimal))
    if all(type(value) in (int, float) for value in column.values):
        return np.array([*column.values, np.nan], np.float64)[column.codes]
    return column


def _plain_numbers(cells: Sequence[str], decimal: str) -> np.ndarray | None:
    """The fast path, for cells that `float` reads as `value_of` would."""
    text = "\n" + "\n".join(cells)
    if "_" in text or PADDED.search(text):
        return None
    if decimal == ",":
        if "." in text or text.count("\n") != len(cells):
            return None
        cells = text[1:].replace(",", ".").split("\n")
    for attempt in (cells, map(_AS_NAN.get, cells, cells)):
        try:
            numbers = np.fromiter(map(float, attempt), np.float64, len(cells))
        except ValueError:
            continue
        sizes = np.abs(numbers)
        return None if ((sizes >= EXACT_BELOW) & (sizes < np.inf)).any() else numbers
    return None


def coded(values: Sequence[Any]) -> Categories:
    """Values of one type, coded just as they are."""
    codes = {value: code for code, value in enumerate(dict.fromkeys(values))}
    return Categories(np.fromiter(map(codes.__getitem__, values), np.int32, len(values)), tuple(codes))
