"""Which columns tell the time or count the steps, judged by their names and their values."""

import re
from collections.abc import Sequence

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.formats.tables.grouped import GroupedLog
from watchlearn.formats.tables.run_ids import names_an_episode
from watchlearn.formats.tables.time_columns import COUNTER_NAME, ELAPSED_NAME, TIME_NAME, leads_without_header
from watchlearn.formats.tables.timelines import Form
from watchlearn.formats.tables.trends import ENOUGH, Trend

STAMP = "a time stamp"
COUNTER = "a step counter"

# Names that only a clock has. Under the others, a column may be a countdown or a duration.
_SURE_NAME = re.compile(r"stamp|date|unix|uptime|\b(ts|wall|system|utc)\b")
_UPWARD_NAME = re.compile(r"elapsed|\b(sim|simulation|log|epoch|millis|micros)")
_COUNTDOWN_NAME = re.compile(r"clock|timer|\b(seconds|left|remaining|countdown)\b")
_TIME_WORD = re.compile(r"time|date|stamp|clock|\b(ts|t|at|when|epoch|created|start|begin|end|logged)\b")
_STEP_WORD = re.compile(r"step|frame|tick|cycle|iter|seq")
_TIMER_RESETS = 3  # in an average episode, from which a column is a timer and not the episode's clock


def find_clocks(logs: Sequence[GroupedLog]) -> dict[str, str]:
    """Give each log its clock and its step counter. Returns what each such column is, chosen or not."""
    names = dict.fromkeys(name for each in logs for name in each.timelines)
    columns = [Trend.of(logs, name) for name in names]
    given = {name: STAMP for each in logs for name in each.roles.time}
    given |= {name: COUNTER for each in logs for name in each.roles.counter}
    purposes = _purposes([each for each in columns if each.name not in given], columns) | given
    for each in logs:
        own = [column for column in columns if column.name in each.timelines]
        each.roles.time = each.roles.time or _clock(own, purposes)
        each.roles.counter = each.roles.counter or _counter(own, purposes)
    return purposes


def _purposes(columns: Sequence[Trend], every: Sequence[Trend]) -> dict[str, str]:
    """Which of the columns are time stamps or counters. `every` column of the logs is evidence."""
    in_order = [each for each in every if _shows_rows_in_order(each)]
    has_steady_clock = any(not each.against and each.form != Form.NUMBER for each in in_order)
    purposes = {}
    for column in columns:
        what = _purpose(column, other_rises=bool(in_order))
        if what and not _is_timer(column, has_steady_clock and what == STAMP):
            purposes[column.name] = what
    return purposes


def _is_timer(column: Trend, beside_steady_clock: bool) -> bool:
    """Whether a rising number is reset as a part of the run, like the time since a motor started."""
    if column.form != Form.NUMBER or not column.is_rising or 2 * column.resets <= column.against:
        return False
    if beside_steady_clock or column.words == "seconds":
        return True
    are_episodes = all(any(map(names_an_episode, each.roles.run)) for each, _ in column.parts)
    return are_episodes and column.resets >= _TIMER_RESETS * len(column.first_values())


def _shows_rows_in_order(column: Trend) -> bool:
    """Whether a rising clock or step number shows the oldest row to be first. An export numbers any rows."""
    if not column.is_rising:
        return False
    what = _purpose(column, other_rises=False)
    return what == STAMP or (what == COUNTER and bool(_STEP_WORD.search(column.words)))


def _purpose(column: Trend, other_rises: bool) -> str | None:
    """STAMP or COUNTER, or None for a feature. Rising is not enough, since positions and levels rise too."""
    if column.form == Form.DATE:
        return STAMP
    if column.form == Form.TIME_OF_DAY:
        return STAMP if _is_time_of_day(column, other_rises) else None
    if column.form == Form.EPOCH:
        is_steady = column.along >= ENOUGH and not column.against
        return STAMP if is_steady or _TIME_WORD.search(column.words) else None
    if TIME_NAME.fullmatch(column.words) and column.words != "epoch":
        return STAMP if _is_clock(column, other_rises) else None
    if COUNTER_NAME.fullmatch(column.words) or column.words == "epoch":
        return COUNTER if _is_counter(column, other_rises) else None
    return COUNTER if leads_without_header(column.parts[0][0], column.name) and column.counts_rows() else None


def _is_time_of_day(column: Trend, other_rises: bool) -> bool:
    """Whether text such as "15:30" is a time of day, and neither a countdown nor a score."""
    if column.falls:
        return not other_rises and not _COUNTDOWN_NAME.search(column.words)
    return column.is_ordered or bool(_TIME_WORD.search(column.words))


