"""The formats that are read. A new one is a file in this package and a record in `FORMATS`."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from watchlearn.formats.log import Log
from watchlearn.formats.options import Options
from watchlearn.formats.readers import (
    abbadingo,
    delimited,
    hdf5,
    json_lines,
    lerobot,
    minari,
    npz,
    parquet,
    soccer,
    xes,
    xlsx,
)


def _never(_: object) -> bool:
    return False


@dataclass(frozen=True)
class Format:
    """A log format: how to know it, and how to read it."""

    read: Callable[[str, Options], list[Log]]  # takes the path of a file, or of a folder that it owns
    extensions: tuple[str, ...] = ()
    binary: bool = False
    # Whether a file is in this format, by the start of its text. Asked where the extension does not tell.
    recognises: Callable[[str], bool] = _never
    # Whether a folder is one data set in this format. It is then read whole, and not searched for logs.
    owns_folder: Callable[[Path], bool] = _never
    # Whether a file of such a folder means nothing alone, so that naming it stands for the whole folder.
    needs_folder: Callable[[Path], bool] = _never


# Text that no other format claims is a table.
TABLE = Format(delimited.read_delimited, (".csv", ".tsv", ".tab", ".txt", ".log", ".dat", ".data"))

FORMATS = (
    TABLE,
    Format(json_lines.read_json_lines, (".jsonl", ".ndjson", ".json")),
    Format(parquet.read_parquet, parquet.EXTENSIONS, binary=True, owns_folder=parquet.is_partitioned),
    Format(xlsx.read_xlsx, (".xlsx", ".xlsm"), binary=True),
    Format(npz.read_npz, (".npz",), binary=True),
    Format(minari.read_minari, binary=True, owns_folder=minari.is_minari, needs_folder=minari.is_part),
    Format(hdf5.read_hdf5, hdf5.EXTENSIONS, binary=True),
    Format(lerobot.read_lerobot, binary=True, owns_folder=lerobot.is_lerobot),
    Format(soccer.read_soccer, (".lsf",), recognises=soccer.is_soccer),
    Format(xes.read_xes, (".xes",), recognises=xes.is_xes),
    Format(abbadingo.read_abbadingo, (".abbadingo",), recognises=abbadingo.is_abbadingo),
)

BY_EXTENSION = {extension: each for each in FORMATS for extension in each.extensions}
