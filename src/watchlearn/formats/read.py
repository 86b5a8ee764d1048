"""Logs in, runs out."""

import glob
import io
import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from watchlearn._base.messages import InputError
from watchlearn.formats.opening import extension, read_text
from watchlearn.formats.options import Options
from watchlearn.runs.observations import unnamed
from watchlearn.runs.run import Run, run_of, steps_of


def read(paths: Any, **options: Any) -> list[Run]:
    """The runs in some files, folders or globs, in sorted path order."""
    Options.of(options)
    files: list[Path] = []
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        for path in map(Path, sorted(glob.glob(str(given))) or [given]):
            files += sorted(p for p in path.rglob("*") if p.is_file()) if path.is_dir() else [path]
    return [run for path in files for run in _read(path)]


def _read(path: Path) -> list[Run]:
    import pandas as pd

    if extension(path) == ".lsf":
        from watchlearn.formats.soccer import read_soccer

        return [read_soccer(path)]
    text = read_text(path)
    if not text.strip():
        raise InputError(f"{path} is empty. Give a log with one step a line.")
    first = text.partition("\n")[0]
    named = "action" in first.lower()
    separator = next((each for each in "\t," if each in first), r"\s+")
    frame = pd.read_csv(io.StringIO(text), sep=separator, header=0 if named else None, keep_default_na=False)
    if not named:
        frame.columns = [*unnamed(frame.shape[1] - 1), "action"]
    runs = []
    for key, part in frame.groupby("run", sort=False) if "run" in frame else [(None, frame)]:
        actions = [int(a) if isinstance(a, float) and a.is_integer() else a for a in part["action"].tolist()]
        run = Run(part.drop(columns=["action", "run"], errors="ignore"), actions)
        runs.append(run_of(replace(steps_of(run)), str(path) if key is None else f"{path}#{key}"))
    return runs
