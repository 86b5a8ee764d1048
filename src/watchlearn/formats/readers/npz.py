"""NumPy archives with an array of observations and one of actions."""

import zipfile
import zlib
from collections.abc import Sequence
from tokenize import TokenError
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.formats.log import Log, check_size, no_steps
from watchlearn.formats.options import Options
from watchlearn.formats.text.opening import read_zip
from watchlearn.runs.action import NAME, actions_of
from watchlearn.runs.observations import columns_of

_OBSERVATIONS = ("observations", "observation", "obs", "states")
_ACTIONS = ("actions", "action", "acts")
_ENDS = ("dones", "done", "terminals", "timeouts", "terminations", "truncations", "terminated", "truncated")


def read_npz(path: str, options: Options) -> list[Log]:
    with np.load(read_zip(path), allow_pickle=False) as archive:
        observations, actions = _required(archive, _OBSERVATIONS, path), _required(archive, _ACTIONS, path)
        others = {name: _array(archive, name) for name in archive if name not in _OBSERVATIONS + _ACTIONS}
    steps = len(actions)
    if not actions.size or not observations.size:
        raise no_steps(path)
    if observations.ndim > 2 and actions.ndim > 1 and observations.shape[1] - actions.shape[1] in (0, 1):
        raise InputError(
            f"{path}: the arrays may hold a run in each row. Store (steps, features) and mark the runs "
            "with an array 'episode_starts'."
        )
    each_step = {k: v.ravel() for k, v in others.items() if v is not None and v.size == len(v) == steps}
    log = Log(path, {}, np.arange(steps), "index", starts=_starts(each_step, others.get("indices"), steps))
    observations = _without_last_observations(observations, log)
    check_size(path, steps, max(observations[0].size, actions[0].size))
    try:
        log.columns = columns_of(observations)
        log.headers = list(log.columns)
        log.columns |= columns_of(each_step)
        if actions.ndim == 1:
            log.columns |= columns_of({NAME: actions})
        else:
            log.actions = actions_of(actions)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    log.aside = dict.fromkeys(each_step, "outside the observation")
    return [log]


def _array(archive: Any, name: str) -> np.ndarray | None:
    """The array, unless it is damaged or would need pickle."""
    try:
        array = archive[name]
    except (
        ValueError,
        OSError,
        EOFError,
        MemoryError,
        RuntimeError,
        TokenError,
        zlib.error,
        zipfile.BadZipFile,
    ):
        return None
    return array if isinstance(array, np.ndarray) and array.ndim and array.dtype.kind in "iufbU" else None


def _required(archive: Any, names: Sequence[str], path: str) -> np.ndarray:
    name = next((each for each in names if each in archive), None)
    if name is None:
        raise InputError(
            f"{path} has no array {names[0]!r}, only {listing(archive)}. Save it under that name."
        )
    array = _array(archive, name)
    if array is None:
        raise InputError(
            f"{path}: {name!r} is damaged or holds Python objects, whose loading could run code. "
            "Save it as an array of numbers or strings, with a row a step."
        )
    return array


def _starts(each_step: dict[str, np.ndarray], indices: np.ndarray | None, steps: int) -> np.ndarray:
    """Where runs start. The arrays that say so are taken out of `each_step`."""
    starts = np.zeros(steps, bool)
    if "episode_starts" in each_step:
        starts |= each_step.pop("episode_starts").astype(bool)
    for name in _ENDS:
        if name in each_step:
            starts[1:] |= each_step.pop(name).astype(bool)[:-1]
    if indices is not None and len(indices) < steps:  # as the imitation library writes them
        starts |= np.isin(np.arange(steps), indices)
    return starts


def _without_last_observations(observations: np.ndarray, log: Log) -> np.ndarray:
    """Some recorders also store what was seen after each run's last action."""
    if len(observations) == len(log):
        return observations
    assert log.starts is not None
    runs_before = np.concatenate([[0], np.cumsum(log.starts[1:])])
    if len(observations) != len(log) + runs_before[-1] + 1:
        raise InputError(
            f"{log.name} has {len(observations):,} observations but {len(log):,} actions. "
            "Store one observation a step, and at most one more at the end of every run."
        )
    return observations[np.arange(len(log)) + runs_before]
