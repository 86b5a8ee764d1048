"""Successive halving over sketches: each gets a few settings, and the better ones get more."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from operator import attrgetter

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.fitting.candidates import Candidates, domains_of
from watchlearn.induction.screening.families import Listed
from watchlearn.induction.screening.screen import Screen
from watchlearn.induction.signatures.calls import Sketch
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import timers
from watchlearn.programs.operators.history import delayed
from watchlearn.programs.tape import Tape

_LANES = 32  # settings that are tried at once
_STAGES = ((60, 2), (16, 5))  # how many sketches go on, two of a block at most, and the tries that each gets
_FINALS = (5, 6)  # the same, on all the steps
_OWN_TRIES = 10  # that a person's own block gets before the first stage, since it is likelier
_KEEPING_A_DEFAULT = 0.75  # the chance of that in a first setting
CONSTANT_NATS = 3.5
_ROUNDING_NATS = 0.5
_SKETCH_WORK = 1_500
_TRY_WORK = 250
INSTRUCTION_WORK = 0.001  # at one step, for one setting


class Entrant:
    """A sketch with its best setting so far.

    Attributes:
        gain: the nats that this saves on the screen.
        net_gain: the same, less the cost of the call and a handicap.
    """

    def __init__(
        self,
        sketch: Sketch,
        screen: Screen,
        budget: Budget,
        random: np.random.Generator,
        handicap: float,
        setting: np.ndarray | None,
    ) -> None:
        budget.spend(_SKETCH_WORK)
        self.sketch = sketch
        self.gain = self.net_gain = -np.inf
        self._screen = screen
        self._budget = budget
        self._random = random
        self._is_delayed = False
        self._tape = Tape([sketch.cue], screen.signals) if sketch.sites else None
        self._defaults = np.array(list(sketch.defaults.values()))
        self._inputs_cost = sum(map(cost, sketch.inputs)) + handicap
        domains = domains_of([sketch.cue], sketch.sites, screen.signals.meanings)
        self._candidates = Candidates(screen.signals, sketch.sites, domains, random)
        ones = np.array([each.within(np.ones(1))[0] for each in domains])
        self.setting = (
            np.where(np.isnan(self._defaults), ones, self._defaults) if setting is None else setting
        )
        self._candidates.look_at(self.setting)
        self._try(self._drawn() if setting is None and sketch.sites else self.setting[None])

    @property
    def cue(self) -> Cue:
        filled = self.sketch.filled(self.setting.tolist())
        return delayed(filled) if self._is_delayed else filled

    def improve(self, tries: int) -> None:
        """Try settings in which a few holes of the best one have other values."""
        for _ in range(tries if self.sketch.sites else 0):
            self._candidates.look_at(self.setting)
            places = range(len(self.setting))
            others = np.column_stack(
                [self._candidates.around(place, self.setting[place], _LANES) for place in places]
            )
            others = np.where(self._random.random(others.shape) < 0.2, self._defaults, others)
            ranks = np.argsort(self._random.random(others.shape), axis=1)
            is_changed = (ranks < self._random.integers(1, 3, (_LANES, 1))) & ~np.isnan(others)
            self._try(np.where(is_changed, others, self.setting))

    def round(self) -> None:
        """Give each constant as few digits as it can have without a loss."""
        for place, value in enumerate(self.setting.tolist()):
            units = 10.0 ** (np.floor(np.log10(abs(value) or 1)) + np.array([1, 0, -1, -2]))
            nearest = np.column_stack([np.floor(value / units), np.ceil(value / units)]) * units[:, None]
            values = self._candidates.domains[place].within(np.append(nearest.round(12), value))
            settings = np.tile(self.setting, (len(values), 1))
            settings[:, place] = values
            gains = self._gains(settings)[:, int(self._is_delayed)]
            self.setting = settings[np.argmax(gains >= gains[-1] - _ROUNDING_NATS)]

    def _drawn(self) -> np.ndarray:
        drawn = np.column_stack([self._candidates.anew(place, _LANES) for place in range(len(self.setting))])
        is_kept = (self._random.random(drawn.shape) < _KEEPING_A_DEFAULT) & ~np.isnan(self._defaults)
        return np.where(is_kept, self._defaults, drawn)

    def _gains(self, settings: np.ndarray) -> np.ndarray:
        """What each setting saves, as it is and one step late."""
        if self._tape:
            values = self._tape.values(dict(zip(self.sketch.sites, settings.T, strict=True)))[0]
            self._budget.spend(_TRY_WORK + INSTRUCTION_WORK * self._tape.work * values.size)
        else:
            values = self._screen.signals[self.sketch.cue][:, None]
        return self._screen.gains_at(values).max(axis=2)

    def _try(self, settings: np.ndarray) -> None:
        gains = self._gains(settings)
        costs = self._inputs_cost + CONSTANT_NATS * np.count_nonzero(settings != self._defaults, axis=1)
        lane, delay = divmod(int((gains - costs[:, None]).argmax()), 2)
        if gains[lane, delay] - costs[lane] >= self.net_gain:
            self.gain = float(gains[lane, delay])
            self.net_gain = self.gain - costs[lane]
            self.setting = settings[lane]
            self._is_delayed = bool(delay)


def race(
    sketches: Iterable[Sketch], screen: Screen, budget: Budget, random: np.random.Generator
) -> tuple[list[Entrant], list[Sketch]]:
    """The few sketches that save most on a screen, each of another block; and all of them, the best first."""

    @cache
    def handicap(cue: Cue, own: Screen) -> float:
        """What a timer of an action saves. Many blocks of it save as much, and crowd out the rest."""
        if not (cue.uses_actions and cue.is_event):
            return 0.0
        return float(own.gains(Listed([timers.since(cue), timers.held(cue)])).max())

    def entrant(sketch: Sketch, own: Screen, setting: np.ndarray | None = None) -> Entrant:
        return Entrant(sketch, own, budget, random, max(handicap(cue, own) for cue in sketch.inputs), setting)

    entered = [entrant(each, screen.first or screen) for each in sketches if not budget.is_spent()]
    for each in entered:
        each.improve(_OWN_TRIES * (each.sketch.block.is_own and not budget.is_spent()))
    entrants = entered
    for count, tries in _STAGES:
        entrants = _best(entrants, min(count, len(entrants) // 2 + 2), 2)
        for each in entrants:
            each.improve(tries * (not budget.is_spent()))
    count, tries = _FINALS
    entrants = [entrant(each.sketch, screen, each.setting) for each in _best(entrants, count, 1)]
    for each in entrants:
        each.improve(tries)
        each.round()
    return _best(entrants, count, 1), [each.sketch for each in _best(entered, len(entered), 2)]


def _best(entrants: list[Entrant], count: int, per_block: int) -> list[Entrant]:
    chosen: list[Entrant] = []
    for each in sorted(entrants, key=attrgetter("net_gain"), reverse=True):
        if (
            len(chosen) < count
            and sum(other.sketch.block is each.sketch.block for other in chosen) < per_block
        ):
            chosen.append(each)
    return chosen
