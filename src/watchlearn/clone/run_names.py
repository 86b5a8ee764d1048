"""The names under which a clone keeps its runs. A clone is passed on, so none tells where its logs lay."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from os.path import commonprefix

from watchlearn.runs.archive import Archive

_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]")
# Folders and then a file, whose name ends at the `#` before a run's id. That id may hold slashes.
_FILE_WITH_ID = re.compile(r"(.*?)[/\\]([^/\\]*\.\w+#.*)", re.DOTALL)
_SEPARATOR = re.compile(r"[/\\]")


def without_paths(archive: Archive) -> Archive:
    """The same runs, with each absolute path among their names cut down to its end."""
    shortened = _shortened(archive.names)
    return replace(archive, names=tuple(shortened.get(name, name) for name in archive.names))


def _shortened(names: Sequence[str]) -> dict[str, str]:
    """For each absolute path, its file's name under as few folders as keep the names distinct."""
    paths = {name: _parts(name) for name in names if _ABSOLUTE.match(name)}
    shared = len(commonprefix([parts[:-1] for parts in paths.values()]))  # noqa: RUF071 (by folder)
    tails = [parts[shared:] for parts in paths.values()]
    depth = next(n for n in count(1) if len({tail[-n:] for tail in tails}) == len(set(tails)))
    taken = set(names)
    shortened = {}
    for name, tail in zip(paths, tails, strict=True):
        shortened[name] = _unused("/".join(tail[-depth:]), taken)
        taken.add(shortened[name])
    return shortened


def _parts(path: str) -> tuple[str, ...]:
    """A path's folders, and then its file with what follows that in the run's name."""
    with_id = _FILE_WITH_ID.fullmatch(path)
    parts = [*_SEPARATOR.split(with_id[1]), with_id[2]] if with_id else _SEPARATOR.split(path)
    return tuple(part for part in parts if part) or ("run",)


def _unused(name: str, taken: set[str]) -> str:
    """A name, with a number after it if it is taken."""
    if name not in taken:
        return name
    return next(numbered for n in count(2) if (numbered := f"{name} ({n})") not in taken)
