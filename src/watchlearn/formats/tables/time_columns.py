"""The columns that may tell the time or count the steps, read as timelines."""

import re
from collections.abc import Sequence

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.formats.log import TIME, words_of
from watchlearn.formats.tables.grouped import GroupedLog
from watchlearn.formats.tables.timelines import Form, Timeline, may_be_absolute, timeline_of

_UNIT = (
    r"( ?(in )?(s|secs?|seconds|ms|msec|millis|milliseconds|us|μs|micros|ns|nanos|min|minutes|h|hours|utc))?"
)
_KIND = r"((sim|simulation|game|wall|unix|epoch|elapsed|log|sample|real|system|event|local|utc) ?)?"
TIME_NAME = re.compile(
    rf"{_KIND}(t|ts|time|date|date ?time|clock|elapsed|uptime|millis|micros|seconds|epoch){_UNIT}"
    rf"|(.+ )?time ?stamp{_UNIT}"
)
# Features that give the run its times if they never go back.
ELAPSED_NAME = re.compile(rf"(elapsed .+|.+ (time|elapsed)|secs?|ms|minutes|hours|time of day){_UNIT}")
COUNTER_NAME = re.compile(
    r"((time|global|sim|game|episode|env) ?)?"
    r"(step|frame|tick|cycle|iter|iteration|row|sample|seq|index|idx|id|#)"
    r"( ?(s|no|nr|num|number|id|idx|index|count|counter))?|unnamed 0( \d+)?"
)


def add_timelines(logs: Sequence[GroupedLog], day_first: bool | None) -> None:
    """Give each log its timelines. A log whose dates may be day or month first is read like the others."""
    for each in logs:
        each.timelines = _timelines(each, day_first)
    proven = proven_day_first(logs)
    for each in logs:
        guesses = {name: timeline for name, timeline in each.timelines.items() if timeline.is_guess}
        if guesses and proven is not None:
            each.timelines = _timelines(each, proven)
            continue
        for name, timeline in guesses.items():
            order, other = ("day", "month") if timeline.day_first else ("month", "day")
            each.log.notes.append(
                f"{name!r} is read with the {order} first. If not, pass --dates {other}-first."
            )


def proven_day_first(logs: Sequence[GroupedLog]) -> bool | None:
    """Whether the logs' dates have the day first; None unless some show it, and those agree."""
    orders = {line.day_first for each in logs for line in each.timelines.values() if not line.is_guess}
    orders.discard(None)
    return orders.pop() if len(orders) == 1 else None


def _timelines(grouped: GroupedLog, day_first: bool | None) -> dict[str, Timeline]:
    """The columns that the options name as times, and those whose names or first values suggest it."""
    log = grouped.log
    roles = grouped.roles
    if TIME in log.columns and not roles.time:
        roles.time = [TIME]
    timelines = {}
    for name in (*roles.time, *roles.counter, *roles.time_of_day):
        timeline = timeline_of(name, log.plain(name), day_first)
        if timeline is None:
            timeline = _unknown_times(grouped, name)
        timelines[name] = timeline
    never_clocks = set(roles.after) - roles.outcomes
    if log.timing_known:
        never_clocks |= log.stated_features
    for name in roles.unassigned(log):
        if name in timelines or name in never_clocks or not _may_tell_time(grouped, name):
            continue
        if timeline := timeline_of(name, log.plain(name), day_first):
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
    is_named = any(pattern.fullmatch(words) for pattern in (TIME_NAME, COUNTER_NAME, ELAPSED_NAME))
    return is_named or leads_without_header(grouped, name) or may_be_absolute(grouped.log.plain(name))


def leads_without_header(grouped: GroupedLog, name: str) -> bool:
    """Whether the column is the first of a log that has no header."""
    return not grouped.log.has_header and grouped.log.headers[:1] == [name]
