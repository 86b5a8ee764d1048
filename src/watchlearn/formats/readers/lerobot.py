"""LeRobot data sets of versions 2 and 3: Parquet files under `data/`, described by `meta/info.json`."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.formats.log import TIME, Log, check_size, no_steps
from watchlearn.formats.options import Options
from watchlearn.formats.readers.parquet import frame_of
from watchlearn.formats.readers.robots import log_of_episodes
from watchlearn.formats.text.opening import read_bytes
from watchlearn.runs.observations import columns_of

_OBSERVATION = "observation."
_ORDER = ["episode_index", "frame_index"]
_TASK = "task_index"


def is_lerobot(folder: Path) -> bool:
    return (folder / "meta" / "info.json").is_file() and any(folder.glob("data/chunk-*"))


def read_lerobot(path: str, options: Options) -> list[Log]:
    """One log, with a run for each episode."""
    features = _features(Path(path) / "meta" / "info.json")
    pictures = {name for name, each in features.items() if each.get("dtype") in ("image", "video")}
    frame = _frames(path, pictures)
    seen = [name for name in frame if name.startswith(_OBSERVATION)]
    observed: dict[str, np.ndarray] = {}
    for name in seen:
        observed |= dict(
            _named(name.removeprefix(_OBSERVATION), _stacked(frame, name, path), features.get(name))
        )
    if _TASK in frame and frame[_TASK].nunique() > 1:
        observed["task"] = np.char.add("task ", frame[_TASK].to_numpy().astype(str))
    starts = frame[_ORDER[0]].diff().ne(0).to_numpy()
    log = log_of_episodes(path, observed, _stacked(frame, "action", path), starts, pictures)
    if "timestamp" in frame:
        # Stored in 32 bits, whose rounding would make even steps look uneven.
        log.columns |= columns_of({TIME: frame["timestamp"].to_numpy().astype(str).astype(float)})
    return [log]


def _features(info: Path) -> Mapping[str, Mapping[str, Any]]:
    """What the data set says of each column."""
    try:
        features = json.loads(read_bytes(str(info))).get("features", {})
        return {name: dict(each) for name, each in features.items()}
    except InputError:
        raise
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{info} is not as LeRobot writes it ({error}). Copy the data set again.") from None


def _frames(path: str, pictures: set[str]) -> Any:
    """The steps of all files in order, as one pandas frame."""
    import pandas as pd

    frames = []
    for file in sorted(Path(path).glob("data/chunk-*/*.parquet")):
        frames.append(frame_of(str(file)).drop(columns=list(pictures), errors="ignore"))
        if lacking := [name for name in (*_ORDER, "action") if name not in frames[-1]]:
            raise InputError(
                f"{file} has no column {lacking[0]!r}. Name the file itself, to read it as a table."
            )
        check_size(path, sum(map(len, frames)), len(frames[0].columns))
    if not sum(map(len, frames)):
        raise no_steps(path)
    return pd.concat(frames).sort_values(_ORDER, kind="stable", ignore_index=True)


def _stacked(frame: Any, name: str, path: str) -> np.ndarray:
    """A column as an array with a row for each step."""
    try:
        return np.array([each.tolist() if _is_nested(each) else each for each in frame[name]])
    except ValueError:
        raise InputError(f"{path}: {name!r} has rows of different sizes. Give one robot's data.") from None


def _is_nested(cell: Any) -> bool:
    return isinstance(cell, np.ndarray) and cell.dtype == object


def _named(
    name: str, values: np.ndarray, about: Mapping[str, Any] | None
) -> Iterator[tuple[str, np.ndarray]]:
    """A vector's entries under their own names, where the data set gives one to each."""
    names = (about or {}).get("names")
    if isinstance(names, dict) and len(names) == 1:  # as in {"motors": [...]}
        (names,) = names.values()
    if (
        values.ndim == 2
        and isinstance(names, list)
        and len(set(map(str, names))) == len(names) == values.shape[1]
    ):
        yield from ((f"{name}.{each}", column) for each, column in zip(names, values.T, strict=True))
    else:
        yield name, values
