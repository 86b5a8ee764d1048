"""Which columns tell runs apart: the ids of episodes, games, cases and the like."""

import re
from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.formats.log import Log, missing_in, words_of
from watchlearn.formats.tables.outcomes import is_event_log, truths
from watchlearn.formats.tables.roles import Roles
from watchlearn.runs.columns import Categories, as_categories


class Rank(IntEnum):
    """How surely a column's name makes it the id of a run. The lower, the surer."""

    RUN = 1  # run, episode
    CASE = 2  # game_id, case_id: such runs may be interleaved
    WORD = 3  # game, case: as likely a feature, so the values must tell
    OWNER = 4  # user_id, subject: a run only where its rows stand together
    OTHER = 5  # order_id: the case of an event log that has no better id


_ID = r"(id|idx|index|no|nr|num|number|uuid|guid|key|#)"
_CASE = r"(run|episode|ep|eps|game|match|session|case|trial|trace|traj|trajectory|rollout|demo|demonstration)"
_CASE_WITH_ID = r"(hand|battle|race|flight|trip|mission|playthrough)"  # alone, these words are features
_OWNER = r"(user|subject|subj|participant|log)"
_ENVIRONMENT = rf"env ?{_ID}"  # one of several that ran side by side
_NAMES = {
    Rank.RUN: re.compile(r"run|episode"),
    Rank.CASE: re.compile(
        rf"(.+ )?{_CASE} ?{_ID}|id {_CASE}|{_CASE_WITH_ID} id|{_ENVIRONMENT}|case concept name"
    ),
    Rank.WORD: re.compile(rf"{_CASE}( name)?|episodes"),
    Rank.OWNER: re.compile(rf"{_OWNER}( ?{_ID})?|id|uuid|guid"),
    Rank.OTHER: re.compile(r".+ (id|uuid|guid)"),
}
_EPISODE = re.compile(r"\b(episode|ep|eps|case|trace)")


def rank_of(name: str) -> Rank | None:
    """What kind of id the name is that of, if any."""
    return next((rank for rank, pattern in _NAMES.items() if pattern.fullmatch(words_of(name))), None)


def names_an_episode(name: str) -> bool:
    """Whether the id is that of one episode, and not of a session or a person with many."""
    return bool(_EPISODE.search(words_of(name)) or re.search(r"\b(run|game|match)", words_of(name)))


def add_run_ids(logs: Sequence[Log], roles: Sequence[Roles]) -> None:
    """Name the run ids of each log that has none from the options. All the logs judge a column together."""
    candidates: dict[str, list[tuple[Log, Roles]]] = {}
    for log, own in zip(logs, roles, strict=True):
        if not own.run and not own.as_is:
            declared = own.declared(log)
            for name in own.unassigned(log):
                if name not in declared and rank_of(name):
                    candidates.setdefault(name, []).append((log, own))
    # Games numbered anew for each subject fit only once the subject is known, so each find starts over.
    while found := _next_id(candidates):
        for log, own in candidates.pop(found):
            own.run = [each for each in log.columns if each in (*own.run, found)]
            if rank_of(found) != Rank.RUN:
                log.notes.append(f"{found!r} tells runs apart. If it is a feature, pass it to --keep.")


def _next_id(candidates: dict[str, list[tuple[Log, Roles]]]) -> str | None:
    names = sorted(candidates, key=_precedence)
    return next((name for name in names if _tells_runs_apart(name, candidates[name])), None)


def _precedence(name: str) -> tuple[int, bool, str]:
    return rank_of(name) or 0, words_of(name) == "run", name


def _tells_runs_apart(name: str, logs: Sequence[tuple[Log, Roles]]) -> bool:
    if not all(_fits(name, log, roles) for log, roles in logs):
        return False
    if rank_of(name) == Rank.RUN:
        return True
    # An id of each row, such as a trial's number, would leave no step with a past.
    rows = sum(len(log) for log, _ in logs)
    runs = sum(int(run_numbers(log, [*roles.run, name]).max()) + 1 for log, roles in logs)
    return rows >= (1.2 if rank_of(name) == Rank.CASE else 2) * runs


