"""Columns that by convention follow from their row's action, or mark where runs start and end."""

import re

import numpy as np

from watchlearn._base.messages import listing
from watchlearn.formats.log import Log, words_of
from watchlearn.formats.tables.roles import Roles
from watchlearn.runs.cells import truth_of
from watchlearn.runs.columns import Plain, as_categories

_REWARD = re.compile(r"(?!(prev|previous|last|past|prior)\b)(.* )?(rewards?|rews?)( (\d+|t|t\+1|sum|total))?")
_NEXT = re.compile(
    r"next .+|next(state|obs).*|(states?|obs|observations?|s) (next|prime|tp1)( .+)?|new obs( .+)?"
)
_END = re.compile(
    r"((is|next|episode|time limit|info time limit) ?)?"
    r"(dones?|terminated|truncated|terminals?|terminations?|truncations?)"
    r"|timeouts|game ?over|episode (end|over)"
)
# The flags of RLDS, d3rlpy and Stable-Baselines3, which are there only to mark runs.
_FIRST_MARK = re.compile(r"(steps )?is first|episode starts?")
_LAST_MARK = re.compile(r"(steps )?is last|episode terminals?")
_EPISODE_ID = re.compile(r".*\b(episode|ep|eps)\b.*")


def _is_outcome_name(name: str) -> bool:
    """Whether the name is that of a reward or of the next observation."""
    return bool(_REWARD.fullmatch(words_of(name)) or _NEXT.fullmatch(words_of(name))) or (
        words_of(name.partition(".")[0]) in ("reward", "rewards")
    )


def _is_flag_name(name: str) -> bool:
    """Whether the name is that of a flag at the start or the end of a run."""
    return any(pattern.fullmatch(words_of(name)) for pattern in (_END, _FIRST_MARK, _LAST_MARK))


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
    ends = [name for name in flags if _END.fullmatch(words_of(name))]
    has_episodes = any(_EPISODE_ID.fullmatch(words_of(name)) for name in roles.run)
    is_marked = log.starts is not None and log.starts[1:].any()
    if not (has_marks or has_episodes or is_marked or roles.as_is):
        roles.done += [name for name in ends if _ends_runs(flags[name])]
    if delay and not log.timing_known:
        _delay_outcomes(log, roles, ends, has_marks)


def _flags(log: Log, roles: Roles) -> dict[str, np.ndarray]:
    """The columns that are named like flags of runs and hold flags."""
    exempt = roles.keep | set(roles.after)
    if log.timing_known:
        exempt |= roles.declared(log)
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
    return not held or 2 * held < np.count_nonzero(flag)


def _delay_outcomes(log: Log, roles: Roles, ends: list[str], has_marks: bool) -> None:
    names = [name for name in log.columns if _is_outcome_name(name) or name in log.outcomes]
    if has_marks:
        names += [name for name in log.columns if words_of(name) in ("discount", "steps discount")]
    exempt = {*roles.keep, *roles.after, *roles.resolved, *roles.unlisted, *roles.time, *log.aside}
    # An end flag that splits runs is no longer among the features, but is delayed like the others.
    seen = {*roles.features(log), *ends}
    delayed = [
        name
        for name in (*names, *ends)
        if name in seen and name not in exempt and not _is_inside_aside(log, name)
    ]
    delayed = list(dict.fromkeys(delayed))
    if delayed:
        roles.after += delayed
        log.notes.append(
            f"{listing(delayed, 6)} can be known only after the row's action, so each step sees the value "
            "of the step before. If the expert saw it before acting, pass it to --keep."
        )


def _is_inside_aside(log: Log, name: str) -> bool:
    return name.partition(".")[0] in log.aside
