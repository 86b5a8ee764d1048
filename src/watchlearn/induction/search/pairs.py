"""Cues that say nothing alone and much together, such as two remembered digits whose sum decides."""

from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn.induction.search.families import Listed
from watchlearn.induction.search.judge import Verdict
from watchlearn.induction.search.screen import Screen
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue, lag

_MAX_CUES = 120
_KEPT = 3


def pairs(verdict: Verdict, cues: Sequence[Cue], random: np.random.Generator) -> Iterator[tuple[Cue, ...]]:
    """The best few pairs, found by screening each cue within the cells that each other one makes."""
    cues = cues[:_MAX_CUES]
    screen = Screen(verdict, [[cue] for cue in cues], random)
    if len(screen.companions) < 2:
        return
    costs = np.add.outer(list(map(cost, cues)), [sum(map(cost, each)) for each in screen.companions])
    savings = screen([Listed(cues)])
    worths = savings - savings[:, :, :1] - costs[:, None, :]
    for place in np.argsort(-worths, axis=None, kind="stable")[:_KEPT]:
        index, delay, view = np.unravel_index(place, worths.shape)
        if worths[index, delay, view] > 0:
            yield *screen.companions[view], lag(cues[index]) if delay else cues[index]