def _fits(name: str, log: Log, roles: Roles) -> bool:
    """Whether the column's values in one log are those of a run id, given the ids found so far."""
    rank = rank_of(name)
    column = log.plain(name)
    if missing_in(column).all():
        return rank == Rank.RUN
    if rank not in (Rank.RUN, Rank.CASE) and missing_in(column).any():
        return False
    if log.starts is not None and log.marks_runs:
        return _changes_only_at(log.starts, log, name) or (rank == Rank.RUN and _stand_together(log, [name]))
    if roles.run:
        return _fits_beside(name, log, roles.run)
    if rank in (Rank.RUN, Rank.CASE):
        return not _is_true_or_false(column)
    if rank == Rank.OTHER:
        return is_event_log(roles)
    if rank == Rank.WORD and (is_event_log(roles) or _come_and_go(run_numbers(log, [name]))):
        return True
    return _stand_together(log, [name])


def _fits_beside(name: str, log: Log, ids: Sequence[str]) -> bool:
    """Whether a further id adds to the ids found, and is no feature that varies within their runs."""
    rank = rank_of(name)
    if rank == Rank.OTHER:
        return False
    if re.fullmatch(_ENVIRONMENT, words_of(name)):
        return True
    numbers = run_numbers(log, ids)
    if _changes_only_at(np.append(True, numbers[1:] != numbers[:-1]), log, name):
        # Beside interleaved cases, only an id that is the same throughout each case is one of theirs.
        return _stand_together(log, [*ids, name]) or run_numbers(log, [*ids, name]).max() == numbers.max()
    if (np.diff(numbers) < 0).any() and _stand_together(log, [*ids, name]):
        return True  # the ids found are used again under each value of this one
    if rank == Rank.RUN:
        return truths(log.plain(name)) is None or _stand_together(log, [*ids, name])
    if rank == Rank.OWNER or any(_EPISODE.search(words_of(each)) for each in ids):
        return False
    return _stand_together(log, [*ids, name]) or bool(rank == Rank.CASE and _EPISODE.search(words_of(name)))


def _is_true_or_false(column: np.ndarray | Categories) -> bool:
    return isinstance(column, Categories) and all(isinstance(value, bool) for value in column.values)


def _changes_only_at(starts: np.ndarray, log: Log, name: str) -> bool:
    codes = as_categories(log.plain(name)).codes
    return bool(((codes[1:] == codes[:-1]) | starts[1:]).all())


def _stand_together(log: Log, names: Sequence[str]) -> bool:
    """Whether the rows of each id are one block."""
    return bool((np.diff(run_numbers(log, names)) >= 0).all())


def _come_and_go(numbers: np.ndarray) -> bool:
    """Whether most ids are in use for only a part of the log, as cases are and a feature's values are not."""
    firsts = np.unique(numbers, return_index=True)[1]
    lasts = len(numbers) - 1 - np.unique(numbers[::-1], return_index=True)[1]
    return len(firsts) > 4 and bool(np.median(lasts - firsts) < len(numbers) / 4)


def run_numbers(log: Log, names: Sequence[str]) -> np.ndarray:
    """A number for each row's combination of ids, in order of first appearance."""
    numbers = np.zeros(len(log), np.int64)
    for name in names:
        column = as_categories(log.plain(name))
        keys = numbers * (len(column.values) + 1) + column.codes
        # Ids come in blocks, so only each block's first row needs sorting.
        is_head = np.append(True, keys[1:] != keys[:-1])
        _, first, inverse = np.unique(keys[is_head], return_index=True, return_inverse=True)
        numbers = np.argsort(np.argsort(first))[inverse][np.cumsum(is_head) - 1]
    return numbers


def check_ids(log: Log, names: Sequence[str]) -> None:
    """Refuse a row that lacks an id."""
    for name in names:
        if (missing := missing_in(log.plain(name))).any():
            raise InputError(
                f"{log.at(np.argmax(missing))}: {name!r} is empty, so the row belongs to no run. "
                "Fill it in on every row, or leave the column out with --ignore."
            )
