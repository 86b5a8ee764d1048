"""A clone's answers to a run whose last actions, or all of them, are not in the log."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from watchlearn._base.progress import during
from watchlearn.clone.clone import Clone
from watchlearn.clone.explanation import Explanation
from watchlearn.clone.player import Player
from watchlearn.formats.tables.actions import lacking
from watchlearn.runs.run import Run, steps_of


def predictions(clone: Clone, run: Run) -> list[Any]:
    """The clone's action at each step. Where the log has no action, later steps see the clone's."""
    if not lacking(steps_of(run).actions).any():
        return clone.predict(run)
    return list(_played(clone.player(), run))


@during("Explaining")
def explanation(clone: Clone, run: Run, step: int) -> Explanation:
    """Why `predictions` answers as it does at one step."""
    so_far = run[: step + 1]
    if not lacking(steps_of(so_far).actions).any():
        return clone.explain(so_far, step)
    player = clone.player()
    for _ in _played(player, so_far):
        pass
    return player.explain()


def _played(player: Player, run: Run) -> Iterator[Any]:
    steps = steps_of(run)
    is_logged = ~lacking(steps.actions)
    for step in range(len(run)):
        time = None if steps.times is None or np.isnan(steps.times[step]) else float(steps.times[step])
        yield player.act(steps.observation(step), time=time)
        if is_logged[step]:
            player.correct(steps.actions.at(step))
