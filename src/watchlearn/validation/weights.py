"""Holding steps out by their weights, so that the steps that remain keep their true past."""

from collections.abc import Sequence

import numpy as np

from watchlearn.runs.columns import offsets_of
from watchlearn.runs.run import Run


def counted(runs: Sequence[Run]) -> int:
    """How many steps have weight."""
    return sum(int(np.count_nonzero(run.weights)) for run in runs)


def has_weight(runs: Sequence[Run]) -> np.ndarray:
    """Whether each step of the runs, end to end, has weight."""
    return np.concatenate([run.weights > 0 for run in runs])


def starts_of(runs: Sequence[Run]) -> np.ndarray:
    """Where each run starts among their steps end to end, and where the last one stops."""
    return offsets_of([len(run) for run in runs])


def only(runs: Sequence[Run], kept: np.ndarray) -> dict[Run, Run]:
    """Each run with weight only on its kept steps, and ending with the last of them.

    `kept` is for the runs end to end. A run that keeps nothing is left out; one that keeps all is itself.
    """
    parts = {}
    for run, own in zip(runs, np.split(kept, starts_of(runs)[1:-1]), strict=True):
        weights = run.weights * own
        steps = np.flatnonzero(weights)
        if len(steps):
            is_whole = len(steps) == counted([run])
            parts[run] = run if is_whole else run.with_weights(weights)[: steps[-1] + 1]
    return parts


def first_steps(runs: Sequence[Run], count: int) -> list[Run]:
    """The runs as far as their `count`th step that has weight."""
    return list(only(runs, np.cumsum(has_weight(runs)) <= count).values())
