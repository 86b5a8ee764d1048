"""A historian's export, with a row for each time and tag, as a table with a column for each tag."""

import re
from dataclasses import replace

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.formats.log import Log, check_size, missing_in, words_of
from watchlearn.formats.options import OPTIONAL, Options
from watchlearn.formats.tables.lookup import find
from watchlearn.formats.tables.run_ids import Rank, rank_of, run_numbers
from watchlearn.formats.tables.timelines import may_be_absolute, timeline_of
from watchlearn.runs.action import NAME
from watchlearn.runs.cells import fold
from watchlearn.runs.columns import Categories, Objects, Plain, as_categories, spelling

_TAG = re.compile(
    r"(tag|variable|signal|sensor|parameter|point|metric|channel|field|item|topic|entity|node|attribute)"
    r"( ?(name|id|path))?|name|key"
)
_VALUE = re.compile(r"(tag ?)?(value|val|reading)|state")
_TIME = re.compile(r".*(time|date|stamp).*|(t|ts|step|tick|frame|last changed)( \w+)?")
_QUALITY = re.compile(r"(.* )?(quality|status)( code)?")
_BAD = re.compile(r"bad|invalid|error|fault|comm", re.IGNORECASE)


def long_columns(log: Log, options: Options) -> tuple[str, str] | None:
    """The columns of tags and of values, if the options name them or the log has them and no action."""
    if options.long:
        found = [find(log, given) for given in options.long]
        if all(found):
            return found[0][0], found[1][0]
        if not all(given.endswith(OPTIONAL) for given in options.long):
            raise InputError(f"{log.name}, --long: its columns are {listing(log.columns)}. Name two of them.")
    if log.actions is not None or any(find(log, given) for given in options.action or [NAME]):
        return None
    tags = [name for name in _named(log, _TAG) if isinstance(log.columns[name], Categories)]
    values = sorted(_named(log, _VALUE), key=lambda name: words_of(name) == "state")
    return (tags[0], values[0]) if tags and values and _time_columns(log, options, values[0]) else None


def widen(log: Log, options: Options, tag: str, value: str) -> Log:
    """A step for each time, at which each tag holds its last value."""
    times = _time_columns(log, options, value)
    if not times:
        raise InputError(f"{log.name}: no column tells when each tag was read. Name it with --time.")
    ids = _id_columns(log, options)
    log, steps = _in_steps(log, ids, times, options.day_first)
    tags = as_categories(log.plain(tag))
    check_size(log.name, int(steps[-1]) + 1, len(tags.values))
    firsts = np.flatnonzero(np.append(True, np.diff(steps) > 0))
    columns = {name: log.columns[name][firsts] for name in (*ids, *times)}
    if clashes := [name for name in tags.values if name in columns]:
        raise InputError(f"{log.name}: {listing(clashes)} is both a tag and a column. Rename the column.")
    columns |= _held_values(tags, _good_values(log, value), steps, run_numbers(log, ids)[firsts])
    log.notes.append(f"each {tag!r} becomes a column, which holds its last {value!r} at every time.")
    if unused := [
        name for name in log.columns if name not in (tag, value, *ids, *times, *_named(log, _QUALITY))
    ]:
        log.notes.append(f"passed over {listing(unused, 6)}, since the rows of one time become one step.")
    wide = replace(
        log, columns=columns, lines=log.lines[firsts], headers=list(columns), starts=None, aside={}
    )
    return _from_first_action(wide, options)


def _named(log: Log, pattern: re.Pattern[str]) -> list[str]:
    plain = [name for name, column in log.columns.items() if not isinstance(column, Objects)]
    return [name for name in plain if pattern.fullmatch(words_of(name))]


def _time_columns(log: Log, options: Options, value: str) -> list[str]:
    """The clock, or the date and the time of day where they stand apart."""
    if named := [name for given in options.time for name in find(log, given)]:
        return named
    names = _named(log, _TIME) or [
        name for name in _named(log, re.compile(".*")) if may_be_absolute(log.plain(name))
    ]
    names = [name for name in names if name != value]
    pair = [name for name in names if fold(name) in ("date", "time")]
    return pair if len(pair) == 2 else names[:1]


