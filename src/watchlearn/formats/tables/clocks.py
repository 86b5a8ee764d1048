"""Which columns tell the time or count the steps, judged by their names and their values."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.formats.log import TIME, words_of
from watchlearn.formats.tables.grouped import GroupedLog
from watchlearn.formats.tables.timelines import Form, Timeline, may_be_absolute, timeline_of

STAMP = "a time stamp"
COUNTER = "a step counter"

_UNIT = (
    r"( ?(in )?(s|secs?|seconds|ms|msec|millis|milliseconds|us|μs|micros|ns|nanos|min|minutes|h|hours|utc))?"
)
_KIND = r"((sim|simulation|game|wall|unix|epoch|elapsed|log|sample|real|system|event|local|utc) ?)?"
_TIME_NAME = re.compile(
    rf"{_KIND}(t|ts|time|date|date ?time|clock|elapsed|uptime|millis|micros|seconds|epoch){_UNIT}"
    rf"|(.+ )?time ?stamp{_UNIT}"
)
# Names that only a clock has. Under the others, a column may be a countdown or a duration.
_SURE_NAME = re.compile(r"stamp|date|unix|uptime|\b(ts|wall|system|utc)\b")
_UPWARD_NAME = re.compile(r"elapsed|\b(sim|simulation|log|epoch|millis|micros)")
_COUNTDOWN_NAME = re.compile(r"clock|timer|\b(seconds|left|remaining|countdown)\b")
# Features that give the run its times if they never go back.
_ELAPSED_NAME = re.compile(rf"(elapsed .+|.+ (time|elapsed)|secs?|ms|minutes|hours|time of day){_UNIT}")
_TIME_WORD = re.compile(r"time|date|stamp|clock|\b(ts|t|at|when|epoch|created|start|begin|end|logged)\b")
_COUNTER_NAME = re.compile(
    r"((time|global|sim|game|episode|env) ?)?"
    r"(step|frame|tick|cycle|iter|iteration|row|sample|seq|index|idx|id|#)"
    r"( ?(s|no|nr|num|number|id|idx|index|count|counter))?|unnamed 0( \d+)?"
)
_STEP_WORD = re.compile(r"step|frame|tick|cycle|iter|seq")
_ENOUGH = 10  # moves, before the values alone can prove anything
_MOSTLY = 4  # moves one way for each move the other way, in a column that is in order


@dataclass(frozen=True)
class _Trend:
    """How a column moves from row to row within runs. Each log counts in its own main direction."""

    along: int
    against: int
    level: int
    falls: bool  # some log mostly falls

    @property
    def moves(self) -> int:
        return self.along + self.against + self.level

    @property
    def is_ordered(self) -> bool:
        return self.along > _MOSTLY * self.against

    @property
    def is_rising(self) -> bool:
        return self.is_ordered and not self.falls


@dataclass(frozen=True)
class _Column:
    """A column that may tell the time, over all the logs that have it."""

    name: str
    parts: list[tuple[GroupedLog, Timeline]]
    trend: _Trend

    @property
    def words(self) -> str:
        return words_of(self.name)

    @property
    def form(self) -> Form:
        return self.parts[0][1].form

    @property
    def is_declared(self) -> bool:
        return any(self.name in each.roles.declared(each.log) for each, _ in self.parts)


def find_clocks(logs: Sequence[GroupedLog]) -> dict[str, str]:
    """Give each log its clock and its step counter. Returns what each such column is, chosen or not."""
    for each in logs:
        each.timelines = _timelines(each)
    columns = [_column(logs, name) for name in dict.fromkeys(n for each in logs for n in each.timelines)]
    named = {name for each in logs for name in (*each.roles.time, *each.roles.counter)}
    rises = any(_shows_rows_in_order(each) for each in columns)
    purposes = {
        each.name: what for each in columns if each.name not in named and (what := _purpose(each, rises))
    }
    for each in logs:
        purposes |= dict.fromkeys(each.roles.time, STAMP)
        purposes |= dict.fromkeys(each.roles.counter, COUNTER)
    for each in logs:
        own = [column for column in columns if column.name in each.timelines]
        each.roles.time = each.roles.time or _clock(own, purposes)
        each.roles.counter = each.roles.counter or _counter(own, purposes)
    return purposes


def _timelines(grouped: GroupedLog) -> dict[str, Timeline]:
    """The columns that the options name as times, and those whose names or first values suggest it."""
    log = grouped.log
    roles = grouped.roles
    if TIME in log.columns and not roles.time:
        roles.time = [TIME]
    timelines = {}
    for name in (*roles.time, *roles.counter, *roles.time_of_day):
        timeline = timeline_of(name, log.plain(name))
        if timeline is None:
            timeline = _unknown_times(grouped, name)
        timelines[name] = timeline
    observed = roles.declared(log) if log.timing_known else set(roles.after) - roles.outcomes
    for name in roles.unassigned(log):
        if name in timelines or name in observed or not _may_tell_time(grouped, name):
            continue
        if timeline := timeline_of(name, log.plain(name)):
            timelines[name] = timeline
    return timelines


def _unknown_times(grouped: GroupedLog, name: str) -> Timeline:
    """The timeline of an empty column. One with other text in it is refused."""
    column = grouped.log.plain(name)
    if isinstance(column, np.ndarray):
        return Timeline(Form.NUMBER, np.full(len(column), np.nan))
    raise InputError(
        f"{grouped.log.name}: {name!r} holds {listing(column.values[:2])}, which cannot be read as a time. "
        "Write seconds, or dates such as 2024-03-01 08:30:00."
    )


def _may_tell_time(grouped: GroupedLog, name: str) -> bool:
    words = words_of(name)
    is_named = any(pattern.fullmatch(words) for pattern in (_TIME_NAME, _COUNTER_NAME, _ELAPSED_NAME))
    return is_named or _leads_without_header(grouped, name) or may_be_absolute(grouped.log.plain(name))


def _leads_without_header(grouped: GroupedLog, name: str) -> bool:
    return not grouped.log.has_header and grouped.log.headers[:1] == [name]


def _column(logs: Sequence[GroupedLog], name: str) -> _Column:
    parts = [(each, each.timelines[name]) for each in logs if name in each.timelines]
    along = against = level = 0
    falls = False
    for each, timeline in parts:
        moves = each.moves(timeline.across_midnight().positions)
        up = int(np.count_nonzero(moves > 0))
        down = int(np.count_nonzero(moves < 0))
        along += max(up, down)
        against += min(up, down)
        level += int(np.count_nonzero(moves == 0))
        falls |= down > _MOSTLY * up
    return _Column(name, parts, _Trend(along, against, level, falls))


def _shows_rows_in_order(column: _Column) -> bool:
    """Whether a rising clock or step number shows the oldest row to be first. An export numbers any rows."""
    if not column.trend.is_rising:
        return False
    what = _purpose(column, other_rises=False)
    return what == STAMP or (what == COUNTER and bool(_STEP_WORD.search(column.words)))


def _purpose(column: _Column, other_rises: bool) -> str | None:
    """STAMP or COUNTER, or None for a feature. Rising is not enough, since positions and levels rise too."""
    trend = column.trend
    if column.form == Form.DATE:
        return STAMP
    if column.form == Form.TIME_OF_DAY:
        counts_down = trend.falls and (other_rises or _COUNTDOWN_NAME.search(column.words))
        return None if counts_down else STAMP
    if column.form == Form.EPOCH:
        is_steady = trend.along >= _ENOUGH and not trend.against
        return STAMP if is_steady or _TIME_WORD.search(column.words) else None
    if _TIME_NAME.fullmatch(column.words) and column.words != "epoch":
        return STAMP if _is_clock(column, other_rises) else None
    if _COUNTER_NAME.fullmatch(column.words) or column.words == "epoch":
        return COUNTER if _is_counter(column, other_rises) else None
    return (
        COUNTER if _leads_without_header(column.parts[0][0], column.name) and _counts_rows(column) else None
    )


def _is_clock(column: _Column, other_rises: bool) -> bool:
    """Whether a column of plain numbers with a clock's name is one."""
    trend = column.trend
    if trend.is_rising or _SURE_NAME.search(column.words):
        return True
    if trend.is_ordered:
        return not other_rises and _is_newest_first(column)
    if column.words == "t":  # as likely a temperature
        return _is_shuffled_grid(column)
    return _all_differ(column) if trend.moves < _ENOUGH else _is_shuffled_grid(column)


