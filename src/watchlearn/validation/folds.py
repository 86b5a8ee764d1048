"""Which runs are learned from, and which steps are then scored. No step has a copy on the other side."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from watchlearn._base.messages import InputError, listing, notice
from watchlearn.runs.run import Run, run_names, run_of, steps_of
from watchlearn.validation.copies import Copies, connected, find_copies
from watchlearn.validation.sampling import sample_stretches
from watchlearn.validation.splits import FOLDS, run_folds, step_blocks
from watchlearn.validation.weights import counted, has_weight, only, starts_of

ONE_AT_A_TIME = 20  # runs or groups; more of them share folds
_LEAST_RUNS = 10  # whole ones in a sample; if fewer would fit, it takes stretches
_STRETCHES = 100


@dataclass(frozen=True)
class Fold:
    """Runs that are scored together, on their steps that have weight."""

    name: str
    runs: list[Run]
    partial: frozenset[Run] = frozenset()  # those of which only a part is scored

    def keeping(self, parts: Mapping[Run, Run]) -> Fold:
        """The fold with each run's part in its place, and without the runs that have none."""
        kept = [run for run in self.runs if run in parts]
        partial = (parts[run] for run in kept if run in self.partial or parts[run] is not run)
        return Fold(self.name, [parts[run] for run in kept], frozenset(partial))


@dataclass(frozen=True)
class Split:
    """The runs for one fit, and the folds that its clone predicts."""

    train: list[Run]
    folds: list[Fold]

    @property
    def held_out(self) -> list[Run]:
        return [run for fold in self.folds for run in fold.runs]

    def keeping(self, parts: Mapping[Run, Run]) -> Split:
        """The split that scores only these parts of its held-out runs."""
        folds = (fold.keeping(parts) for fold in self.folds)
        return Split(self.train, [fold for fold in folds if fold.runs])


def splits_of(runs: list[Run], test: list[Run] | None, group: str | None, most: int | None) -> list[Split]:
    """The splits of an evaluation. `most` caps the scored steps, and takes nothing from what is learned."""
    runs = _with_weight(runs, "runs")
    if test is None:
        splits = _cross_validation(runs, group)
    else:
        splits = _against(runs, _with_weight(test, "test runs"), group)
    total = sum(counted(split.held_out) for split in splits)
    if most is None or total <= most:
        return splits
    notice(
        f"Scoring {most:,} of the {total:,} steps, from all over the runs. "
        "To score them all, pass --max-steps 0 (max_steps=None in Python)."
    )
    return capped(splits, most)


def capped(splits: Sequence[Split], most: int) -> list[Split]:
    """The splits with at most so many scored steps in all: whole runs, or stretches from all over them."""
    runs = [run for split in splits for run in split.held_out]
    longest = max(counted([run]) for run in runs)
    length = longest if longest * _LEAST_RUNS <= most else ceil(most / _STRETCHES)
    eligible = has_weight(runs)
    chosen = np.zeros_like(eligible)
    chosen[sample_stretches(starts_of(runs), eligible, most, length, np.random.default_rng(0))] = True
    parts = only(runs, chosen)
    return [kept for split in splits if (kept := split.keeping(parts)).folds]


def last_fold(runs: list[Run]) -> Split:
    """One split that holds out about the last fifth: of the runs or, if they are all one, of its steps."""
    runs = _with_weight(runs, "runs")
    copies = find_copies(runs)
    if not copies.groups.any():
        return _blocks(runs, copies)[-1]
    return _leaving_out(runs, run_folds(copies.groups.tolist(), FOLDS)[-1], run_names(runs))


def unseen(test: list[Run], runs: list[Run]) -> list[Run]:
    """The test runs, with no weight on the steps that copy one that has weight in `runs`."""
    test = _with_weight(test, "test runs")
    _, is_seen = _shared_steps(runs, test)
    return list(only(test, ~is_seen).values())


def _with_weight(runs: list[Run], what: str) -> list[Run]:
    """The runs that count at all, each a new object with a name that stays the same in every fold."""
    named = [run_of(steps_of(run), name) for run, name in zip(runs, run_names(runs), strict=True)]
    kept = [run for run in named if run.weights.any()]
    if not kept:
        raise InputError(f"Every step of the {what} has weight 0. Give some steps a weight.")
    return kept


