"""Rows of text cells, from a text file or a sheet, as a log."""

import re
from collections.abc import Iterator
from itertools import dropwhile, islice

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.formats.log import Log, check_size, join_blocks, no_steps
from watchlearn.formats.text.cells import column_from
from watchlearn.formats.text.layout import Layout
from watchlearn.formats.text.lists import spread_lists
from watchlearn.formats.text.rows import Row, is_comment, is_filler
from watchlearn.runs.cells import tidy
from watchlearn.runs.columns import Column, is_blank

_BLOCK = 5_000  # cells that are held as text at one time: few enough to stay in the cache
_TOTAL = re.compile(r"((grand )?totals?|sum|average|mean):?", re.IGNORECASE)
_NUMBER_OR_DATE = re.compile(r"\s*[-+]?\d")


def read_grid(rows: Iterator[Row], name: str, unit: str, layout: Layout, decimal: str) -> Log:
    """The log in all the rows of a table, whose layout and decimal mark are known."""
    log = Log(name, {}, np.empty(0), unit, layout.names, has_header=layout.header is not None)
    log.decimal = "," if decimal == "," else None
    log.notes += layout.notes
    _fill(log, dropwhile(lambda row: row[0] <= layout.skipped, rows), layout, decimal)
    for header, given in zip(log.headers, layout.header or (), strict=False):
        if not given and is_blank(log.columns[header]):
            del log.columns[header]
        elif not given and header == log.headers[0]:
            log.aside[header] = "an unnamed index"
    spread_lists(log)
    return log


def _fill(log: Log, rows: Iterator[Row], layout: Layout, decimal: str) -> None:
    restarts: list[int] = []
    steps = _without_total(_steps(rows, layout, log, restarts), log)
    blocks: list[dict[str, Column]] = []
    lines = []
    count = 0
    while block := list(islice(steps, max(_BLOCK // layout.width, 200))):
        numbers, cells = zip(*block, strict=True)
        count += len(block)
        check_size(log.name, count, layout.width)
        lines.append(np.array(numbers, np.int32))
        columns = zip(log.headers, zip(*cells, strict=True), strict=True)
        blocks.append({name: column_from(column, decimal) for name, column in columns})
    if not blocks:
        raise no_steps(log.name)
    log.columns = join_blocks(blocks, [len(each) for each in lines])
    log.lines = np.concatenate(lines)
    if restarts:
        log.starts = np.isin(np.arange(count), np.searchsorted(log.lines, restarts))
        log.notes.append("the header stands more than once; a new run starts below each.")


def _steps(rows: Iterator[Row], layout: Layout, log: Log, restarts: list[int]) -> Iterator[Row]:
    """The rows that are steps. The lines at which the header comes again are added to `restarts`."""
    width = layout.width
    # Nearly every row is cleared by how its first cell begins.
    suspect = {"", " ", "#", "=", "_", "*", "+", ":", "-"}
    title = (layout.header or [""])[0]
    for row in rows:
        line, cells = row
        if len(cells) == width and cells[0][:1] not in suspect and not (title and title in cells[0]):
            yield row
        elif is_filler(cells) or (is_comment(cells) and (len(cells) != width or cells[0][:2] == "# ")):
            continue
        elif len(cells) < width or "".join(cells[width:]).strip():
            raise _ragged(log, line, len(cells), layout)
        elif title in cells[0] and [tidy(cell) for cell in cells[:width]] == layout.header:
            restarts.append(line)
        else:
            yield line, cells[:width]


def _without_total(steps: Iterator[Row], log: Log) -> Iterator[Row]:
    """The steps, less a last row that has a word such as "Total" below a number or a date."""
    before, last = None, next(steps, None)
    if last is None:
        return
    for row in steps:
        yield last
        before, last = last, row
    line, (first, *_) = last
    if before and _TOTAL.fullmatch(tidy(first)) and _NUMBER_OR_DATE.match(before[1][0]):
        log.notes.append(
            f"{log.unit} {line} begins with {tidy(first)!r}, so it is no step and is passed over."
        )
    else:
        yield last


def _ragged(log: Log, line: int, count: int, layout: Layout) -> InputError:
    model = f"{log.unit} {layout.first}" if layout.header is None else "the header"
    noun = "cell" if count == 1 else "cells"
    return InputError(
        f"{log.name}, {log.unit} {line}: the row has {count} {noun}, but {model} has "
        f"{layout.width}. Fix or remove that row; a cell that holds the separator needs double quotes."
    )
