"""Guessing a text table's dialect from its first rows."""

import csv
import re
from dataclasses import dataclass, replace
from itertools import islice

from watchlearn.formats.options import Options
from watchlearn.formats.text.cells import decimal_mark
from watchlearn.formats.text.layout import SAMPLE, Layout, layout_of, names_the_action, sample_of, usual_width
from watchlearn.formats.text.rows import LIST_CELL, Brackets, Syntax, rows_of
from watchlearn.runs.cells import is_number

_SEPARATORS = "\t;|, "  # of two that fit, the earlier is the less likely to stand inside a cell
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " "}
_HEAD = 1 << 16  # characters
_LIST_ROW = re.compile(r"\s*[\[(].*[\])],?\s*")


@dataclass(frozen=True)
class Dialect:
    """All that must be known of a text table before its steps are read."""

    syntax: Syntax
    layout: Layout
    decimal: str


def sniff(text: str, path: str, options: Options) -> Dialect:
    """The dialect of a table. What the options give is not guessed."""
    syntax = _quoting(text)
    separator = _SPELLED.get(options.separator or "", options.separator)
    syntax = replace(syntax, separator=separator or _separator(first_lines(text), syntax, options))
    sample = sample_of(rows_of(text, syntax, path), options)
    layout = layout_of(sample, path, "line", options)
    body = (cell for line, cells in sample if line > layout.skipped for cell in cells)
    # Spreadsheets part cells by semicolons where the comma is the decimal mark.
    decimal = options.decimal or decimal_mark(body, syntax.separator == ";", path)
    return Dialect(syntax, layout, decimal)


def first_lines(text: str) -> list[str]:
    """The first lines that are not blank."""
    end = text.find("\n", _HEAD)
    head = text if end < 0 else text[:end]
    return [line for line in head.split("\n") if line.strip()][:SAMPLE]


def _quoting(text: str) -> Syntax:
    """The quote character, and what brackets mean."""
    head = first_lines(text)
    printed = [line for line in head if _LIST_ROW.fullmatch(line)]
    # Under a plain header, "[1, 2],[3, 4]" is two cells.
    are_cells = len(printed) < len(head) and all(len(LIST_CELL.findall(line)) > 1 for line in printed)
    if printed and 2 * len(printed) >= len(head) and not are_cells:
        quote = "'" if any("'" in line for line in printed) else '"'
        return Syntax(quote=quote, brackets=Brackets.ROWS)
    if any("[" in line for line in head) and '"' not in text:
        return Syntax(brackets=Brackets.CELLS)
    return Syntax()


def _separator(head: list[str], syntax: Syntax, options: Options) -> str:
    """The separator that fits best. Each is tried, as titles and decimal commas mislead csv.Sniffer."""
    lines = [syntax.unbracketed(line) for line in head]
    present = [each for each in _SEPARATORS if any(each in line for line in lines)]
    return max(present, key=lambda each: _fit(lines, replace(syntax, separator=each), options), default=",")


def _fit(lines: list[str], syntax: Syntax, options: Options) -> tuple[bool, ...]:
    """Signs that the syntax is the right one, the weightiest first."""
    try:
        rows = list(syntax.reader(lines, strict=False))
    except csv.Error:
        return (False,)
    width = usual_width(rows)
    full = [cells for cells in rows if len(cells) == width]
    has_header = any(names_the_action(cells[:1000], options) for cells in islice(full, 20))
    is_regular = len(full) >= 0.8 * len(rows)
    ends_in_numbers = all(is_number(cell) for cells in full[-5:] for cell in cells[:1000] if cell)
    return width > 1, has_header, is_regular, ends_in_numbers
