"""Numbers that are written with a unit or a currency sign."""

import re
from collections.abc import Sequence

from watchlearn.formats.log import Log
from watchlearn.formats.text.cells import is_no_number, number_in, recoded
from watchlearn.runs.columns import Categories

QUANTITY = re.compile(r"([$€£]?)\s*([-+\u2212]?\d[\d.,]*)\s*([^\d\s.,+-][^\d]{0,9}\d?)?")


def drop_unit(logs: Sequence[Log], name: str) -> None:
    """Read "21.5 °C" as a number, if every cell has that same unit."""
    found, units = [], set()
    for log in logs:
        column = log.columns[name]
        if not isinstance(column, Categories):
            continue
        figures = {}
        for value in column.values:
            if isinstance(value, str) and is_no_number(value):
                continue
            if not isinstance(value, str) or not (match := QUANTITY.fullmatch(value)):
                return
            figures[value] = match[2]
            units.add(match[1] + (match[3] or ""))
        if (numbers := _under_one_mark(figures, log.decimal)) is None:
            return
        found.append((log, column, numbers))
    # "1st" and "2x" are names.
    cells = (cell for _, _, numbers in found for cell in numbers)
    if len(units) != 1 or units == {""} or all(re.fullmatch(r"\d+[A-Za-z]+", cell) for cell in cells):
        return
    for log, column, numbers in found:
        log.columns[name] = recoded(column, numbers.get)
        log.notes.append(f"{name!r} is read as a number, without its unit {min(units)!r}.")


def _under_one_mark(figures: dict[str, str], decimal: str | None) -> dict[str, float | None] | None:
    """Each cell's number under the mark that fits them all. Where both do, the log's own decides."""
    readings = {mark: {cell: number_in(text, mark) for cell, text in figures.items()} for mark in ".,"}
    fitting = [numbers for numbers in readings.values() if None not in numbers.values()]
    if len(fitting) < 2:
        return fitting[0] if fitting else None
    doubtful = decimal is None and any("," in text for text in figures.values())
    return None if doubtful else readings[decimal or "."]