def _is_newest_first(column: _Column) -> bool:
    """Whether a falling time is that of rows logged newest first, and not a countdown."""
    if column.is_declared or _COUNTDOWN_NAME.search(column.words):
        return False
    if _UPWARD_NAME.search(column.words):
        return True
    if column.trend.against:
        return False  # it is wound up again and again
    firsts = np.concatenate([timeline.seconds[each.starts] for each, timeline in column.parts])
    lasts = np.concatenate([timeline.seconds[each.ends] for each, timeline in column.parts])
    if np.ptp(firsts) == 0 and np.ptp(lasts) > 0:
        return False  # every run is given the same time
    if np.isin(lasts, (0, 1)).all():
        return True
    if column.words == "t":
        return column.name == "t" and column.trend.along >= _ENOUGH and not column.trend.level
    follow_one_another = (np.sort(lasts)[1:] >= np.sort(firsts)[:-1]).all()
    if follow_one_another or np.ptp(lasts) == 0:
        return True
    typed = repr(column.name)[1:-1]
    raise InputError(
        f"{column.parts[0][0].log.name}: {column.name!r} falls from row to row. "
        f"If the rows are newest first, pass --time {typed}. If it is a countdown, pass --keep {typed}."
    )


def _is_counter(column: _Column, other_rises: bool) -> bool:
    trend = column.trend
    if trend.against and trend.level > trend.along:
        return False  # the stage of a sequence, held for a while and then begun again
    if trend.is_rising:
        return True
    if trend.is_ordered:
        return not other_rises and not column.is_declared
    return _all_differ(column)


