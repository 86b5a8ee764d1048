"""Excel workbooks. Each sheet that names the action is a log."""

import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from typing import Any

from watchlearn._base.messages import InputError, listing, needs
from watchlearn.formats.log import Log, no_steps
from watchlearn.formats.options import Options
from watchlearn.formats.readers.xlsx_sheet import Extras, Merge, extras_of
from watchlearn.formats.tables.lookup import find
from watchlearn.formats.tables.run_ids import rank_of
from watchlearn.formats.text.cells import decimal_mark
from watchlearn.formats.text.grid import read_grid
from watchlearn.formats.text.layout import SAMPLE, header_by_action, layout_of, names_the_action, sample_of
from watchlearn.formats.text.opening import read_zip
from watchlearn.formats.text.rows import Row
from watchlearn.runs.action import NAME
from watchlearn.runs.cells import tidy

_AWAITS_CALCULATION = re.compile(rb'fullCalcOnLoad="(1|true)"')


@dataclass(frozen=True)
class _Sheet:
    """A sheet, with its first rows as they are stored."""

    source: Any  # openpyxl's
    part: str  # the name of its XML in the archive
    head: list[list[Any]]

    def sample(self, options: Options) -> list[Row]:
        """The first rows as text, with merged cells still empty."""
        return sample_of(_texts(_unmerged(self.head, [], self.width), "."), options)

    @property
    def width(self) -> int:
        return max(map(len, self.head))


def read_xlsx(path: str, options: Options) -> list[Log]:
    try:
        import defusedxml  # noqa: F401 (openpyxl parses safely only where it is installed)
        import openpyxl  # noqa: F401
        from openpyxl.reader.excel import ExcelReader
    except ImportError:
        raise needs(f"Reading {path}", "openpyxl", "defusedxml") from None
    data = read_zip(path)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and the like, which are not read
            reader = ExcelReader(data, read_only=True, data_only=True)
            reader.read()
            return _logs(reader, path, options)
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its XML and zip readers raise
        raise InputError(f"{path} is not a whole .xlsx file ({str(error)!r}). Save it again.") from None


def _logs(reader: Any, path: str, options: Options) -> list[Log]:
    parts = {sheet.name: relation.target for sheet, relation in reader.parser.find_sheets()}
    sheets = [
        _Sheet(each, parts[each.title], list(islice(_values(each), SAMPLE))) for each in reader.wb.worksheets
    ]
    filled = [sheet for sheet in sheets if any(value is not None for row in sheet.head for value in row)]
    if not filled:
        raise no_steps(path)
    chosen = [sheet for sheet in filled if _names_the_action(sheet, options)] or filled[:1]
    settings = reader.archive.read(reader.parser.workbook_part_name)
    awaits_calculation = bool(_AWAITS_CALCULATION.search(settings))
    logs = []
    for sheet in chosen:
        name = path if len(chosen) == 1 else f"{path}#{sheet.source.title}"
        extras = extras_of(reader.archive.read(sheet.part), awaits_calculation)
        logs.append(_log(sheet, extras, name, options))
    if others := [sheet.source.title for sheet in filled if sheet not in chosen]:
        logs[0].notes.append(f"passed over the sheets that name no action: {listing(others)}.")
    return logs


def _names_the_action(sheet: _Sheet, options: Options) -> bool:
    return any(names_the_action(cells, options) for _, cells in sheet.sample(options))


def _log(sheet: _Sheet, extras: Extras, name: str, options: Options) -> Log:
    header = _header_rows(sheet, extras.merges, options)
    width = sheet.width
    # A range as wide as the table is a title, not a value in every column.
    merges = [m for m in extras.merges if m.bottom >= header.start and m.right - m.left + 1 < max(width, 2)]

    def rows(values: Iterable[list[Any]], decimal: str) -> Iterator[Row]:
        return _with_one_header(_texts(_unmerged(values, merges, width), decimal), header)

    layout = layout_of(sample_of(rows(_values(sheet.source), "."), options), name, "row", options)
    # A typed number has no notation, so only text can tell the decimal mark.
    texts = (tidy(value) for row in sheet.head[layout.skipped :] for value in row if isinstance(value, str))
    decimal = options.decimal or decimal_mark(texts, False, name)
    log = read_grid(rows(_values(sheet.source), decimal), name, "row", layout, decimal)
    log.decimal = options.decimal or log.decimal
    if decimal == "," and not options.decimal:
        log.notes.append("a comma in a number that is stored as text is read as the decimal mark.")
    _check_formulas(log, extras, layout.skipped, options)
    return log


