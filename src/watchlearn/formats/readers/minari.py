"""Minari data sets, in any of their storages."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, needs
from watchlearn.formats.log import Log, check_size, no_steps
from watchlearn.runs.archive import Archive
from watchlearn.runs.run import Run

_CONTENTS = ("main_data.hdf5", "0/part-0.arrow", "0/part-0.parquet")


def is_data_set(folder: str | Path) -> bool:
    return os.path.isfile(Path(folder, "metadata.json")) and any(  # noqa: PTH113 (Path raises on a long name)
        Path(folder, each).is_file() for each in _CONTENTS
    )


def whole_of(file: str) -> str:
    """The data set that a file is part of, since its parts mean nothing alone. Any other file is itself."""
    return next((str(folder) for folder in Path(file).parents[:2] if _holds(folder, Path(file))), file)


def _holds(folder: Path, file: Path) -> bool:
    return file.name.startswith(("main_data.", "part-", "metadata.")) and is_data_set(folder)


def read_minari(path: str) -> list[Log]:
    try:
        runs = _runs(_storage(path), path)
    except ImportError:
        raise needs(f"Reading {path}", '"minari[arrow,hdf5]"') from None
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AssertionError, NotImplementedError) as error:
        raise InputError(f"{path}: Minari cannot read it ({error!r}). Give a whole data set.") from error
    if not runs:
        raise no_steps(path)
    archive = Archive.of(runs)
    steps, rows = archive.steps, np.arange(len(archive.steps))
    starts, kinds = np.isin(rows, archive.starts), dict(steps.kinds)
    return [Log(path, steps.columns, rows, "step", starts=starts, actions=steps.actions, kinds=kinds)]


def _storage(path: str) -> Any:
    from minari.dataset.minari_storage import MinariStorage

    # Without them Minari would make the environment, and so import whatever the file names.
    if not {"observation_space", "action_space"} <= MinariStorage.read_raw_metadata(path).keys():
        raise InputError(
            f"{path}: its metadata.json does not give the spaces, and finding them would run code. "
            "If you trust it, load it with Minari and save it again."
        )
    return MinariStorage.read(path)


def _runs(storage: Any, path: str) -> list[Run]:
    from watchlearn.runs.spaces import kinds_of, observation_of, unbatch

    space = storage.observation_space
    kinds = kinds_of(space, storage.action_space)
    check_size(path, storage.total_steps, len(kinds))
    runs = []
    for episode in storage.get_episodes(range(storage.total_episodes)):
        if actions := unbatch(episode["actions"]):
            seen = unbatch(episode["observations"])[:-1]  # the last one follows the last action
            runs.append(Run([observation_of(space, each) for each in seen], actions, kinds=kinds))
    return runs
