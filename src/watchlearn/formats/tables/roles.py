"""Which columns the options mean."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from watchlearn._base.messages import InputError, listing, unknown
from watchlearn.formats.log import LABEL, WEIGHT, Log, fold
from watchlearn.formats.options import Options, flag
from watchlearn.runs.action import NAME
from watchlearn.runs.columns import Objects

OPTIONAL = "?"  # after a name: the log need not have that column
KINDS = ("category", "number", "angle")
_RUN_NAMES = ("run", "episode")


class NoAction(InputError):
    """A log lacks the action's column."""


@dataclass(frozen=True)
class Roles:
    """One log's columns, by what they are for."""

    action: list[str]
    run: list[str]
    done: list[str]
    after: list[str]
    run_starts: list[tuple[str, str]]
    where: list[tuple[str, str]]
    ignore: set[str]
    keep: set[str]
    kinds: dict[str, str]

    def features(self, log: Log) -> list[str]:
        marks = {*self.run, *self.done, *(name for name, _ in self.where)} - self.keep
        others = {*self.action, *log.family(LABEL), WEIGHT, *self.ignore, *marks}
        return [name for name in log.columns if name not in others]


def assign_roles(logs: Sequence[Log], options: Options) -> list[Roles]:
    """Each log's roles. Its columns are first renamed to be spelled as in the other logs."""
    pinned = [n[:-1] for o in (*KINDS, "keep") for n in getattr(options, o) if n.endswith(OPTIONAL)]
    spellings = dict.fromkeys([NAME, *pinned, *options.action])
    for log in logs:
        _respell(log, spellings)
        _find_action(log, options)
        spellings |= dict.fromkeys(log.columns)
    for option in ("ignore", "keep", *KINDS):
        for given in getattr(options, option):
            if not given.endswith(OPTIONAL) and not any(_find(log, given) for log in logs):
                raise _no_column(logs[0], option, given)
    return [_roles(log, options) for log in logs]


def _respell(log: Log, spellings: Iterable[str]) -> None:
    lacking = {fold(name): name for name in spellings if name not in log.columns}
    known = set(spellings)
    _rename(log, {n: lacking.pop(fold(n)) for n in log.columns if n not in known and fold(n) in lacking})


def _rename(log: Log, names: dict[str, str]) -> None:
    log.columns = {names.get(name, name): column for name, column in log.columns.items()}
    log.headers = [names.get(name, name) for name in log.headers]
    log.aside = {names.get(name, name): what for name, what in log.aside.items()}
    log.kinds = {names.get(name, name): kind for name, kind in log.kinds.items()}


def _find_action(log: Log, options: Options) -> None:
    if options.action or log.actions is not None or _find(log, NAME):
        return
    if log.has_header:
        raise NoAction(
            f"{log.name} has no column called 'action'; its columns are {listing(log.headers)}. "
            "Name the action's columns with --action, or pass --header 0 if its first row is a step."
        )
    last = log.headers[-1]
    _rename(log, {name: NAME + name.removeprefix(last) for name in (last, *log.family(last))})
    log.notes.append("there is no header, so the last column is the action. Choose another with --action.")


def _roles(log: Log, options: Options) -> Roles:
    def named(option: str) -> list[str]:
        return list(dict.fromkeys(n for given in getattr(options, option) for n in _need(log, option, given)))

    def present(option: str) -> list[str]:
        return [name for given in getattr(options, option) for name in _find(log, given)]

    def conditions(option: str) -> list[tuple[str, str]]:
        pairs = [each.partition("=") for each in getattr(options, option)]
        return [(n, value.strip()) for given, _, value in pairs for n in _need(log, option, given.strip())]

    action = named("action")
    if log.actions is not None and action:
        raise InputError(f"{log.name} has actions of its own. Leave out --action.")
    if log.actions is None and action in ([], [NAME]):
        action = log.family(NAME) or _need(log, "action", NAME)
    if NAME in log.columns and NAME not in action:
        log.aside[NAME] = "not the action that was asked for"
    kinds: dict[str, str] = {}
    for kind in KINDS:
        for name in present(kind):
            if kinds.setdefault(name, kind) != kind and (kinds[name], kind) != ("number", "angle"):
                raise InputError(f"{name!r} is given to both --{kinds[name]} and --{kind}. Choose one.")
            kinds[name] = kind
    ignore, keep, after = set(present("ignore")), set(present("keep")), named("after")
    if both := [name for name in action if name in ignore or name in after]:
        raise InputError(f"{log.name}: {listing(both)} is the action. Leave it out of --ignore and --after.")
    taken = {*action, *ignore, *keep}
    run = named("run") or [n for n in log.columns if fold(n) in _RUN_NAMES and n not in taken]
    marks = conditions("run_starts"), conditions("where")
    return Roles(action, run, named("done"), after, *marks, ignore, keep, kinds)


def _need(log: Log, option: str, given: str) -> list[str]:
    names = [name for name in _find(log, given) if name in log.columns]
    if not names and not given.endswith(OPTIONAL):
        raise _no_column(log, option, given)
    return names


def _no_column(log: Log, option: str, given: str) -> InputError:
    kind = NoAction if option == "action" else InputError
    return kind(f"{log.name}, {flag(option)}: {unknown('column', given, log.columns)}")


def _find(log: Log, given: str) -> list[str]:
    """What a name or a column's number stands for: columns, or else attributes and parameters."""
    bare = given.removesuffix(OPTIONAL)
    if exact := [name for name in (bare, given) if name in log.columns]:
        return exact[-1:]
    if given.isdecimal() and len(given) < 9 and 0 < int(given) <= len(log.headers):
        bare = log.headers[int(given) - 1]
    if bare == NAME and log.actions is not None:
        return [NAME]
    names = [*log.columns, *inner_names(log)]
    wanted = fold(bare)
    return (
        [name for name in names if fold(name) == wanted]
        or [name for name in log.columns if fold(name).startswith(f"{wanted}.")]
        or [name for name in names if fold(name).endswith(f".{wanted}") and given == bare]
    )


def inner_names(log: Log) -> list[str]:
    """The attributes of objects, as "ball.direction", and the parts of actions that are not columns."""
    sets = {name: column for name, column in log.columns.items() if isinstance(column, Objects)}
    parts = [] if log.actions is None else list(log.actions.parts)
    return [f"{name}.{key}" for name, column in sets.items() for key in column.attributes] + parts
