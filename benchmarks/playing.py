"""Timing a clone, and checking its answers against a peer's."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import workloads
from measuring import Timed, timed

import watchlearn as wl

K = 11
NEIGHBOURS = 5
_CODE = 1 / 65_520  # the step of the 16-bit scale


def shown(player: wl.Player, run: wl.Run) -> Iterator[Any]:
    """A run's observations, as arrays where they can be. After each, the player is told the run's action."""
    seen = run.observations if workloads.has_objects(run) else workloads.table(run)
    for observation, action in zip(seen, run.actions, strict=True):
        yield observation
        player.correct(action)


def acting(clone: wl.Clone, run: wl.Run, warm_up: int = K) -> Timed:
    """Each `act` of a player that follows a run."""
    player = clone.player()
    return timed(player.act, shown(player, run), warm_up)


def in_turn(*players: tuple[wl.Clone, wl.Run, int], steps: int) -> list[Timed]:
    """Several clones' `act`, each from some step of a run on. Taking turns, all meet the same noise."""
    following = []
    for clone, run, first in players:
        player = clone.player()
        following.append((player, shown(player, run)))
        timed(player.act, islice(following[-1][1], first))
    turns = [
        [timed(player.act, islice(seen, 10)).seconds for player, seen in following]
        for _ in range(steps // 10)
    ]
    return [Timed(np.concatenate(seconds), []) for seconds in zip(*turns, strict=True)]


def least_distances(clone: wl.Clone, run: wl.Run, steps: range) -> list[float]:
    """1 - the best case's similarity."""
    return [1 - why.cases[0].similarity for why in clone.explanations(run, steps)]


def as_near(ours: Sequence[float], theirs: Sequence[float], terms: int) -> list[bool]:
    """Whether each best case is as near as the peer's, whose distance adds up `terms`, but for rounding."""
    return [abs(our - their / terms) < 2 * _CODE for our, their in zip(ours, theirs, strict=False)]
