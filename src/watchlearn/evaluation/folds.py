"""Which runs are learned from, and which steps are then predicted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from watchlearn._base.messages import InputError, listing, notice
from watchlearn.runs.run import Run, run_names, run_of, steps_of
from watchlearn.scoring.splits import block_folds, run_folds

MOST_FOLDS = 20
BLOCKS = 5


@dataclass(frozen=True)
class Fold:
    """Runs that are scored together, on their steps that have weight."""

    name: str
    runs: list[Run]


@dataclass(frozen=True)
class Split:
    """The runs for one fit, and the folds that its clone predicts."""

    train: list[Run]
    folds: list[Fold]


def splits_of(runs: list[Run], test: list[Run] | None, group: str | None) -> list[Split]:
    runs = _with_weight(runs, "runs")
    if test is not None:
        return [_against(runs, _with_weight(test, "test runs"), group)]
    if len(runs) == 1 and group is None:
        return _blocks(runs[0])
    return _leaving_out(runs, group)


def _with_weight(runs: list[Run], what: str) -> list[Run]:
    """The runs that count at all, each with a name that stays the same in every fold."""
    named = [run_of(steps_of(run), name) for run, name in zip(runs, run_names(runs), strict=True)]
    counted = [run for run in named if run.weights.any()]
    if not counted:
        raise InputError(f"Every step of the {what} has weight 0. Give some steps a weight.")
    return counted


def _against(runs: list[Run], test: list[Run], group: str | None) -> Split:
    by_name = {run.name: run for run in runs}
    seen = [run.name for run in test if run.name in by_name and _overlap(run, by_name[run.name])]
    if seen:
        notice(f"Among both the training and the test runs, so scored too well: {listing(seen, 3)}.")
    groups = _groups(test, group)
    return Split(runs, [_fold(test, groups, places, group) for places in run_folds(groups, len(test))])


def _overlap(one: Run, other: Run) -> bool:
    return (
        len(one) == len(other)
        and bool((one.weights * other.weights).any())
        and all(a == b for a, b in zip(one.observations, other.observations, strict=True))
    )


def _leaving_out(runs: list[Run], group: str | None) -> list[Split]:
    groups = _groups(runs, group)
    count = len(set(groups))
    if count == 1:
        raise InputError(
            f"The pattern {group!r} puts every run in the group {groups[0]!r}, so none can be left out. "
            "Give a pattern for the part of the names that differs."
        )
    if count > MOST_FOLDS:
        notice(
            f"There are {count:,} {'groups' if group else 'runs'}; leaving them out in {MOST_FOLDS} folds."
        )
    splits = []
    for places in run_folds(groups, MOST_FOLDS):
        held = set(places)
        train = [run for place, run in enumerate(runs) if place not in held]
        splits.append(Split(train, [_fold(runs, groups, places, group)]))
    return splits


def _groups(runs: list[Run], group: str | None) -> Sequence[str | int]:
    if group is None:
        return range(len(runs))
    try:
        pattern = re.compile(group)
    except (re.error, TypeError, OverflowError, RecursionError) as error:
        raise InputError(
            f"The group {group!r} is not a regular expression: {error}. Try 'game\\d+'."
        ) from None
    groups = []
    for name in run_names(runs):
        found = pattern.search(name)
        if found is None:
            raise InputError(
                f"The pattern {pattern.pattern!r} is not in the run name {name!r}. "
                "Give a pattern that is in every run's name."
            )
        groups.append(" ".join(found.groups("")) if pattern.groups else found.group())
    return groups


def _fold(runs: list[Run], groups: Sequence[str | int], places: list[int], group: str | None) -> Fold:
    names = list(dict.fromkeys(str(runs[place].name if group is None else groups[place]) for place in places))
    name = names[0] if len(names) == 1 else f"{names[0]} to {names[-1]}"
    return Fold(name, [runs[place] for place in places])


def _blocks(run: Run) -> list[Split]:
    """Blocks are held out by their weights, so that every step keeps its past."""
    weights = run.weights
    blocks = block_folds(weights, BLOCKS)
    if len(blocks) == 1:
        raise InputError("There is only one step to learn from, so none can be left out. Give more steps.")
    notice(
        f"There is only one run; leaving out {len(blocks)} contiguous blocks of it in turn. "
        "Other runs may score lower."
    )
    splits = []
    for block in blocks:
        held = np.zeros_like(weights)
        held[block] = weights[block]
        name = f"{run.name}, steps {block.start} to {block.stop - 1}"
        fold = Fold(name, [run.with_weights(held)[: block.stop]])
        splits.append(Split([run.with_weights(weights - held)], [fold]))
    return splits
