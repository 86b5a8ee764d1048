"""Logs in, runs out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, listing, notice
from watchlearn.formats.log import WEIGHT, Log
from watchlearn.formats.options import Options
from watchlearn.formats.sources import logs_in
from watchlearn.formats.tables.actions import actions_in, labels_in, lacking, part_name, settle_actions
from watchlearn.formats.tables.doubts import disorder, doubts_about
from watchlearn.formats.tables.kinds import settle
from watchlearn.formats.tables.metadata import COUNTER, TIME, purpose_of
from watchlearn.formats.tables.resolved import pinned
from watchlearn.formats.tables.roles import assign_roles
from watchlearn.formats.tables.splitting import GroupedLog, split, without_last_observations
from watchlearn.runs.action import NAME, NAMED
from watchlearn.runs.columns import Column, Objects, join
from watchlearn.runs.run import Run, Steps, run_of


def read(paths: Any, **options: Any) -> list[Run]:
    """Read logs as runs, in sorted path order.

    Args:
        paths: a file, a folder, a glob, a pandas or Polars frame, or a list of them.
        **options: the commands' reading flags as keywords, such as `action="steer,brake"` or
            `ignore=["reward"]`. `watchlearn fit --help` lists them.

    Raises:
        InputError: with the file, the line and the remedy, for a log that is faulty or ambiguous.
    """
    given = Options.of(options)
    splits = _splits(paths, given)
    left_out = _left_out(splits)
    kinds = _settle(splits, left_out)
    parts = [_steps(each, kinds, left_out) for each in splits]
    reading = pinned(splits, given, kinds, left_out)
    runs = [
        run
        for each, steps in zip(splits, parts, strict=True)
        for run in _runs(each, replace(steps, reading=reading), given.action_shift)
    ]
    for message in _notices(splits, parts, left_out):
        notice(message)
    return runs


def _splits(paths: Any, options: Options) -> list[GroupedLog]:
    logs = logs_in(paths, options)
    splits = [split(log, roles) for log, roles in zip(logs, assign_roles(logs, options), strict=True)]
    return splits if options.action_shift else [without_last_observations(each) for each in splits]


def _features(splits: Sequence[GroupedLog]) -> list[str]:
    return list(dict.fromkeys(name for each in splits for name in each.roles.features(each.log)))


def _unvouched(splits: Sequence[GroupedLog]) -> list[str]:
    """The features of which neither the user nor the format has said that they are features."""
    vouched = {n for s in splits for n in (*s.roles.keep, *s.roles.kinds, *s.roles.after, *s.log.kinds)}
    return [name for name in _features(splits) if name not in vouched]


def _left_out(splits: Sequence[GroupedLog]) -> dict[str, str]:
    return {name: what for name in _unvouched(splits) if (what := purpose_of(splits, name))}


def _settle(splits: Sequence[GroupedLog], left_out: dict[str, str]) -> dict[str, str | None]:
    """Give each feature and each column of the action one kind in all the logs."""
    logs = [each.log for each in splits]
    for each in splits:
        each.log.kinds |= each.roles.kinds
    declared = {name: kind for log in logs for name, kind in log.kinds.items()}
    features = [name for name in _features(splits) if name not in left_out]
    action = list(dict.fromkeys(name for each in splits for name in each.roles.action))
    kinds = {name: settle(logs, name, declared.get(name)) for name in features}
    return kinds | (settle_actions(logs, action, declared) if action else {})


def _steps(split: GroupedLog, kinds: dict[str, str | None], left_out: dict[str, str]) -> Steps:
    """One log's steps, all its runs end to end."""
    log, roles = split.log, split.roles
    columns = {
        name: _without_attributes(log.columns[name], name, roles.ignore)
        for name in roles.features(log)
        if name not in left_out
    }
    if not columns:
        raise InputError(
            f"{log.name} has no features; its columns are {listing(log.columns)}. "
            "Log what the expert saw, or name a column that was left out with --keep."
        )
    columns |= {name: _a_step_later(columns[name], name, split) for name in roles.after if name in columns}
    actions = actions_in(log, roles.action) if log.actions is None else log.actions
    known = {name: kind for name, kind in kinds.items() if kind and name in log.columns}
    labels = labels_in(log, roles.action, known)
    declared = log.kinds | known
    if actions.form == NAMED or len(roles.action) == len(actions.parts):
        parts = map(part_name, roles.action) if actions.form == NAMED else actions.parts
        declared |= {part: known[name] for name, part in zip(roles.action, parts, strict=False)}
    if actions.form == NAMED:
        declared.pop(NAME, None)
    unused = log.columns.keys() - columns.keys() - actions.parts.keys()
    return Steps(
        columns, actions, labels, _weights(log), {n: k for n, k in declared.items() if n not in unused}
    )