def _values(sheet: Any) -> Iterator[list[Any]]:
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut the rows off
    return map(list, sheet.iter_rows(values_only=True))


def _texts(rows: Iterable[list[Any]], decimal: str) -> Iterator[Row]:
    return ((row, [_text(value, decimal) for value in values]) for row, values in enumerate(rows, 1))


def _text(value: Any, decimal: str) -> str:
    """A cell as a text table with this decimal mark would have it."""
    if isinstance(value, timedelta):
        value = value.total_seconds()
    if isinstance(value, float):
        return repr(value).replace(".", decimal)
    return "" if value is None else str(value)


def _unmerged(rows: Iterable[list[Any]], merges: list[Merge], width: int) -> Iterator[list[Any]]:
    """Rows of at least `width` cells, with a merged range's value in each of its cells."""
    starting = defaultdict(list)
    for merge in merges:
        starting[merge.top].append(merge)
    current: dict[Merge, Any] = {}
    for row, values in enumerate(rows, 1):
        values = values + [None] * (width - len(values))
        current = {merge: value for merge, value in current.items() if row <= merge.bottom}
        current |= {merge: values[merge.left - 1] for merge in starting.get(row, ()) if merge.left <= width}
        for merge, value in current.items():
            for column in range(merge.left - 1, min(merge.right, width)):
                values[column] = value
        yield values


def _header_rows(sheet: _Sheet, merges: list[Merge], options: Options) -> range:
    """The rows of the header, which are several where merged cells group the names. Empty if unknown."""
    if options.header is None:
        named, _ = header_by_action(sheet.sample(options), options) or (0, [])
    else:
        named = int(options.header)
    if not named or named > len(sheet.head):
        return range(1, 1)
    touching = [merge for merge in merges if merge.top <= named <= merge.bottom]
    top = min((merge.top for merge in touching), default=named)
    bottom = max((merge.bottom for merge in touching), default=named)
    groups = [merge for merge in merges if merge.bottom == bottom and merge.right > merge.left]
    if groups and bottom < len(sheet.head) and _names_parts(sheet.head[bottom], groups):
        bottom += 1
    names = [value for value in sheet.head[named - 1] if value is not None]
    is_grouped = any(merge.bottom == top - 1 and merge.right > merge.left for merge in merges)
    if is_grouped and len(set(names)) < len(names):
        top -= 1
    return range(top, bottom + 1)


def _names_parts(values: list[Any], groups: list[Merge]) -> bool:
    """Whether a row has only text, and only below the names of groups."""
    return all(
        isinstance(value, str) and any(group.left <= column <= group.right for group in groups)
        for column, value in enumerate(values, 1)
        if value is not None
    )


def _with_one_header(rows: Iterator[Row], header: range) -> Iterator[Row]:
    """The rows, with a header of several as one: "ball" above "x" becomes "ball.x"."""
    levels = []
    for row, cells in rows:
        if row not in header:
            yield row, cells
            continue
        levels.append(cells)
        if row == header[-1]:
            columns = zip(*levels, strict=False)
            yield row, [".".join(dict.fromkeys(filter(None, map(tidy, names)))) for names in columns]


def _check_formulas(log: Log, extras: Extras, skipped: int, options: Options) -> None:
    """Refuse a formula without a value in a column that is read."""
    from openpyxl.utils import get_column_letter

    unread = _unread_columns(log, options)
    for formula in extras.uncomputed:
        is_footer = formula.is_total and formula.row >= log.lines[-1]
        if formula.row <= skipped or is_footer or formula.column > len(log.headers):
            continue
        if (header := log.headers[formula.column - 1]) not in unread:
            raise InputError(
                f"{log.name}, cell {get_column_letter(formula.column)}{formula.row}: the formula has never "
                "been calculated, so the file holds no value for it. Open the workbook in a spreadsheet and "
                f"save it, or pass --ignore {header!r}."
            )


def _unread_columns(log: Log, options: Options) -> set[str]:
    def named(*names: str) -> set[str]:
        return {column for name in names for column in find(log, name)}

    unread = named(*options.ignore)
    if options.only:
        used = named(NAME, *options.only, *options.action, *options.run, *options.time, *options.done)
        unread |= {name for name in log.headers if name not in used and not rank_of(name)}
    return unread
