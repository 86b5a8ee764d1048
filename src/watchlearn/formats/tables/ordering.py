"""Rows in time order: newest-first logs are turned round, and a clock that restarts starts a run."""

import numpy as np

from watchlearn._base.messages import listing
from watchlearn.formats.log import TIME
from watchlearn.formats.tables.grouped import GroupedLog
from watchlearn.formats.tables.timelines import Form, Timeline
from watchlearn.formats.tables.trends import MOSTLY
from watchlearn.runs.columns import Categories, Objects, value_at
from watchlearn.runs.stamps import DAY

_HOUR = 3_600.0
_NEAR_START = 0.1  # a clock restarts if it falls to within this share of its least value
_CHANGES_A_FALL = 3  # a source that begins after the last one ended shows no fall
_DISTINCT_LANDINGS = 10  # above which falls are not all to the start of a run
_REMEDY = "To take the rows as they stand, pass --rows as-is."


def times_of(grouped: GroupedLog) -> np.ndarray | None:
    """Each row's seconds by the log's clock, never going back within a run. None without a usable clock."""
    clock = _clock(grouped)
    if clock is None or np.isnan(clock.seconds).all():
        return None
    seconds = clock.seconds if grouped.roles.time == [TIME] else _filled(grouped, clock.seconds)
    goes_back = grouped.moves(seconds) < 0
    if not goes_back.any():
        return seconds
    if grouped.roles.as_is:
        return None
    # The wall clock was set back, so time stands still until it has caught up.
    bounds = np.flatnonzero(grouped.starts)[1:]
    return np.concatenate([np.fmax.accumulate(run) for run in np.split(seconds, bounds)])


def oldest_first(grouped: GroupedLog) -> GroupedLog:
    """The log turned round if it is newest first, or sorted if its rows are in no order at all."""
    names, positions = _order(grouped)
    if positions is None:
        return grouped
    moves = grouped.moves(positions)
    up = np.count_nonzero(moves > 0)
    down = np.count_nonzero(moves < 0)
    if down > MOSTLY * up:
        grouped.log.notes.append(
            f"the rows are newest first by {listing(names)}, and are turned round. {_REMEDY}"
        )
        return grouped.take(_reversal(grouped))
    if up <= MOSTLY * down and _is_shuffled(grouped, positions):
        return sorted_by_time(grouped)
    return grouped


def split_by_source(grouped: GroupedLog) -> GroupedLog:
    """The log split by a column, such as `machine`, that changes where the clock falls and seldom else."""
    names, positions = _order(grouped)
    if positions is None or grouped.log.marks_runs:
        return grouped
    falls = grouped.moves(positions) < 0
    most = min(_CHANGES_A_FALL * int(np.count_nonzero(falls)), len(positions) / _CHANGES_A_FALL)
    for name, column in grouped.log.columns.items():
        if not most or isinstance(column, Objects) or name in (*grouped.timelines, *grouped.roles.action):
            continue
        values = column.codes if isinstance(column, Categories) else column
        changes = (values[1:] != values[:-1]) & grouped.continues
        count = np.count_nonzero(changes)
        if changes[falls].all() and count <= most and count < len(np.unique(values)):
            grouped.log.notes.append(
                f"{listing(names)} goes back where {name!r} changes, so a new run starts there. {_REMEDY}"
            )
            return grouped.split_at(np.append(False, changes))
    return grouped


def split_at_restarts(grouped: GroupedLog) -> GroupedLog:
    """The log with a new run wherever its clock starts again, or its counter if no id marks the runs."""
    if grouped.log.marks_runs:
        return grouped
    orders = [_order(grouped)]
    roles = grouped.roles
    if roles.time and roles.counter and not (roles.run or roles.done or roles.first or roles.as_is):
        orders.append((roles.counter, _filled(grouped, grouped.timelines[roles.counter[0]].seconds)))
    for names, positions in orders:
        if positions is not None and (restarts := _restarts(grouped, positions)).any():
            grouped.log.notes.append(f"a new run starts wherever {listing(names)} starts again. {_REMEDY}")
            grouped = grouped.split_at(restarts)
    return grouped


def sorted_by_time(grouped: GroupedLog) -> GroupedLog:
    """The log with each run's rows in time order. The counter breaks ties, if there is one."""
    names, positions = _order(grouped)
    if positions is None or not (goes_back := grouped.moves(positions) < 0).any():
        return grouped
    log = grouped.log
    log.notes.append(
        f"{listing(names)} goes back at {log.unit} {log.lines[np.argmax(goes_back) + 1]}, so the rows are "
        f"put in time order. {_REMEDY}"
    )
    counts = [grouped.timelines[name].seconds for name in grouped.roles.counter]
    return grouped.take(np.lexsort((*counts, positions, np.cumsum(grouped.starts))))


