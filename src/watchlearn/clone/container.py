"""A safetensors file that holds a JSON document with arrays in it, under a format version and a checksum."""

import json
import os
import re
from math import prod
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from watchlearn._base.files import replacing
from watchlearn._base.messages import InputError

FORMAT = "watchlearn-clone"
VERSION = 1

_MARK = b'"checksum":"'
_BLANK = b"0" * 32
_ARRAY = "$array"
_MAX_HEADER = 100_000_000  # safetensors' own limit
_MAP_FROM = 1 << 24  # larger files are mapped, so that processes share them; smaller ones hold no file open
_DTYPES = {"BOOL": "?", "F16": "<f2", "F32": "<f4", "F64": "<f8"} | {
    f"{kind.upper()}{8 * size}": f"<{kind}{size}" for kind in "iu" for size in (1, 2, 4, 8)
}


def write(path: str | os.PathLike[str], document: dict[str, Any]) -> None:
    from safetensors import SafetensorError
    from safetensors.numpy import save_file

    arrays: dict[str, np.ndarray] = {}

    text = json.dumps(_set_aside(document, arrays))
    metadata = {"format": FORMAT, "version": str(VERSION), "checksum": _BLANK.decode(), "document": text}
    with replacing(path) as temporary:
        mode = temporary.stat().st_mode
        try:
            save_file(arrays, temporary, metadata)
        except SafetensorError as error:
            raise OSError(str(error)) from error
        temporary.chmod(mode)
        content = _content(temporary)
        header = _header(content)
        place, checksum = _checksum(content, header)
        del content
        with temporary.open("rb+") as file:
            file.seek(place)
            file.write(checksum)


def read(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        content = _content(Path(path))
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Give a file that `fit` or `save` wrote."
        ) from error
    header = _header(content)
    damaged = InputError(f"{path} is a damaged or cut-off clone file. Copy it again, or fit the clone again.")
    if not header.startswith(b'{"__metadata__"') or not (
        FORMAT.encode() in header or b'"document"' in header
    ):
        raise InputError(
            f"{path} is not a clone file, or its start is damaged or cut off. "
            "Give a file that `watchlearn fit` or `Clone.save` wrote."
        )
    try:
        entries = json.loads(header)
        metadata = entries.pop("__metadata__")
        whole = _MARK in header and _checksum(content, header)[1] == metadata["checksum"].encode()
        if metadata["format"] == FORMAT and int(metadata["version"]) > VERSION:
            # The changed byte may be the version's, or a later format may have another checksum.
            raise InputError(
                f"{path} {'has' if whole else 'is damaged, or has'} clone format "
                f"{int(metadata['version'])}, from a newer watchlearn; "
                f"this one reads up to {VERSION}. Upgrade watchlearn."
            )
        if metadata["format"] != FORMAT or not whole:
            raise damaged
        data = content[8 + len(header) :]
        return json.loads(metadata["document"], object_hook=lambda value: _put_back(value, data, entries))
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise damaged from error


def _set_aside(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    """The value with each array moved to `arrays`. A user's key that starts with $ gets a second one."""
    if isinstance(value, dict):
        return {re.sub(r"^\$", "$$", str(key)): _set_aside(each, arrays) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_set_aside(each, arrays) for each in value]
    if not isinstance(value, np.ndarray | np.generic):
        return value
    if not value.ndim:
        return value.item()
    # safetensors scrambles an array that is not contiguous.
    arrays[name := str(len(arrays))] = np.ascontiguousarray(value)
    return {_ARRAY: name}


def _put_back(value: dict[str, Any], data: np.ndarray, entries: dict[str, Any]) -> Any:
    if _ARRAY in value:
        return _array(data, entries[value[_ARRAY]])
    return {key.removeprefix("$"): each for key, each in value.items()}


def _content(path: Path) -> np.ndarray:
    # Windows lets nothing replace a mapped file, so a clone could not be saved where it was loaded from.
    if path.stat().st_size < _MAP_FROM or os.name == "nt":
        return np.fromfile(path, np.uint8)
    # Copy-on-write, since Numba would compile every kernel again for read-only arrays.
    return np.asarray(np.memmap(path, np.uint8, mode="c"))


def _header(content: np.ndarray) -> bytes:
    length = int.from_bytes(content[:8].tobytes(), "little")
    return content[8 : 8 + length].tobytes() if length <= _MAX_HEADER else b""


def _checksum(content: np.ndarray, header: bytes) -> tuple[int, bytes]:
    """Where the checksum stands, and the digest of the whole file with zeros in that place."""
    place = 8 + header.index(_MARK) + len(_MARK)
    digest = xxhash.xxh3_128(content[:place].data)
    digest.update(_BLANK)
    digest.update(content[place + len(_BLANK) :].data)
    return place, digest.hexdigest().encode()


def _array(data: np.ndarray, entry: dict[str, Any]) -> np.ndarray:
    (start, stop), dtype = entry["data_offsets"], np.dtype(_DTYPES[entry["dtype"]])
    if not 0 <= start <= stop <= len(data) or stop - start != prod(entry["shape"]) * dtype.itemsize:
        raise ValueError("an array lies outside the file")
    return data[start:stop].view(dtype).reshape(entry["shape"])
