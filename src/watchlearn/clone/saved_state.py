"""A player's state as strict JSON values, marked with the clone that it belongs to and with a checksum."""

import json
from collections.abc import Mapping
from math import isfinite
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import xxhash

from watchlearn._base.messages import InputError
from watchlearn.clone.document import MISFITS, document_of
from watchlearn.clone.episode import Episode
from watchlearn.clone.fitted import Fitted

FORMAT = "watchlearn-player-1"

_EXACT = 2**53  # JavaScript and many databases round larger whole numbers
_DTYPES = frozenset(np.dtype(code).name for code in "?bBhHiIqQefd")
_FINGERPRINTS: WeakKeyDictionary[Fitted, str] = WeakKeyDictionary()


def saved_state(episode: Episode) -> dict[str, Any]:
    """What `Player.state` gives."""
    state = {"format": FORMAT, "clone": _fingerprint(episode.fitted), "episode": _to_json(episode.snapshot())}
    return state | {"checksum": checksum_of(state)}


def checksum_of(state: Mapping[str, Any]) -> str:
    """A hash of a state's content. It detects accidents, and is no signature."""
    return _digest([state["clone"], state["episode"]])


def resume_episode(fitted: Fitted, state: Any) -> Episode:
    """The episode that a saved state describes."""
    if not isinstance(state, Mapping) or state.get("format") != FORMAT:
        raise InputError(
            "That is not a player's state, or it is from another version of watchlearn. "
            "Give the dict that player.state() gave; if you stored it as text, json.loads it first."
        )
    try:
        if checksum_of(state) != state["checksum"]:
            raise ValueError("its checksum is wrong")
        if state["clone"] == _fingerprint(fitted):
            return Episode.resume(fitted, _from_json(state["episode"]))
    except MISFITS as error:
        raise InputError(
            f"The player's state is damaged ({error!r}). Give it just as player.state() gave it."
        ) from error
    raise InputError(
        "The state is from a player of another clone. Load the clone that it was saved with, "
        "or start a new episode."
    )


def _to_json(value: Any) -> Any:
    """A value in strict JSON. What JSON lacks becomes a dict with one key, which starts with a `$`."""
    if isinstance(value, np.ndarray):
        return {"$array": [value.dtype.name, list(value.shape), _to_json(value.ravel().tolist())]}
    if isinstance(value, np.generic):
        return _to_json(value.item())
    if isinstance(value, Mapping):
        return {f"${key}" if key.startswith("$") else key: _to_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_to_json(each) for each in value]
    if isinstance(value, float) and not isfinite(value):
        return {"$float": str(value)}
    if isinstance(value, int) and abs(value) > _EXACT:
        return {"$int": str(value)}
    return value


def _from_json(value: Any) -> Any:
    """The reverse of `_to_json`."""
    if isinstance(value, list):
        return [_from_json(each) for each in value]
    if not isinstance(value, Mapping):
        return value
    if "$float" in value:
        return float(value["$float"])
    if "$int" in value:
        return int(value["$int"])
    if "$array" in value:
        dtype, shape, items = value["$array"]
        if dtype not in _DTYPES:
            raise ValueError("an array is not of numbers")
        return np.array(_from_json(items), dtype).reshape(shape)
    return {key.removeprefix("$"): _from_json(each) for key, each in value.items()}


def _fingerprint(fitted: Fitted) -> str:
    """A hash of a clone that is the same after saving and loading it."""
    if fitted not in _FINGERPRINTS:
        document = document_of(fitted)
        cases = fitted.cases
        encoded = [cases.columns, cases.sets, cases.done, cases.labels, cases.label_parameters, cases.weights]
        parts = [document["learner"], document["schema"], cases.starts, encoded, document["learned"]]
        _FINGERPRINTS[fitted] = _digest(parts)
    return _FINGERPRINTS[fitted]


def _digest(value: Any) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(_canonical(value), sort_keys=True).encode())


def _canonical(value: Any) -> Any:
    """A value in one form, however it was stored: other programs write 1.0 as 1, and reorder keys."""
    if isinstance(value, np.ndarray):
        return xxhash.xxh3_64_hexdigest(np.ascontiguousarray(value).ravel().view(np.uint8).data)
    if isinstance(value, Mapping):
        return {str(key): _canonical(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_canonical(each) for each in value]
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if isinstance(value, float) and value.is_integer() else value
