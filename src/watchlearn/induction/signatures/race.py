"""Successive halving over sketches: each gets a few settings, and the better ones get more."""

from __future__ import annotations

from collections.abc import Iterable
from operator import attrgetter

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.screening.screen import Screen
from watchlearn.induction.signatures.entrant import Entrant, Entry

_STAGES = ((60, 2), (16, 5))  # how many sketches go on, two of a block at most, and the tries that each gets
_FINALS = (5, 6)  # the same, on all the steps
_HOPELESS = 0.75  # of the least share, below which a stage ends the race
_POLISHED = 2  # of those, that go on with many more rows for as long as they gain
_NEAR = 0.4  # the share that those must save
_PROGRESS = 5  # nats
_OWN_TRIES = 10  # that a person's own block gets before the first stage, since it is likelier


def race(
    entries: Iterable[Entry], screen: Screen, budget: Budget, random: np.random.Generator, least_share: float
) -> tuple[list[Entrant], list[Entry]]:
    """The few entrants that save some share of what a screen has to explain; and all entries, the best first.

    No two of those entrants are of one block.
    """
    first = screen.first or screen
    entered = [Entrant(each, first, budget, random) for each in entries if not budget.is_spent()]
    for each in entered:
        each.improve(_OWN_TRIES * each.sketch.block.is_own + 2 * (each.entry.logged is not None))
    entrants = entered
    for count, tries in _STAGES:
        entrants = _best(entrants, min(count, len(entrants) // 2 + 2), 2)
        for each in entrants:
            each.improve(tries)
        if all(each.gain < _HOPELESS * least_share * first.most_gain for each in entrants):
            return [], []
    count, tries = _FINALS
    entrants = [each.on(screen) for each in _best(entrants, count, 1)]
    for each in entrants:
        each.improve(tries)
    entrants = [each for each in _best(entrants, count, 1) if each.net_gain > least_share * screen.most_gain]
    for place, each in enumerate(entrants[:_POLISHED]):
        if each.gain > _NEAR * screen.most_gain:
            entrants[place] = _polished(each, entered, screen.larger)
    for each in entrants:
        each.round()
    return entrants, [each.entry for each in _best(entered, len(entered), 2)]


def _polished(entrant: Entrant, entered: list[Entrant], screen: Screen) -> Entrant:
    """An entrant at its best. One that followed the log then acts alone, on the inputs that suit it best."""
    best = _converged(entrant.on(screen))
    if entrant.entry.logged is None:
        return best
    sketches = dict.fromkeys(each.sketch for each in entered if each.sketch.block is entrant.sketch.block)
    return _converged(_best([best.on(screen, Entry(each)) for each in sketches], 1, 1)[0])


def _converged(entrant: Entrant) -> Entrant:
    before = -np.inf
    while entrant.net_gain > before + _PROGRESS:
        before = entrant.net_gain
        entrant.improve(_FINALS[1])
    return entrant


def _best(entrants: list[Entrant], count: int, per_block: int) -> list[Entrant]:
    chosen: list[Entrant] = []
    for each in sorted(entrants, key=attrgetter("net_gain"), reverse=True):
        if (
            len(chosen) < count
            and sum(other.sketch.block is each.sketch.block for other in chosen) < per_block
        ):
            chosen.append(each)
    return chosen