def _id_columns(log: Log, options: Options) -> list[str]:
    named = [name for given in options.run for name in find(log, given)]
    return named or [name for name in log.columns if rank_of(name) in (Rank.RUN, Rank.CASE)]


def _in_steps(log: Log, ids: list[str], times: list[str], day_first: bool | None) -> tuple[Log, np.ndarray]:
    """The log sorted by run and time, and each row's step."""
    positions = np.zeros(len(log))
    for name in times:
        timeline = timeline_of(name, log.plain(name), day_first)
        positions += np.nan if timeline is None else timeline.positions
    if np.isnan(positions).any():
        raise InputError(
            f"{log.at(np.argmax(np.isnan(positions)))}: {listing(times)} gives no time, so the value belongs "
            "to no step. Fix that row, or name the clock with --time."
        )
    runs = run_numbers(log, ids)
    order = np.lexsort((positions, runs))
    is_new = (np.diff(positions[order]) != 0) | (np.diff(runs[order]) != 0)
    return log[order], np.append(0, np.cumsum(is_new))


def _good_values(log: Log, value: str) -> Plain:
    """The values, missing where the historian calls their quality bad."""
    values = log.plain(value)
    for name in _named(log, _QUALITY):
        quality = as_categories(log.plain(name))
        is_bad = np.array([*(bool(_BAD.match(str(each))) for each in quality.values), False])[quality.codes]
        if is_bad.any():
            log.notes.append(f"a value counts as missing where {name!r} is bad.")
            values = _missing_at(values, is_bad)
    return values


def _missing_at(column: Plain, rows: np.ndarray) -> Plain:
    if isinstance(column, Categories):
        return Categories(np.where(rows, -1, column.codes).astype(np.int32), column.values)
    return np.where(rows, np.nan, column)


def _held_values(tags: Categories, values: Plain, steps: np.ndarray, runs: np.ndarray) -> dict[str, Plain]:
    """A column for each tag, with its latest value in the same run at every step."""
    by_tag = np.argsort(tags.codes, kind="stable")
    bounds = np.searchsorted(tags.codes[by_tag], np.arange(len(tags.values) + 1))
    columns = {}
    for code, name in enumerate(tags.values):
        rows = by_tag[bounds[code] : bounds[code + 1]]
        if len(rows):
            places = np.searchsorted(steps[rows], np.arange(len(runs)), side="right") - 1
            latest = rows[places]
            not_yet = (places < 0) | (runs[steps[latest]] != runs)
            columns[spelling(name)] = _of_own_kind(_missing_at(values[latest], not_yet))
    return columns


def _of_own_kind(column: Plain) -> Plain:
    """One tag's values without those of the other tags, and as numbers if they all are."""
    if not isinstance(column, Categories):
        return column
    used, codes = np.unique(np.append(-1, column.codes), return_inverse=True)
    values = tuple(column.values[code] for code in used[1:])
    if all(type(each) in (int, float) for each in values):
        return np.array([np.nan, *values])[codes[1:]]
    return Categories(codes[1:].astype(np.int32) - 1, values)


def _from_first_action(log: Log, options: Options) -> Log:
    """The log without the steps before the action's tag is first logged in each run."""
    action = [name for given in options.action or [NAME] for name in find(log, given)]
    if not action:
        return log
    known = np.logical_and.reduce([~missing_in(log.plain(name)) for name in action])
    runs = run_numbers(log, _id_columns(log, options))
    has_begun = np.maximum.accumulate(np.where(known, runs, -1)) == runs
    if has_begun.all() or not has_begun.any():
        return log
    log.notes.append(f"the times before the first value of {listing(action)} are left out.")
    return log[np.flatnonzero(has_begun)]