def _counts_rows(column: _Column) -> bool:
    """Whether the column goes up by one from 0 or 1, perhaps starting again now and then."""
    start = column.parts[0][1].seconds[0]
    ones = 0
    restarts = 0
    for each, timeline in column.parts:
        ones += int(np.count_nonzero(each.moves(timeline.seconds) == 1))
        restarts += int(np.count_nonzero(timeline.seconds[1:][each.continues] == start))
    moves = column.trend.moves
    return start in (0, 1) and moves >= _ENOUGH and ones + restarts == moves > _ENOUGH * restarts


def _gaps(column: _Column) -> np.ndarray:
    """The distances between a run's values once they are sorted, for all runs."""
    gaps = [
        each.moves(timeline.seconds[np.lexsort((timeline.seconds, np.cumsum(each.starts)))])
        for each, timeline in column.parts
    ]
    joined = np.concatenate(gaps)
    return joined[~np.isnan(joined)]


def _all_differ(column: _Column) -> bool:
    """Whether no value comes twice in a run."""
    gaps = _gaps(column)
    return len(gaps) > 0 and bool(gaps.min() > 0)


def _is_shuffled_grid(column: _Column) -> bool:
    """Whether the sorted values are spaced like a clock's. Measured durations would tie, or nearly."""
    gaps = _gaps(column)
    if len(gaps) < _ENOUGH or gaps.min() <= 0:
        return False
    # Among n random values, the least gap is about 1/n of the usual one.
    return bool(gaps.min() / np.median(gaps) > min(_ENOUGH / len(gaps), 0.9))


def _clock(columns: Sequence[_Column], purposes: dict[str, str]) -> list[str]:
    """The column that best tells when each row was logged, with its date if that stands apart."""
    stamps = [each for each in columns if purposes.get(each.name) == STAMP]
    if pair := _date_and_time(stamps):
        return pair
    usable = [each for each in stamps if _can_order_rows(each)]
    if not usable:
        usable = [each for each in columns if _is_elapsed_time(each)]
    return [max(usable, key=_merit).name] if usable else []


def _date_and_time(stamps: Sequence[_Column]) -> list[str]:
    named = [each for each in stamps if each.trend.is_ordered or _TIME_NAME.fullmatch(each.words)]
    named += [each for each in stamps if not each.trend.along]
    dates = [each.name for each in named if _is_whole_days(each)]
    times = [each.name for each in stamps if each.form == Form.TIME_OF_DAY and _TIME_WORD.search(each.words)]
    return [dates[0], times[0]] if dates and times else []


def _is_whole_days(column: _Column) -> bool:
    return all(line.is_absolute and not (line.seconds % 86_400 > 0).any() for _, line in column.parts)


def _can_order_rows(column: _Column) -> bool:
    """A date in no order may be a date of birth, and a time of day in no order may be of any day."""
    if column.trend.is_ordered or not column.trend.against:
        return True
    if column.form == Form.TIME_OF_DAY:
        return False
    if column.form == Form.NUMBER:
        return column.trend.moves >= _ENOUGH or bool(_SURE_NAME.search(column.words))
    is_named = _TIME_NAME.fullmatch(column.words)
    return bool(is_named or (_TIME_WORD.search(column.words) and not _is_whole_days(column)))


def _is_elapsed_time(column: _Column) -> bool:
    trend = column.trend
    is_steady = trend.is_rising and not trend.against and trend.along >= max(_ENOUGH, trend.level)
    return is_steady and bool(_ELAPSED_NAME.fullmatch(column.words))


def _merit(column: _Column) -> tuple[bool, bool, bool, int, bool, str]:
    """The best clock moves, is in order, has a clock's name, is fine-grained, and tells the date."""
    trend = column.trend
    is_named = bool(_TIME_NAME.fullmatch(column.words))
    return trend.along > 0, trend.is_ordered, is_named, trend.along, column.form != Form.NUMBER, column.name


def _counter(columns: Sequence[_Column], purposes: dict[str, str]) -> list[str]:
    """The counter that orders the rows. An id or an index in no order is none."""
    usable = [
        each
        for each in columns
        if purposes.get(each.name) == COUNTER and (each.trend.is_ordered or _STEP_WORD.search(each.words))
    ]
    best = max(usable, key=lambda each: (bool(_STEP_WORD.search(each.words)), each.name), default=None)
    return [] if best is None else [best.name]
