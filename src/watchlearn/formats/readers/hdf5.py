"""HDF5 files, as D4RL and robomimic write them."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, listing, needs
from watchlearn.formats.log import Log, check_size, no_steps
from watchlearn.formats.options import Options
from watchlearn.formats.readers.arrays import ACTIONS, OBSERVATIONS, log_of_arrays
from watchlearn.formats.readers.robots import log_of_episodes
from watchlearn.runs.columns import offsets_of

EXTENSIONS = (".hdf5", ".h5")
_MATRIX = 64  # values in a step; more on several axes are a picture


def read_hdf5(path: str, options: Options) -> list[Log]:
    """One log. Only what it needs is read, so pictures may make the file as large as they like."""
    try:
        import h5py
    except ImportError:
        raise needs(f"Reading {path}", "h5py") from None
    try:
        with h5py.File(path, "r", locking=False) as file:
            demos = _members(file, h5py.Group).get("data")
            return [_d4rl(file, path) if demos is None else _robomimic(demos, path)]
    except InputError:
        raise
    except (OSError, ValueError, LookupError, RuntimeError) as error:
        raise InputError(
            f"{path} is not a whole, unpacked HDF5 file ({str(error)!r}). Copy it again."
        ) from None


def _d4rl(file: Any, path: str) -> Log:
    """Arrays at the top, with all episodes end to end."""
    arrays = _arrays(file)
    needed: list[Any] = [
        next((arrays[name] for name in names if name in arrays), None) for names in (OBSERVATIONS, ACTIONS)
    ]
    if any(each is None for each in needed):
        raise InputError(
            f"{path} holds {listing(list(file))}. Give arrays 'observations' and 'actions', as D4RL does, "
            "or groups 'data/demo_0' and so on, as robomimic does."
        )
    single = {name: each for name, each in arrays.items() if each not in needed and each.size == len(each)}
    _check_size(path, [*needed, *single.values()])
    observations, actions = (each[()] for each in needed)
    return log_of_arrays(path, observations, actions, {name: each[()] for name, each in single.items()})


def _robomimic(data: Any, path: str) -> Log:
    """A group for each episode, with `actions` and a group `obs`, or else the simulator's `states`."""
    import h5py

    demos = _members(data, h5py.Group)
    names = sorted(demos, key=lambda name: (len(name), name))  # demo_2 before demo_10
    episodes = [dict(_episode(demos[name], path)) for name in names]
    if not episodes:
        raise no_steps(path)
    for name, episode in zip(names, episodes, strict=True):
        shapes = {key: (len(episode[None]), *each.shape[1:]) for key, each in episodes[0].items()}
        if {key: each.shape for key, each in episode.items()} != shapes:
            raise InputError(
                f"{path}: {name!r} needs the observations of {names[0]!r}, with a row for each action."
            )
    pictures = {key for key, each in episodes[0].items() if key and _is_picture(each)}
    kept = [key for key in episodes[0] if key not in pictures]
    sizes = [len(episode[None]) for episode in episodes]
    if not sum(sizes):
        raise no_steps(path)
    check_size(path, sum(sizes), sum(math.prod(episodes[0][key].shape[1:]) for key in kept))
    joined = {key: np.concatenate([episode[key][()] for episode in episodes]) for key in kept}
    observed = {key: each for key, each in joined.items() if key}
    starts = np.isin(np.arange(sum(sizes)), offsets_of(sizes))
    return log_of_episodes(path, observed, joined[None], starts, pictures)


def _episode(demo: Any, path: str) -> Iterator[tuple[str | None, Any]]:
    """An episode's observations by name, and its actions under None."""
    import h5py

    arrays = _arrays(demo)
    if "actions" not in arrays:
        raise InputError(f"{path}: {demo.name!r} has no array 'actions'. Save them under that name.")
    yield None, arrays["actions"]
    if "obs" in (groups := _members(demo, h5py.Group)):
        yield from _arrays(groups["obs"]).items()
    elif "states" in arrays:
        yield "states", arrays["states"]


def _members(group: Any, kind: type) -> dict[str, Any]:
    """A group's members of one kind. Links are not followed, since they could lead into other files."""
    import h5py

    own = (name for name in group if isinstance(group.get(name, getlink=True), h5py.HardLink))
    return {name: group[name] for name in own if isinstance(group[name], kind)}


def _arrays(group: Any) -> dict[str, Any]:
    """A group's arrays of numbers, without those whose values lie in other files."""
    import h5py

    return {
        name: each
        for name, each in _members(group, h5py.Dataset).items()
        if each.shape and each.dtype.kind in "iufb" and not (each.external or each.is_virtual)
    }


def _is_picture(array: Any) -> bool:
    return bool(array.ndim > 2 and math.prod(array.shape[1:]) > _MATRIX)


def _check_size(path: str, arrays: list[Any]) -> None:
    check_size(path, max(map(len, arrays)), sum(math.prod(each.shape[1:]) for each in arrays))
