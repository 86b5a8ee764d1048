"""What to hold out. Neighbouring steps are near copies of each other, so no split ever shuffles steps."""

from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np

from watchlearn.validation.copies import Copies

FOLDS = 5  # for many runs, and for the blocks of a single one


def run_folds(groups: Sequence[Hashable], most: int) -> list[list[int]]:
    """The places of the runs that each fold holds out, given each run's group.

    A group is never divided. Each is a fold of its own, unless there are more than `most`: then neighbouring
    groups share a fold, since runs recorded one after another tend to be alike.
    """
    members: dict[Hashable, list[int]] = {}
    for place, group in enumerate(groups):
        members.setdefault(group, []).append(place)
    whole = list(members.values())
    shares = np.array_split(np.arange(len(whole)), min(most, len(whole)))
    return [sorted(place for group in share for place in whole[group]) for share in shares]


def block_folds(weights: np.ndarray, most: int) -> list[slice]:
    """Contiguous blocks that cover one run, sharing out equally its steps that have weight."""
    counted = np.flatnonzero(weights)
    shares = np.array_split(counted, min(most, len(counted)))
    edges = [0, *(int(share[0]) for share in shares[1:]), len(weights)]
    return [slice(start, stop) for start, stop in pairwise(edges)]


def step_folds(starts: np.ndarray, counted: np.ndarray, copies: Copies, count: int) -> np.ndarray:
    """Each step's fold, below `count`. A step and its copies share one.

    Folds hold whole groups of runs if there are enough for every fold and none has over half of the counted
    steps. Otherwise each fold holds two contiguous blocks.
    """
    groups = np.repeat(copies.groups, np.diff(starts))
    sizes = np.bincount(groups, counted)
    if np.count_nonzero(sizes) < count or sizes.max() > sizes.sum() / 2:
        return step_blocks(counted, copies, 2 * count) % count
    return ((np.cumsum(sizes > 0) - 1) % count)[groups]


def step_blocks(counted: np.ndarray, copies: Copies, count: int) -> np.ndarray:
    """Each step's block: `count` contiguous blocks share out the counted steps, and copies follow suit."""
    distinct = np.zeros(len(counted), bool)
    distinct[copies.originals[counted]] = True
    before = np.cumsum(distinct) - distinct
    return np.minimum(before * count // max(distinct.sum(), 1), count - 1)[copies.originals]


def contiguous_folds(starts: np.ndarray, counted: np.ndarray, copies: Copies, most: int) -> np.ndarray:
    """Each step's fold as `run_folds` has it, or its block if all the counted steps are of one group."""
    groups = np.repeat(copies.groups, np.diff(starts))
    present = np.unique(groups[counted])
    if len(present) == 1:
        return step_blocks(counted, copies, most)
    folds = np.zeros(copies.groups.max() + 1, np.intp)
    for fold, places in enumerate(run_folds(present.tolist(), most)):
        folds[present[places]] = fold
    return folds[groups]
