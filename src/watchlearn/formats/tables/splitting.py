"""Which rows make up which run."""

from dataclasses import dataclass

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.formats.log import Log, missing_in
from watchlearn.formats.tables.roles import Roles
from watchlearn.formats.text.cells import truth_of, value_of
from watchlearn.runs.columns import Categories, as_categories, spelling, value_at


@dataclass(eq=False)
class GroupedLog:
    """A log whose rows are grouped by run."""

    log: Log
    roles: Roles
    runs: np.ndarray  # each row's run, counted in order
    names: list[str]  # by that count

    @property
    def continues(self) -> np.ndarray:
        """For each row but the first, whether it is in the same run as the one above."""
        return self.runs[1:] == self.runs[:-1]

    def only(self, rows: np.ndarray) -> "GroupedLog":
        return (
            self
            if rows.all()
            else GroupedLog(self.log[np.flatnonzero(rows)], self.roles, self.runs[rows], self.names)
        )


def split(log: Log, roles: Roles) -> GroupedLog:
    """Runs are marked before rows are chosen, since the mark may stand on the other player's row."""
    ids = _ids(log, roles)
    if (ids[1:] < ids[:-1]).any():
        log.notes.append(
            f"rows with the same {listing(roles.run)} stand apart, and are put together as one run. "
            "If that column is a feature, pass it to --keep."
        )
        order = np.argsort(ids, kind="stable")
        log, ids = log[order], ids[order]
    starts = np.append(True, ids[1:] != ids[:-1])
    if log.starts is not None:
        starts |= log.starts
    for name in roles.done:
        starts[1:] |= _flags(log, name)[:-1]
    for name, value in roles.run_starts:
        reset = _equal(log, name, value)
        if not reset.any():
            log.notes.append(f"{name!r} is never {value!r}, so --run-starts finds no start there.")
        starts[1:] |= reset[1:] & ~reset[:-1]
    names = _names(log, roles, np.flatnonzero(starts), ids)
    return GroupedLog(log, roles, np.cumsum(starts, dtype=np.int32) - 1, names).only(_chosen(log, roles))


def without_last_observations(split: GroupedLog) -> GroupedLog:
    """Many recorders end a run with what was seen after its last action."""
    log, action = split.log, split.roles.action
    if len(action) != 1:
        return split
    last = (
        missing_in(log.plain(action[0]))
        & np.append(~split.continues, True)
        & np.append(False, split.continues)
    )
    if last.any():
        log.notes.append("the last row of a run has no action, and is left out.")
    return split.only(~last)


def _ids(log: Log, roles: Roles) -> np.ndarray:
    """A number for each row's run id, in order of first appearance."""
    ids = np.zeros(len(log), np.int64)
    for name in roles.run:
        column = as_categories(log.plain(name))
        if (column.codes < 0).any():
            raise InputError(
                f"{log.at(np.argmax(column.codes < 0))}: {name!r} is empty, so the row belongs to no run. "
                "Fill it in on every row, or leave the column out with --ignore."
            )
        _, first, inverse = np.unique(ids * len(log) + column.codes, return_index=True, return_inverse=True)
        ids = np.argsort(np.argsort(first))[inverse]
    return ids


def _names(log: Log, roles: Roles, starts: np.ndarray, ids: np.ndarray) -> list[str]:
    if len(starts) == 1:
        return [log.name]
    parts = [[spelling(value_at(log.columns[name], row)) for name in roles.run] for row in starts]
    if len(starts) > ids[-1] + 1:
        parts = [[*part, str(count)] for count, part in enumerate(parts, 1)]
    return [f"{log.name}#{'-'.join(part)}" for part in parts]


def _chosen(log: Log, roles: Roles) -> np.ndarray:
    chosen = np.ones(len(log), bool)
    for name in dict(roles.where):
        chosen &= np.any([_equal(log, name, value) for each, value in roles.where if each == name], axis=0)
        if not chosen.any():
            raise InputError(
                f"{log.name}: no row fits --where. The values of {name!r} are "
                f"{listing(as_categories(log.plain(name)).values)}; choose among them."
            )
    return chosen


def _equal(log: Log, name: str, text: str) -> np.ndarray:
    column, value = log.plain(name), value_of(text)
    if value is None:
        return missing_in(column)
    if isinstance(column, Categories):
        wanted = {spelling(value), text}
        return np.array([*(spelling(each) in wanted for each in column.values), False])[column.codes]
    return np.zeros(len(log), bool) if isinstance(value, str) else column == value


def _flags(log: Log, name: str) -> np.ndarray:
    column = as_categories(log.plain(name))
    truths = [truth_of(value) for value in column.values]
    if None in truths:
        code = truths.index(None)
        raise InputError(
            f"{log.at(np.argmax(column.codes == code))}: {name!r} is {column.values[code]!r}, which is "
            "neither true nor false. Give --done a flag, or use --run-starts COL=VALUE."
        )
    return np.array([*truths, False])[column.codes]