def _clock(grouped: GroupedLog) -> Timeline | None:
    timelines = [grouped.timelines[name] for name in grouped.roles.time]
    if len(timelines) < 2:
        return timelines[0].across_midnight() if timelines else None
    return Timeline(Form.DATE, np.sum([each.seconds for each in timelines], axis=0))


def _order(grouped: GroupedLog) -> tuple[list[str], np.ndarray | None]:
    """The columns that order the rows, and each row's position by them."""
    roles = grouped.roles
    if roles.as_is:
        return [], None
    if clock := _clock(grouped):
        positions = _filled(grouped, clock.positions)
        if clock.form in (Form.DATE, Form.TIME_OF_DAY):
            positions = _through_end_of_summer_time(grouped, positions)
        if not roles.counter or (np.abs(grouped.moves(positions)) > 0).any():
            return roles.time, positions
    if roles.counter:
        return roles.counter, _filled(grouped, grouped.timelines[roles.counter[0]].seconds)
    return [], None


def _filled(grouped: GroupedLog, values: np.ndarray) -> np.ndarray:
    """The values, where an unknown one is that of the row above, or else the first known one of its run."""
    known = ~np.isnan(values)
    if known.all():
        return values
    rows = np.arange(len(values))
    above = np.maximum.accumulate(np.where(known | grouped.starts, rows, 0))
    below = np.minimum.accumulate(np.where(known | grouped.ends, rows, len(rows))[::-1])[::-1]
    return np.where(known[above], values[above], values[below])


def _through_end_of_summer_time(grouped: GroupedLog, seconds: np.ndarray) -> np.ndarray:
    """Local times that count on where the night's hour from 1, 2 or 3 o'clock is logged a second time."""
    moves = grouped.moves(seconds)
    if np.count_nonzero(moves > 0) <= MOSTLY * np.count_nonzero(moves < 0):
        return seconds
    shifts = np.zeros(len(seconds))
    for row in np.flatnonzero(moves < 0):
        hour = seconds[row] % DAY // _HOUR
        is_same_hour = seconds[row] // _HOUR == seconds[row + 1] // _HOUR
        stays_back = row + 2 < len(seconds) and seconds[row + 2] <= seconds[row]
        if is_same_hour and 1 <= hour <= 3 and -moves[row] >= _HOUR / 2 and stays_back:
            shifts[row + 1] = _HOUR
    return seconds + np.cumsum(shifts)


def _reversal(grouped: GroupedLog) -> np.ndarray:
    """The rows from last to first. Runs whose ids already rise keep their order."""
    rows = np.arange(len(grouped.runs))[::-1]
    ids = [grouped.log.columns[name] for name in grouped.roles.run]
    firsts = [str(value_at(column, 0)).zfill(30) for column in ids]
    lasts = [str(value_at(column, len(rows) - 1)).zfill(30) for column in ids]
    return rows[np.argsort(np.cumsum(grouped.starts)[rows], kind="stable")] if firsts < lasts else rows


def _is_shuffled(grouped: GroupedLog, positions: np.ndarray) -> bool:
    """Whether rows that often go back are in no order, rather than in many short runs that start alike."""
    landings = positions[1:][grouped.moves(positions) < 0]
    return len(np.unique(landings)) > min(len(landings) / 2, _DISTINCT_LANDINGS)


def _restarts(grouped: GroupedLog, positions: np.ndarray) -> np.ndarray:
    """The rows at which the clock falls to about its start, and then covers the same times again."""
    falls = np.append(False, grouped.moves(positions) < 0)
    if not falls.any():
        return falls
    # A stretch is the rows from one fall, or start of a run, to the next.
    firsts = np.flatnonzero(falls | grouped.starts)
    lasts = np.append(firsts[1:], len(positions)) - 1
    landing = positions[firsts]
    before = positions[firsts - 1]
    earlier_start = np.roll(landing, 1)
    least_of_runs = np.minimum.reduceat(positions, np.flatnonzero(grouped.starts))
    least = least_of_runs[np.cumsum(grouped.starts)[firsts] - 1]
    second_step = positions[np.minimum(firsts + 1, lasts)] - landing
    lands_low = landing - least <= np.maximum(_NEAR_START * (before - least), second_step)
    # After one late row, the clock goes on from where it was.
    stays_low = landing + second_step <= before
    covers_again = (positions[lasts] >= earlier_start) & (before > earlier_start)
    restarts = np.zeros(len(positions), bool)
    restarts[firsts] = falls[firsts] & lands_low & stays_low & covers_again
    return restarts
