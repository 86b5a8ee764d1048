"""The columns that a user means by a name, a pattern or a number."""

from fnmatch import fnmatchcase

from watchlearn.formats.log import Log
from watchlearn.formats.options import OPTIONAL
from watchlearn.runs.action import NAME
from watchlearn.runs.cells import fold
from watchlearn.runs.columns import Objects


def find(log: Log, given: str) -> list[str]:
    """The columns that `given` stands for, or else the attributes of objects and parts of the action."""
    bare = given.removesuffix(OPTIONAL)
    for name in (given, bare):
        if name in log.columns:
            return [name]
    if given.isdecimal() and len(given) < 9 and 0 < int(given) <= len(log.headers):
        bare = log.headers[int(given) - 1]
    if bare == NAME and log.actions is not None:
        return [NAME]
    names = [*log.columns, *inner_names(log)]
    wanted = fold(bare)
    if same := [name for name in names if fold(name) == wanted]:
        return same
    if family := [name for name in log.columns if fold(name).startswith(f"{wanted}.")]:
        return family
    if given != bare:
        return []
    if is_pattern(log, given):
        return [name for name in names if fnmatchcase(fold(name), wanted)]
    return [name for name in names if fold(name).endswith(f".{wanted}")]


def is_pattern(log: Log, given: str) -> bool:
    """Whether `given` is a pattern as in the shell, and not the name of a column."""
    return any(mark in given for mark in "*?[") and not given.endswith(OPTIONAL) and given not in log.columns


def inner_names(log: Log) -> list[str]:
    """The attributes of objects, as "ball.direction", and the parts of actions that are not columns."""
    sets = {name: column for name, column in log.columns.items() if isinstance(column, Objects)}
    parts = [] if log.actions is None else list(log.actions.parts)
    return [f"{name}.{key}" for name, column in sets.items() for key in column.attributes] + parts
