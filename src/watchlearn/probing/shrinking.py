"""A disagreement on as few and as plain inputs as will show it, by delta debugging (Zeller, 2002)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from watchlearn.probing.oracle import Stimulus

Differs = Callable[[Stimulus], int | None]  # gives the first step of a disagreement, if there is one


def shrunk(stimulus: Stimulus, differs: Differs, most_steps: int) -> Stimulus:
    """Inputs that end at a disagreement, as some given ones do. It asks about at most so many steps."""

    def tried(shorter: Stimulus) -> bool:
        nonlocal stimulus, most_steps
        if not 0 < len(shorter) <= most_steps:
            return False
        most_steps -= len(shorter)
        step = differs(shorter)
        stimulus = stimulus if step is None else shorter.at(range(step + 1))
        return step is not None

    size = 1
    while size < len(stimulus) and not tried(stimulus.at(range(len(stimulus) - size, len(stimulus)))):
        size *= 2
    size = len(stimulus) // 2
    while size:
        first = 0
        while first + size < len(stimulus):
            kept = [*range(first), *range(first + size, len(stimulus))]
            first += 0 if tried(stimulus.at(kept)) else size
        size //= 2
    for name in stimulus.observations[0] if len(stimulus) > 1 else ():
        ((usual, count),) = Counter(each[name] for each in stimulus.observations).most_common(1)
        if count < len(stimulus):
            tried(replace(stimulus, observations=[each | {name: usual} for each in stimulus.observations]))
    return stimulus