def _is_clock(column: Trend, other_rises: bool) -> bool:
    """Whether a column of plain numbers with a clock's name is one."""
    if column.is_rising or _SURE_NAME.search(column.words):
        return True
    if column.is_ordered:
        return not other_rises and _is_newest_first(column)
    if column.words == "t":  # as likely a temperature
        return column.is_spaced_like_a_clock()
    return column.never_repeats() if column.moves < ENOUGH else column.is_spaced_like_a_clock()


def _is_newest_first(column: Trend) -> bool:
    """Whether a falling time is that of rows logged newest first, and not a countdown."""
    if column.is_declared or _COUNTDOWN_NAME.search(column.words):
        return False
    if _UPWARD_NAME.search(column.words):
        return True
    if column.against:
        return False  # it is wound up again and again
    firsts = column.first_values()
    lasts = column.last_values()
    if np.ptp(firsts) == 0 and np.ptp(lasts) > 0:
        return False  # every run is given the same time
    if np.isin(lasts, (0, 1)).all():
        return True
    if column.words == "t":
        return column.name == "t" and column.along >= ENOUGH and not column.level
    follow_one_another = (np.sort(lasts)[1:] >= np.sort(firsts)[:-1]).all()
    if follow_one_another or np.ptp(lasts) == 0 < np.ptp(firsts):
        return True
    typed = repr(column.name)[1:-1]
    raise InputError(
        f"{column.parts[0][0].log.name}: {column.name!r} falls from row to row. "
        f"If the rows are newest first, pass --time {typed}. If it is a countdown, pass --keep {typed}."
    )


def _is_counter(column: Trend, other_rises: bool) -> bool:
    if column.against and column.level > column.along:
        return False  # the stage of a sequence, held for a while and then begun again
    if column.is_rising:
        return True
    if column.is_ordered:
        return not other_rises and not column.is_declared
    return column.never_repeats()


def _clock(columns: Sequence[Trend], purposes: dict[str, str]) -> list[str]:
    """The column that best tells when each row was logged, with its date if that stands apart."""
    stamps = [each for each in columns if purposes.get(each.name) == STAMP]
    if pair := _date_and_time(stamps):
        return pair
    usable = [each for each in stamps if _can_order_rows(each)]
    if not usable:
        usable = [each for each in columns if _is_elapsed_time(each)]
    return [max(usable, key=_merit).name] if usable else []


def _date_and_time(stamps: Sequence[Trend]) -> list[str]:
    named = [each for each in stamps if each.is_ordered or TIME_NAME.fullmatch(each.words)]
    named += [each for each in stamps if not each.along]
    dates = [each.name for each in named if each.is_whole_days]
    times = [each.name for each in stamps if each.form == Form.TIME_OF_DAY and _TIME_WORD.search(each.words)]
    return [dates[0], times[0]] if dates and times else []


def _can_order_rows(column: Trend) -> bool:
    """A date in no order may be a date of birth, and a time of day in no order may be of any day."""
    if column.is_ordered or not column.against:
        return True
    if column.form == Form.TIME_OF_DAY:
        return False
    if column.form == Form.NUMBER:
        return column.moves >= ENOUGH or bool(_SURE_NAME.search(column.words))
    is_named = TIME_NAME.fullmatch(column.words)
    return bool(is_named or (_TIME_WORD.search(column.words) and not column.is_whole_days))


def _is_elapsed_time(column: Trend) -> bool:
    is_steady = column.is_rising and not column.against and column.along >= max(ENOUGH, column.level)
    return is_steady and bool(ELAPSED_NAME.fullmatch(column.words))


def _merit(column: Trend) -> tuple[bool, bool, bool, int, bool, str]:
    """The best clock moves, is in order, has a clock's name, is fine-grained, and tells the date."""
    is_named = bool(TIME_NAME.fullmatch(column.words))
    return (
        column.along > 0,
        column.is_ordered,
        is_named,
        column.along,
        column.form != Form.NUMBER,
        column.name,
    )


def _counter(columns: Sequence[Trend], purposes: dict[str, str]) -> list[str]:
    """The counter that orders the rows. An id or an index in no order is none."""
    usable = [
        each
        for each in columns
        if purposes.get(each.name) == COUNTER and (each.is_ordered or _STEP_WORD.search(each.words))
    ]
    best = max(usable, key=lambda each: (bool(_STEP_WORD.search(each.words)), each.name), default=None)
    return [] if best is None else [best.name]