def _without_attributes(column: Column, name: str, ignore: set[str]) -> Column:
    if not isinstance(column, Objects):
        return column
    return Objects(
        column.offsets, {k: v for k, v in column.attributes.items() if f"{name}.{k}" not in ignore}
    )


def _a_step_later(column: Column, name: str, split: GroupedLog) -> Column:
    """Each row gets the value of the row above; a run's first gets none."""
    rows = np.where(np.append(False, split.continues), np.arange(len(column)), 0)
    return join([np.full(1, np.nan, np.float32), column], name)[rows]


def _weights(log: Log) -> np.ndarray | None:
    if WEIGHT not in log.columns:
        return None
    settle([log], WEIGHT, "number")
    weights = np.nan_to_num(np.asarray(log.columns[WEIGHT]), nan=1.0)
    if (wrong := (weights < 0) | (weights > 1e30)).any():
        raise InputError(f"{log.at(np.argmax(wrong))}: the weight is {weights[wrong][0]:g}. Give 0 to 1e30.")
    return weights.astype(np.float32)


def _runs(split: GroupedLog, steps: Steps, shift: int) -> Iterator[Run]:
    log, without_action = split.log, lacking(steps.actions)
    bounds = np.flatnonzero(np.concatenate([[True], ~split.continues, [True]])).tolist()
    spans = [(start, stop) for start, stop in pairwise(bounds) if stop - start > abs(shift)]
    if not spans:
        raise InputError(f"{log.name}: no run is long enough for --action-shift {shift}. Give a smaller one.")
    for start, stop in spans:
        seen = slice(start + max(-shift, 0), stop - max(shift, 0))
        done = slice(seen.start + shift, seen.stop + shift)
        if without_action[done].any():
            raise InputError(
                f"{log.at(done.start + np.argmax(without_action[done]))}: the step has no action. "
                "Name it, such as 'none' (with --category if the others are numbers), or remove the row."
            )
        run = steps[done]
        if shift:
            run = replace(run, columns=steps[seen].columns)
        yield run_of(run, split.names[split.runs[start]])


def _notices(splits: Sequence[GroupedLog], parts: Sequence[Steps], left_out: dict[str, str]) -> Iterator[str]:
    noted: dict[str, list[str]] = {}
    for each in splits:
        for note in dict.fromkeys(each.log.notes):
            noted.setdefault(note, []).append(each.log.name)
    for note, (first, *others) in noted.items():
        yield f"{first} and {len(others):,} more: {note}" if others else f"{first}: {note}"
    if left_out:
        named = [f"{name!r} ({what})" for name, what in left_out.items()]
        more = f" and {len(named) - 8:,} more" if len(named) > 8 else ""
        yield f"Left out {', '.join(named[:8])}{more}. To use a column as a feature, pass it to --keep."
    for name, what in left_out.items():
        if what in (TIME, COUNTER):
            yield from disorder(splits, name)
    yield from doubts_about(parts, [name for name in _unvouched(splits) if name not in left_out])
