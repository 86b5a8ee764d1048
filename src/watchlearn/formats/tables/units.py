"""Numbers that are written with a unit or a currency sign."""

import re
from collections.abc import Sequence

from watchlearn.formats.log import Log
from watchlearn.runs.cells import is_no_number, is_status, number_in, unit_and_figure
from watchlearn.runs.columns import Categories, recoded


def drop_unit(logs: Sequence[Log], name: str) -> None:
    """Read "21.5 °C" as a number, if every cell with a figure has that same unit."""
    found = []
    units: set[str] = set()
    for log in logs:
        column = log.columns[name]
        if not isinstance(column, Categories):
            continue
        quantities = _quantities(column)
        if quantities is None:
            return
        units.update(unit for unit, _ in quantities.values())
        figures = {cell: figure for cell, (_, figure) in quantities.items()}
        mark = _decimal_mark(list(figures.values()), log.decimal)
        if mark is None:
            return
        found.append((log, column, figures, mark))
    # "1st" and "2x" are names.
    are_names = all(re.fullmatch(r"\d+[A-Za-z]+", cell) for _, _, figures, _ in found for cell in figures)
    if len(units) != 1 or units == {""} or are_names:
        return
    (unit,) = units
    for log, column, figures, mark in found:
        numbers = {value: value for value in column.values}
        numbers |= {cell: number_in(figure, mark) for cell, figure in figures.items()}
        log.columns[name] = recoded(column, numbers.get)
        log.notations.setdefault(name, {}).update(unit=unit, decimal=mark)
        log.notes.append(f"{name!r} is read as a number, without its unit {unit!r}.")


def _quantities(column: Categories) -> dict[str, tuple[str, str]] | None:
    """The unit and figure of each cell that is present; None if one of them is no quantity."""
    quantities = {}
    for value in column.values:
        if not isinstance(value, str):
            return None
        if quantity := unit_and_figure(value):
            quantities[value] = quantity
        elif not is_no_number(value) and not is_status(value):
            return None
    return quantities


def _decimal_mark(figures: Sequence[str], decimal: str | None) -> str | None:
    """The mark under which all the figures are numbers. Where both fit, the log's own decides."""
    fitting = [mark for mark in ".," if all(number_in(figure, mark) is not None for figure in figures)]
    if len(fitting) < 2:
        return fitting[0] if fitting else None
    if decimal is None and any("," in figure for figure in figures):
        return None
    return decimal or "."
