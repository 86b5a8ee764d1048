"""Runs as a table that `read` reads back."""

import csv
import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from watchlearn._base.files import replacing
from watchlearn._base.messages import InputError, listing
from watchlearn.formats.log import LABEL, OBSERVED, TIME, WEIGHT
from watchlearn.formats.recorded import description
from watchlearn.runs.action import NAME
from watchlearn.runs.archive import Archive
from watchlearn.runs.cells import fold, guarded
from watchlearn.runs.columns import MISSING, Categories, Column, Objects, is_blank, value_at
from watchlearn.runs.run import Run, as_runs, run_of, steps_of

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": ",", ".log": ",", "": ","}
_BLOCK = 10_000


def write_table(runs: Sequence[Run], path: str | os.PathLike[str]) -> None:
    """Write the runs to one CSV or TSV file, numbered from 1 in the column `run`.

    The column `_observed` tells `read` that every feature was seen before its row's action.
    """
    separator = _SEPARATORS.get(Path(path).suffix.lower())
    if separator is None:
        raise InputError(f"Cannot write a table as {path}. End the name in .csv or .tsv.")
    columns = _columns(as_runs(runs))
    with replacing(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=separator, lineterminator="\n")
        writer.writerow(map(guarded, columns))
        for start in range(0, len(columns["run"]), _BLOCK):
            block = [_cells(column[start : start + _BLOCK]) for column in columns.values()]
            writer.writerows(zip(*block, strict=True))


def _columns(runs: list[Run]) -> dict[str, Column]:
    if any(steps_of(run).labels is not None for run in runs):
        # An archive puts taught runs first, but the file keeps the order given.
        runs = [_labelled(run) for run in runs]
    archive = Archive.of(runs)
    steps = archive.steps
    reserved = {"run", "episode", NAME, *map(fold, (LABEL, WEIGHT, TIME, OBSERVED))}
    if clashes := [name for name in steps.columns if fold(name).partition(".")[0] in reserved]:
        raise InputError(f"A table cannot have a feature called {listing(clashes)}. Rename it.")
    columns: dict[str, Column] = {"run": np.repeat(np.arange(1.0, len(runs) + 1), np.diff(archive.starts))}
    columns[OBSERVED] = _in_first_row(description(steps), len(steps))
    if steps.times is not None:
        columns[TIME] = steps.times
    columns |= steps.columns
    for stem, actions in ((NAME, steps.actions), (LABEL, steps.labels)):
        parts = actions.parts if actions else {}
        for name, part in parts.items():
            if not is_blank(part):
                columns[stem if name == NAME else f"{stem}.{name.removeprefix(f'{NAME}.')}"] = part
    return columns if steps.weights is None else columns | {WEIGHT: steps.weights}


def _in_first_row(text: str, rows: int) -> Categories:
    codes = np.full(rows, MISSING, np.int32)
    codes[0] = 0
    return Categories(codes, (text,))


def _labelled(run: Run) -> Run:
    steps = steps_of(run)
    return run_of(replace(steps, labels=steps.labels or steps.actions), run.name)


def _cells(column: Column) -> list[Any]:
    if isinstance(column, Objects):
        return [json.dumps(value_at(column, step)) for step in range(len(column))]
    if isinstance(column, Categories):
        cells = [*(guarded(value) if isinstance(value, str) else value for value in column.values), ""]
        return [cells[code] for code in column.codes.tolist()]
    return ["" if value != value else repr(value).removesuffix(".0") for value in column.tolist()]
