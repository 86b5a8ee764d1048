"""Pairs of cues that help only together, such as two remembered digits whose sum decides the action."""

from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn.induction.screening.families import Listed
from watchlearn.induction.screening.screen import Screen
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue

_KEPT = 3


def best_pairs(screen: Screen, cues: Sequence[Cue]) -> Iterator[tuple[Cue, ...]]:
    """The few pairs that gain most. The screen must have one partition for each of the cues."""
    if len(screen.companions) < 2:
        return
    family = Listed(cues)
    costs = np.add.outer(family.costs(frozenset()), [sum(map(cost, each)) for each in screen.companions])
    gains = screen.gains(family)
    net_gains = gains - gains[:, :, :1] - costs[:, None, :]
    for place in np.argsort(-net_gains, axis=None, kind="stable")[:_KEPT]:
        index, delay, partition = map(int, np.unravel_index(place, net_gains.shape))
        if net_gains[index, delay, partition] > 0:
            yield *screen.companions[partition], family.cue(index, bool(delay))
