"""Which runs are learned from, and which steps are then predicted."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from watchlearn._base.messages import InputError, listing, notice
from watchlearn.runs.run import Run, run_names, run_of, steps_of
from watchlearn.validation.splits import block_folds, run_folds

ONE_AT_A_TIME = 20  # runs or groups; more of them share folds
FOLDS = 5  # for many runs, and for the blocks of a single one
LEAST_PART = 1_000  # of a run under the cap, so that it is not only runs' starts that are scored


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

    @property
    def held_out(self) -> list[Run]:
        return [run for fold in self.folds for run in fold.runs]


def splits_of(runs: list[Run], test: list[Run] | None, group: str | None, most: int | None) -> list[Split]:
    """`most` caps the scored steps. It never takes anything from what is learned."""
    runs = _with_weight(runs, "runs")
    test = None if test is None else _with_weight(test, "test runs")
    total = counted(test or runs)
    share = 1.0 if most is None else min(most / total, 1.0)
    if test is None and len(runs) == 1 and group is None:
        splits = _blocks(runs[0], max(round(share * total), FOLDS))
    else:
        whole = _leaving_out(runs, group) if test is None else [_against(runs, test, group)]
        splits = [capped(split, share) for split in whole]
    scored = sum(counted(split.held_out) for split in splits)
    if scored < total:
        notice(
            f"Scoring {scored:,} of the {total:,} steps: some runs, and the start of long ones. "
            "To score them all, pass --max-steps 0 (max_steps=None in Python)."
        )
    return splits


def capped(split: Split, share: float) -> Split:
    """A share of the scored steps, in runs drawn at random. Only ends are cut, so no past is lost."""
    if share >= 1:
        return split
    runs, parts = split.held_out, {}
    room = max(int(share * counted(runs)), 1)
    for place in np.random.default_rng(0).permutation(len(runs)):
        run = runs[place]
        size = counted([run])
        steps = min(size, max(ceil(share * size), LEAST_PART), room)
        if steps:
            (parts[run],) = first_steps([run], steps)
            room -= steps
    folds = [Fold(fold.name, [parts[run] for run in fold.runs if run in parts]) for fold in split.folds]
    return Split(split.train, [fold for fold in folds if fold.runs])


def first_steps(runs: Sequence[Run], count: int) -> list[Run]:
    """The runs as far as their `count`th step that has weight."""
    kept = []
    for run in runs:
        places = np.flatnonzero(run.weights)[:count]
        if len(places):
            kept.append(run[: places[-1] + 1])
            count -= len(places)
    return kept


def counted(runs: Sequence[Run]) -> int:
    """How many steps have weight."""
    return sum(int(np.count_nonzero(run.weights)) for run in runs)


def _with_weight(runs: list[Run], what: str) -> list[Run]:
    """The runs that count at all, each with a name that stays the same in every fold."""
    named = [run_of(steps_of(run), name) for run, name in zip(runs, run_names(runs), strict=True)]
    kept = [run for run in named if run.weights.any()]
    if not kept:
        raise InputError(f"Every step of the {what} has weight 0. Give some steps a weight.")
    return kept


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
    if count > ONE_AT_A_TIME:
        notice(f"There are {count:,} {'groups' if group else 'runs'}; leaving them out in {FOLDS} folds.")
    splits = []
    for places in run_folds(groups, FOLDS if count > ONE_AT_A_TIME else count):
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


def _blocks(run: Run, most: int) -> list[Split]:
    """Blocks of the first `most` steps, held out by their weights so that every step keeps its past."""
    weights = run.weights
    blocks = block_folds(first_steps([run], most)[0].weights, FOLDS)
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
