"""Rows of text cells, from a text file or a sheet, as a log."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.formats.log import Log, check_size, fold, join_blocks, no_steps
from watchlearn.formats.options import Options
from watchlearn.formats.text.cells import column_from, decimal_mark, is_no_number, is_number, tidy, value_of
from watchlearn.formats.text.lists import spread_lists
from watchlearn.runs.action import NAME
from watchlearn.runs.columns import Column, is_blank
from watchlearn.runs.observations import unnamed

Row = tuple[int, list[str]]  # a line's number and its cells

SAMPLE = 200  # rows from which the layout is told
_BLOCK = 5_000  # cells that are held as text at one time: few enough to stay in the cache
_RULE = re.compile(r"[-=_*+:\s]*")


@dataclass(frozen=True)
class _Layout:
    header: list[str] | None
    width: int
    first: int  # the line that set the width
    skipped: int  # the steps begin below this line


def read_grid(rows: Iterator[Row], log: Log, options: Options, commas_likely: bool = False) -> Log:
    """Fill a log, which so far has only its name, from the rows."""
    if int(options.header or 0):
        rows = (row for row in rows if row[0] >= int(options.header or 0))
    head = list(islice((row for row in rows if not _is_filler(row[1])), SAMPLE))
    sample = [(line, [tidy(cell) for cell in cells]) for line, cells in head]
    if not sample:
        raise no_steps(log.name)
    check_size(log.name, 0, max(len(_trimmed(cells)) for _, cells in sample))
    layout = _layout(sample, log, options)
    body = (cell for line, cells in sample if line > layout.skipped for cell in cells)
    decimal = options.decimal or decimal_mark(body, commas_likely, log.name)
    if decimal == "," and not (commas_likely or options.decimal):
        log.notes.append("a comma in a number is read as the decimal mark.")
    log.decimal = options.decimal or ("," if decimal == "," else None)
    log.has_header = layout.header is not None
    log.headers = _names(layout, log)
    _fill(log, chain((row for row in head if row[0] > layout.skipped), rows), layout, decimal)
    for name, given in zip(log.headers, layout.header or (), strict=False):
        if not given and is_blank(log.columns[name]):
            del log.columns[name]
        elif not given and name == log.headers[0]:
            log.aside[name] = "an unnamed index"
    spread_lists(log)
    return log


def names_the_action(cells: Sequence[str], options: Options) -> bool:
    wanted = {NAME, *(fold(name) for name in options.action if not name.isdigit())}
    return any(fold(cell.lstrip("# ")).partition(".")[0] in wanted or fold(cell) in wanted for cell in cells)


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    counts = Counter(len(cells) for cells in rows if not _is_comment(cells))
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _layout(sample: list[Row], log: Log, options: Options) -> _Layout:
    if int(options.header or 0):
        return _under(sample[0], sample, log)
    width = usual_width([cells for _, cells in sample])
    full = [row for row in sample if len(row[1]) == width and not _is_comment(row[1])]
    if not full:
        raise no_steps(log.name)
    if options.header is None:
        named = [row for row in sample if len(_trimmed(row[1])) > 1 and names_the_action(row[1], options)]
        # A sentence in a title or a comment may hold the word too.
        fitting = [row for row in named if len(_uncommented(row[1])) == width]
        if named := fitting or [row for row in named if not _is_comment(row[1])]:
            return _under(named[0], sample, log)
    # A spreadsheet pads a title with empty cells.
    first = next((row for row in full if any(row[1][1:]) or is_number(row[1][0])), full[0])
    below = [cells for line, cells in full if line > first[0]]
    if options.header is None and _is_header(first[1], below, options):
        return _under(first, sample, log)
    width = max(len(_trimmed(cells)) for _, cells in full)
    titles = [line for line, cells in sample if line < first[0] and not is_number(cells[0])]
    if options.header is None and _is_numbering(first[1], below):
        titles.append(first[0])
    if titles:
        log.notes.append(f"the steps begin below {log.unit} {titles[-1]}.")
    return _Layout(None, width, first[0], max(titles, default=0))


def _under(header: Row, sample: list[Row], log: Log) -> _Layout:
    line, names = header[0], _trimmed(_uncommented(header[1]))
    if any(above < line and not _is_comment(cells) for above, cells in sample):
        log.notes.append(f"the header is {log.unit} {line}; what stands above it is passed over.")
    below = [row for row in sample if row[0] > line and not _is_comment(row[1])]
    if below and _is_units(below[0][1], [cells for _, cells in below[1:]]):
        log.notes.append(f"{log.unit} {below[0][0]} is taken for units and passed over.")
        return _Layout(names, len(names), line, below[0][0])
    return _Layout(names, len(names), line, line)


def _is_header(cells: list[str], below: list[list[str]], options: Options) -> bool:
    if _words_over_numbers(cells, below):
        return not _recurs(cells, below)  # or else it is a step with a faulty cell
    if not is_number(cells[-1]) and _is_numbering(cells[:-1], below):
        return True
    if any(map(is_number, cells)) or any(re.fullmatch(r"x\d+\??", name) for name in options.category):
        return False
    return not _recurs(cells, below)


def _is_units(cells: list[str], below: list[list[str]]) -> bool:
    if any(map(is_number, cells)) or _recurs(cells, below):
        return False
    return _words_over_numbers(cells, below) >= (1 if "" in cells else 2)


def _is_numbering(cells: list[str], below: list[list[str]]) -> bool:
    """Whether the row is the 0,1,2 that pandas writes over columns without names."""
    counts = len(cells) > 2 and cells == [str(place) for place in range(len(cells))]
    return counts and any(all("." in cell for cell in column) for column in zip(*below, strict=False))


def _words_over_numbers(cells: list[str], below: list[list[str]]) -> int:
    return sum(
        not (is_number(cell) or is_no_number(cell)) and 2 * sum(map(is_number, column)) > len(column)
        for cell, column in zip(cells, zip(*below[:20], strict=False), strict=False)
    )


def _recurs(cells: list[str], below: list[list[str]]) -> bool:
    columns = zip(*below, strict=False)
    return any(cell and cell in column for cell, column in zip(cells, columns, strict=False))


def _names(layout: _Layout, log: Log) -> list[str]:
    if layout.width < 2:
        raise InputError(
            f"{log.name}, {log.unit} {layout.first}: there is only one column, but a step needs an "
            "observation and an action. If the cells are parted by an unusual character, pass --separator."
        )
    names = unnamed(layout.width)
    for place, cell in enumerate(layout.header or ()):
        names[place] = str(value_of(cell)) if cell.startswith("'") else cell or names[place]
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"{log.name}, {log.unit} {layout.first}: more than one column is called {listing(twice)}. "
            "Rename one, or pass --header 0 if that line is a step."
        )
    return names


def _fill(log: Log, rows: Iterator[Row], layout: _Layout, decimal: str) -> None:
    restarts: list[int] = []
    steps = _steps(rows, layout, log, restarts)
    blocks: list[dict[str, Column]] = []
    lines, count = [], 0
    while block := list(islice(steps, max(_BLOCK // layout.width, 200))):
        numbers, cells = zip(*block, strict=True)
        check_size(log.name, count := count + len(block), layout.width)
        lines.append(np.array(numbers, np.int32))
        columns = zip(log.headers, zip(*cells, strict=True), strict=True)
        blocks.append({name: column_from(column, decimal) for name, column in columns})
    if not blocks:
        raise no_steps(log.name)
    log.columns, log.lines = join_blocks(blocks, [len(each) for each in lines]), np.concatenate(lines)
    if restarts:
        log.starts = np.isin(np.arange(count), np.searchsorted(log.lines, restarts))
        log.notes.append("the header stands more than once; a new run starts below each.")


def _steps(rows: Iterator[Row], layout: _Layout, log: Log, restarts: list[int]) -> Iterator[Row]:
    width = layout.width
    # Nearly every row is cleared by how its first cell begins.
    suspect = {"", " ", "#", "=", "_", "*", "+", ":", "-"}
    title = (layout.header or [""])[0]
    for row in rows:
        line, cells = row
        if len(cells) == width and cells[0][:1] not in suspect and not (title and title in cells[0]):
            yield row
        elif _is_filler(cells) or (_is_comment(cells) and (len(cells) != width or cells[0][:2] == "# ")):
            continue
        elif len(cells) < width or "".join(cells[width:]).strip():
            raise _ragged(log, line, len(cells), layout)
        elif title in cells[0] and [tidy(cell) for cell in cells[:width]] == layout.header:
            restarts.append(line)
        else:
            yield line, cells[:width]


def _ragged(log: Log, line: int, count: int, layout: _Layout) -> InputError:
    model = f"{log.unit} {layout.first}" if layout.header is None else "the header"
    return InputError(
        f"{log.name}, {log.unit} {line}: the row has {count} cell{'s' * (count != 1)}, but {model} has "
        f"{layout.width}. Fix or remove that row; a cell that holds the separator needs double quotes."
    )


def _is_filler(cells: list[str]) -> bool:
    """Whether the row is empty, or a rule such as "-----"."""
    if cells and not _RULE.fullmatch(cells[0]):
        return False
    text = "".join(cells).strip()
    return not text or (bool(_RULE.fullmatch(text)) and ("---" in text or "===" in text))


def _is_comment(cells: Sequence[str]) -> bool:
    return bool(cells) and cells[0].startswith("#") and (cells[0][1:2] in ("", " ") or len(cells) == 1)


def _uncommented(cells: list[str]) -> list[str]:
    """A header as `numpy.savetxt` writes it, without its mark. A lone "#" before a comma names a column."""
    return [cells[0][2:].strip(), *cells[1:]] if cells[0].startswith("# ") else cells


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((place for place, cell in enumerate(cells, 1) if cell), default=0)]
