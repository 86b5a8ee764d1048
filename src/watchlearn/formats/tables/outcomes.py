"""Columns that by convention follow from their row's action, or mark where runs start and end."""

import re

import numpy as np

from watchlearn.formats.log import Log, words_of
from watchlearn.formats.tables.roles import Roles
from watchlearn.runs.cells import truth_of
from watchlearn.runs.columns import Plain, as_categories

_REWARD = re.compile(
    r"(?!(prev|previous|last|past|prior|expected|offered|target|max|min|left|right|to)\b|.* to )"
    r"(.* )?(rewards?|rews?)( (\d+|t|t\+1|sum|total))?"
)
_NEXT = re.compile(
    r"next .+|next(state|obs).*|(states?|obs|observations?|s) (next|prime|tp1)( .+)?|new obs( .+)?"
)
_LATER = re.compile(r"new (.+)|(.+) (?:next|new|after|prime|tp1)")  # of the column that the rest names
_END = re.compile(
    r"((is|next|episode|time limit|info time limit) ?)?"
    r"(dones?|terminated|truncated|terminals?|terminations?|truncations?)"
    r"|timeouts|game ?over|episode (end|over)"
)
_DISCOUNT = re.compile(r"(steps )?discount")  # an outcome only in RLDS
_EVENT_ATTRIBUTE = re.compile(r"(org|lifecycle|cost):")  # who did an event of XES, and how
_EVENT_DETAIL = re.compile(r"(org )?resource|performer|originator|lifecycle( transition)?|costs?|duration")
_ACTIVITY = re.compile(r"(activity|event|task|concept)( (name|type))?")
# The flags of RLDS, d3rlpy and Stable-Baselines3, which are there only to mark runs.
_FIRST_MARK = re.compile(r"(steps )?is first|episode starts?")
_LAST_MARK = re.compile(r"(steps )?is last|episode terminals?")
_EPISODE_ID = re.compile(r".*\b(episode|ep|eps)\b.*")


def _is_flag_name(name: str) -> bool:
    """Whether the name is that of a flag at the start or the end of a run."""
    return any(pattern.fullmatch(words_of(name)) for pattern in (_END, _FIRST_MARK, _LAST_MARK))


def is_event_log(roles: Roles) -> bool:
    """Whether the action is named as in process mining."""
    return any(_ACTIVITY.fullmatch(words_of(name)) for name in roles.action)


def truths(column: Plain) -> np.ndarray | None:
    """A column of flags as booleans, where a missing one is false. None if it holds anything else."""
    if isinstance(column, np.ndarray):
        ones = column == 1
        return ones if (ones | (column == 0) | np.isnan(column)).all() else None
    coded = as_categories(column)
    values = [truth_of(value) for value in coded.values]
    return None if None in values else np.array([*values, False])[coded.codes]


def add_flags_and_outcomes(log: Log, roles: Roles, delay: bool) -> None:
    """Let flags split the runs and, if `delay`, let outcomes be seen one step late."""
    flags = _flags(log, roles)
    has_marks = _add_marks(roles, flags)
    ends = [name for name in flags if _END.fullmatch(words_of(name)) and name not in roles.done]
    has_episodes = any(_EPISODE_ID.fullmatch(words_of(name)) for name in roles.run)
    if not (has_marks or has_episodes or log.marks_runs or roles.as_is):
        roles.done += [name for name in ends if _ends_runs(flags[name])]
    if delay and not log.timing_known:
        _delay_outcomes(log, roles, ends, has_marks)


def _flags(log: Log, roles: Roles) -> dict[str, np.ndarray]:
    """The columns that are named like flags of runs and hold flags."""
    exempt = roles.keep | set(roles.after)
    if log.timing_known:
        exempt |= log.columns.keys() - log.aside.keys()
    named = [name for name in roles.unassigned(log) if name not in exempt and _is_flag_name(name)]
    return {name: values for name in named if (values := truths(log.plain(name))) is not None}


def _add_marks(roles: Roles, flags: dict[str, np.ndarray]) -> bool:
    """Split at the flags that are there only to mark runs. Returns whether there are any."""
    firsts = [name for name in flags if _FIRST_MARK.fullmatch(words_of(name))]
    lasts = [name for name in flags if _LAST_MARK.fullmatch(words_of(name))]
    if roles.as_is:
        return False
    roles.first += firsts
    roles.done += lasts
    return bool(firsts or lasts)


def _ends_runs(flag: np.ndarray) -> bool:
    """Whether the flag is raised for single rows. One that stays up is a state."""
    held = np.count_nonzero(flag[1:] & flag[:-1])
    return bool(held == 0 or 2 * held < np.count_nonzero(flag))


def _delay_outcomes(log: Log, roles: Roles, ends: list[str], has_marks: bool) -> None:
    exempt = {*roles.keep, *roles.after, *roles.resolved}
    features = roles.features(log)
    outcomes = [name for name in features if _is_outcome(name, log, has_marks)]
    outcomes += _later_values(features)
    if is_event_log(roles):
        outcomes += [name for name in features if _EVENT_DETAIL.fullmatch(words_of(name))]
    roles.outcomes = {name for name in (*outcomes, *ends) if name not in exempt}
    roles.after += sorted(roles.outcomes)


def _later_values(features: list[str]) -> list[str]:
    """The columns named as the later value of another, such as `x_next` or `x'` beside `x`."""
    spelled = {words_of(name) for name in features}
    matches = {name: _LATER.fullmatch(words_of(name)) for name in features}
    later = [name for name, match in matches.items() if match and (match[1] or match[2]) in spelled]
    return later + [name for name in features if name.endswith("'") and name[:-1] in matches]


def _is_outcome(name: str, log: Log, has_marks: bool) -> bool:
    """Whether the format, or the column's name, says that it follows from the row's action."""
    words = words_of(name)
    stem = words_of(name.partition(".")[0])
    if name in log.outcomes or _EVENT_ATTRIBUTE.match(name):
        return True
    if has_marks and _DISCOUNT.fullmatch(words):
        return True
    return bool(_NEXT.fullmatch(words) or _REWARD.fullmatch(words) or _REWARD.fullmatch(stem))
