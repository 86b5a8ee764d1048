"""What is read as it stands, but is likely a mistake that the user should hear of."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn._base.messages import listing
from watchlearn.formats.log import fold, missing_in
from watchlearn.formats.tables.metadata import moves
from watchlearn.formats.tables.splitting import GroupedLog
from watchlearn.runs.columns import Categories, Objects, Plain, as_categories, join_plain
from watchlearn.runs.run import Steps

_SAMPLE = 5_000
_ENOUGH = 30
_ENDS = ("done", "terminated", "truncated", "terminal")


def disorder(splits: Sequence[GroupedLog], clock: str) -> Iterator[str]:
    for split in splits:
        if clock in split.log.columns and (back := moves(split, clock) < 0).any():
            yield (
                f"{split.log.at(np.argmax(back) + 1)}: {clock!r} goes back, but rows are read "
                "as they stand. Sort them, or, if a new run starts there, pass --run-starts COL=VALUE."
            )
            return


def near_twins(what: str, values: Sequence[object]) -> Iterator[str]:
    groups: dict[str, list[str]] = {}
    for value in dict.fromkeys(values):
        if isinstance(value, str) and len(value) > 1:
            groups.setdefault(fold(value).rstrip("."), []).append(value)
    if twins := [value for group in groups.values() if len(group) > 1 for value in group]:
        yield (
            f"{what} {listing(twins, 6)} differ only in case, spaces or a full stop, and count as different. "
            "If they mean the same, spell them alike."
        )


def doubts_about(parts: Sequence[Steps], unvouched: Sequence[str]) -> Iterator[str]:
    """Doubts about the logs' steps. Only the `unvouched` features are suspected of being no features."""
    names = list(dict.fromkeys(name for part in parts for name in part.columns))
    yield from near_twins("The features", names)
    yield from near_twins("The actions", _values([c for part in parts for c in part.actions.parts.values()]))
    for name in names:
        yield from near_twins(f"The values of {name!r}", _values([part.columns.get(name) for part in parts]))
    share = slice(max(_SAMPLE // len(parts), 1))
    actions = [
        join_plain([part.actions.parts[key][share] for part in parts])
        for key in parts[0].actions.parts
        if all(key in part.actions.parts for part in parts)
    ]
    for name in unvouched:
        columns = [c[share] for p in parts if isinstance(c := p.columns.get(name), np.ndarray | Categories)]
        if len(columns) == len(parts):
            yield from _suspicions(name, columns, actions)


def _values(columns: Sequence[Plain | Objects | None]) -> list[object]:
    return [value for column in columns if isinstance(column, Categories) for value in column.values]


def _suspicions(name: str, columns: Sequence[Plain], actions: Sequence[Plain]) -> Iterator[str]:
    column, typed = join_plain(columns), repr(name)[1:-1]
    if fold(name) in _ENDS:
        yield f"{name!r} is read as a feature. If it marks the end of a run, pass --done {typed}."
    elif fold(name) in ("reward", "rewards"):
        yield f"{name!r} is read as known before the action. If it is the outcome, pass --after {typed}."
    elif re.fullmatch(r"next (state|obs|observation)(\.1)?", fold(name)):
        stem = typed.removesuffix(".1")
        yield f"{stem!r} is read as known before the action. If it is not, pass --ignore {stem}."
    elif len(column) < _ENOUGH:
        return
    elif any(_mirrors(column, part) for part in actions):
        yield (
            f"{name!r} matches the action one to one. If the expert did not see it before acting, "
            f"it gives the action away: pass --ignore {typed} or --after {typed}."
        )
    elif _rises_evenly(columns[0]):
        yield f"{name!r} rises evenly, and is kept. If it only counts time, pass --ignore {typed}."


def _mirrors(column: Plain, action: Plain) -> bool:
    if isinstance(action, np.ndarray):
        if not isinstance(column, np.ndarray):
            return False
        both = ~(missing_in(column) | missing_in(action))
        with np.errstate(all="ignore"):
            return both.sum() >= _ENOUGH and abs(np.corrcoef(column[both], action[both])[0, 1]) > 1 - 1e-9
    codes = as_categories(column).codes.astype(np.int64)
    pairs = len(np.unique(codes * (len(action.values) + 1) + action.codes))
    return 1 < pairs == len(np.unique(codes)) == len(np.unique(action.codes))


def _rises_evenly(column: Plain) -> bool:
    if not isinstance(column, np.ndarray) or len(column) < _ENOUGH:
        return False
    with np.errstate(all="ignore"):
        steps = np.diff(column)
        return bool(steps[0] > 0 and np.allclose(steps, steps[0], rtol=1e-3, atol=0))
