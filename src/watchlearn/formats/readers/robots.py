"""What robots' data sets have in common: named arrays of observations, with pictures among them."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.formats.log import Log
from watchlearn.runs.action import actions_of
from watchlearn.runs.observations import columns_of


def log_of_episodes(
    path: str,
    observed: Mapping[str, np.ndarray],
    actions: np.ndarray,
    starts: np.ndarray,
    pictures: Collection[str],
) -> Log:
    """One log, from arrays that hold all episodes end to end, and flags at their first steps."""
    if not observed:
        raise InputError(
            f"{path} holds no observations"
            + " but pictures" * bool(pictures)
            + ". Add the robot's state to it."
        )
    log = Log(path, {}, np.arange(len(starts)), "step", starts=starts, timing_known=True)
    try:
        log.columns = columns_of(dict(column for each in observed.items() for column in _columns(*each)))
        log.actions = actions_of(actions)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    log.headers = list(log.columns)
    if pictures:
        log.notes.append(f"its pictures are left out: {listing(sorted(pictures))}.")
    return log


def _columns(name: str, array: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """An array's values at each step as columns, numbered from 1 if there are several."""
    columns = array.reshape(len(array), -1).T
    for number, column in enumerate(columns, 1):
        yield f"{name}.{number}" if len(columns) > 1 else name, column