def _against(runs: list[Run], test: list[Run], group: str | None) -> list[Split]:
    """One fit on the runs, scored on the test runs. Steps that are among both are kept on one side."""
    names = _group_names(test, group)
    groups = range(len(test)) if group is None else names
    folds = [_fold(test, places, names) for places in run_folds(groups, len(test))]
    is_tested, is_seen = _shared_steps(runs, test)
    if not is_seen.any():
        return [Split(runs, folds)]
    copied = listing((run.name for run in only(test, is_seen)), 3)
    if parts := only(test, ~is_seen):
        notice(f"Not scoring {is_seen.sum():,} test steps that are also in the training runs: {copied}.")
        return [Split(runs, folds).keeping(parts)]
    if parts := only(runs, ~is_tested):
        notice(f"Not learning from {is_tested.sum():,} steps that are also in the test runs: {copied}.")
        return [Split(list(parts.values()), folds)]
    notice("The test runs are copies of the training runs, so parts of those are left out in turn instead.")
    return _cross_validation(runs, group)


def _shared_steps(runs: list[Run], test: list[Run]) -> tuple[np.ndarray, np.ndarray]:
    """Which steps of `runs`, and which of `test`, have weight on both sides."""
    originals = find_copies([*runs, *test]).originals
    weighted = has_weight([*runs, *test])
    border = sum(map(len, runs))
    learned = originals[:border][weighted[:border]]
    tested = originals[border:][weighted[border:]]
    is_shared = weighted & np.isin(originals, learned) & np.isin(originals, tested)
    return is_shared[:border], is_shared[border:]


def _cross_validation(runs: list[Run], group: str | None) -> list[Split]:
    """Splits that leave out groups of runs in turn, or blocks of steps if there is only one group."""
    names = _group_names(runs, group)
    copies = find_copies(runs)
    groups = copies.groups
    if group is not None:
        if len(set(names)) == 1:
            raise InputError(
                f"The pattern {group!r} puts every run in the group {names[0]!r}, so none can be left out. "
                "Give a pattern for the part of the names that differs."
            )
        groups = connected(len(runs), np.vstack([_links(groups), _links(np.array(names))]))
    count = int(groups.max()) + 1
    if count == 1:
        splits = _blocks(runs, copies)
        cause = "There is only one run" if len(runs) == 1 else "The runs are copies or parts of one log"
        notice(
            f"{cause}; leaving out {len(splits)} contiguous blocks of it in turn. Other runs may score lower."
        )
        return splits
    if copied := only(runs, ~copies.is_original):
        notice(
            f"Left out together with the runs that they repeat: {listing((run.name for run in copied), 3)}."
        )
    if count > ONE_AT_A_TIME:
        notice(f"There are {count:,} {'groups' if group else 'runs'}; leaving them out in {FOLDS} folds.")
        count = FOLDS
    return [_leaving_out(runs, places, names) for places in run_folds(groups.tolist(), count)]


def _links(keys: np.ndarray) -> np.ndarray:
    """Each place beside the first one that has its key."""
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    return np.column_stack([np.arange(len(keys)), firsts[which]])


def _leaving_out(runs: list[Run], places: list[int], names: Sequence[str]) -> Split:
    held = set(places)
    return Split([run for place, run in enumerate(runs) if place not in held], [_fold(runs, places, names)])


def _group_names(runs: list[Run], group: str | None) -> list[str]:
    """What the pattern matches in each run's name; without a pattern, the name."""
    if group is None:
        return run_names(runs)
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


def _fold(runs: list[Run], places: list[int], names: Sequence[str]) -> Fold:
    own = list(dict.fromkeys(names[place] for place in places))
    return Fold(own[0] if len(own) == 1 else f"{own[0]} to {own[-1]}", [runs[place] for place in places])


def _blocks(runs: list[Run], copies: Copies) -> list[Split]:
    """Contiguous blocks of one log, of which the runs are copies or parts. Each step is scored once."""
    weighted = np.flatnonzero(has_weight(runs))
    is_scored = np.zeros(len(copies.originals), bool)
    is_scored[weighted[np.unique(copies.originals[weighted], return_index=True)[1]]] = True
    if is_scored.sum() == 1:
        raise InputError("There is only one step to learn from, so none can be left out. Give more steps.")
    blocks = step_blocks(is_scored, copies, FOLDS)
    splits = []
    for block in np.unique(blocks[is_scored]):
        held = list(only(runs, is_scored & (blocks == block)).values())
        name = f"{held[0].name}, steps {np.flatnonzero(held[0].weights)[0]} to {len(held[-1]) - 1}"
        train = list(only(runs, is_scored & (blocks != block)).values())
        splits.append(Split(train, [Fold(name, held, frozenset(held))]))
    return splits
