"""Excel workbooks. Each sheet that names the action is a log."""

import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, listing, needs
from watchlearn.formats.log import Log, no_steps
from watchlearn.formats.options import Options
from watchlearn.formats.text.grid import SAMPLE, Row, names_the_action, read_grid
from watchlearn.formats.text.opening import read_zip


def read_xlsx(path: str, options: Options) -> list[Log]:
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise needs(f"Reading {path}", "openpyxl", "defusedxml") from None
    data = read_zip(path)
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and the like, which are not read
            return _logs(load_workbook(data, read_only=True, data_only=True), path, options)
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its XML and zip readers raise
        raise InputError(f"{path} is not a whole .xlsx file ({str(error)!r}). Save it again.") from None


def _logs(book: Any, path: str, options: Options) -> list[Log]:
    heads = {sheet.title: [cells for _, cells in islice(_rows(sheet), SAMPLE)] for sheet in book.worksheets}
    filled = [title for title, head in heads.items() if any(map(any, head))]
    if not filled:
        raise no_steps(path)
    titles = [t for t in filled if any(names_the_action(cells, options) for cells in heads[t])] or filled[:1]
    logs = []
    for title in titles:
        log = Log(path if len(titles) == 1 else f"{path}#{title}", {}, np.empty(0), "row")
        logs.append(read_grid(_rows(book[title], max(map(len, heads[title]))), log, options))
    if others := [title for title in filled if title not in titles]:
        logs[0].notes.append(f"passed over the sheets that name no action: {listing(others)}.")
    return logs


def _rows(sheet: Any, width: int = 0) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut the rows off
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        cells = ["" if value is None else str(value) for value in values]
        yield number, cells + [""] * (width - len(cells))
