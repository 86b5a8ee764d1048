"""Which files to read, and in which format."""

import glob
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, listing, notice
from watchlearn._base.progress import track
from watchlearn.formats.log import Log
from watchlearn.formats.options import Options
from watchlearn.formats.readers.delimited import read_delimited
from watchlearn.formats.readers.frames import is_frame, read_frame, read_parquet
from watchlearn.formats.readers.json_lines import read_json_lines
from watchlearn.formats.readers.minari import is_data_set, read_minari, whole_of
from watchlearn.formats.readers.npz import read_npz
from watchlearn.formats.readers.xlsx import read_xlsx
from watchlearn.formats.text.opening import extension
from watchlearn.runs.run import steps_of


def _read_soccer(path: str, options: Options) -> list[Log]:
    from watchlearn.formats.readers.soccer import read_soccer

    steps = steps_of(read_soccer(Path(path)))
    rows = np.arange(len(steps))
    return [Log(path, dict(steps.columns), rows, "step", actions=steps.actions, kinds=dict(steps.kinds))]


# A file that is named outright and has another extension is read as text.
FORMATS: dict[str, Callable[[str, Options], list[Log]]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".log", ".dat", ".data"], read_delimited),
    **dict.fromkeys([".jsonl", ".ndjson", ".json"], read_json_lines),
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    **dict.fromkeys([".xlsx", ".xlsm"], read_xlsx),
    ".npz": read_npz,
    ".lsf": _read_soccer,
}
_FOREIGN = {".xls", ".ods", ".zip", ".tar", ".zst", ".pkl", ".pickle", ".npy", ".h5", ".hdf5", ".xml"}
_PROSE = re.compile(r"(readme|licen[cs]e|copying|changelog|notes|requirements)(\.\w+)?|.*\.md", re.IGNORECASE)
_HIDDEN = (".", "~$", "__")


def logs_in(sources: Any, options: Options) -> list[Log]:
    """The logs of the files, in sorted path order, and then those of the frames."""
    single = isinstance(sources, str | bytes) or is_frame(sources) or not isinstance(sources, Iterable)
    given = [sources] if single else list(sources)
    if not given:
        raise InputError("There is nothing to read. Give a file, a folder or a glob.")
    frames = [each for each in given if is_frame(each)]
    paths = paths_in(each for each in given if not is_frame(each))
    logs = [log for path in track(paths, "Reading") for log in _read(path, options)]
    names = ["frame"] if len(frames) == 1 else [f"frame {place}" for place in range(1, len(frames) + 1)]
    return logs + [read_frame(frame, name) for frame, name in zip(frames, names, strict=True)]


def paths_in(sources: Iterable[Any]) -> list[str]:
    """Each log once, in sorted path order."""
    paths = {Path(path): path for each in sources for path in map(whole_of, files_of(each))}
    return [paths[path] for path in sorted(paths)]


def _read(path: str, options: Options) -> list[Log]:
    if is_data_set(path):
        return read_minari(path)
    if extension(path) == ".wl":
        raise InputError(f"{path} is a clone, not a log. Give the expert's logs here.")
    if extension(path) in _FOREIGN:
        raise InputError(
            f"{path}: a {extension(path)} file is not read as a log. Unpack it, or export the log as "
            "CSV, JSON Lines, Parquet, .xlsx or .npz."
        )
    return FORMATS.get(extension(path), read_delimited)(path, options)


def files_of(source: Any) -> list[str]:
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"Cannot read a {type(source).__name__}. Give paths or data frames; "
            "for arrays and lists, use Run(observations, actions)."
        )
    path = os.path.expanduser(source)  # noqa: PTH111 (Path would respell the name that was given)
    if os.path.isdir(path):  # noqa: PTH112 (it says False for a name that Path refuses)
        return _logs_among(_under(path), path)
    if os.path.lexists(path):
        return [path]
    matches = glob.glob(path, recursive=True)  # noqa: PTH207 (Path.glob takes no absolute pattern)
    if not matches:
        raise InputError(f"There is no file or folder {path!r}. Check the path.")
    files = [file for each in matches for file in (_under(each) if Path(each).is_dir() else [each])]
    # A pattern that ends in an extension says itself which files are logs.
    return files if Path(path).suffix[1:].isalnum() else _logs_among(files, path)


def _under(folder: str) -> list[str]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Give a readable folder.")

    files = []
    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(_HIDDEN)]
        files += [str(Path(parent, name)) for name in names if not name.startswith(_HIDDEN)]
    return files


def _logs_among(files: list[str], where: str) -> list[str]:
    files = [whole_of(file) for file in files if not _PROSE.fullmatch(Path(file).name)]
    known = [file for file in files if extension(file) in FORMATS or is_data_set(file)]
    # Beside other logs, a .json file holds settings or results.
    logs = [file for file in known if extension(file) != ".json"] or known
    if not logs:
        raise InputError(
            f"There are no logs in {where}. Name the files, or end theirs in {listing(FORMATS, 20)}."
        )
    if others := sorted(Path(file).name for file in set(files) - set(logs)):
        notice(f"{where}: passed over {listing(others, 3)}. Name a file to read it as a log.")
    return logs
