"""What to hold out. Neighbouring steps are near copies of each other, so no split ever shuffles steps."""

from collections.abc import Hashable, Sequence
from itertools import pairwise

import numpy as np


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
