"""One sketch in a race, with the best setting that it has found."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.fitting.candidates import Candidates, domains_of
from watchlearn.induction.screening.screen import Screen
from watchlearn.induction.signatures.calls import Sketch, decision_in
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic, expanded, logic
from watchlearn.programs.operators.history import delayed
from watchlearn.programs.tape import Tape

CONSTANT_NATS = 3.5
INSTRUCTION_WORK = 0.001  # at one step, for one setting

_LANES = 32  # settings that are tried at once
_KEEPING_A_DEFAULT = 0.75  # the chance of that in a first setting
_HINTED = 0.3  # the chance that a hole gets a hint
_WAY_NATS = np.array([0, 2, 10, 12])  # as it is, a step late, and its input less each of those
_FRACTION_NATS = 0.1  # so that a whole number wins a tie
_ROUNDING_NATS = 0.5
_SKETCH_WORK = 1_500
_TRY_WORK = 250


class Entry(NamedTuple):
    """A sketch, and how it is to be scored.

    Attributes:
        logged: whether the expert took some action, at each step of the sample. If this is given, the block's
            state follows it in place of the block's own decision, so that one wrong step spoils no later one.
        handicap: the share of what there is to explain, that is taken off its gain.
        hints: numbers that may be among its constants.
    """

    sketch: Sketch
    logged: np.ndarray | None = None
    handicap: float = 0.0
    hints: tuple[float, ...] = ()


class Entrant:
    """An entry on one screen.

    Attributes:
        gain: the nats that its best setting saves there.
        net_gain: the same, less the cost of the call and the handicap.
    """

    def __init__(
        self,
        entry: Entry,
        screen: Screen,
        budget: Budget,
        random: np.random.Generator,
        setting: np.ndarray | None = None,
    ) -> None:
        budget.spend(_SKETCH_WORK)
        self.entry = entry
        self.sketch = sketch = entry.sketch
        self.gain = self.net_gain = -np.inf
        self._screen = screen
        self._budget = budget
        self._random = random
        self._way = 0  # of reading the block's value, as `Screen.gains_at` numbers them
        self._tape = _tape_of(entry, screen) if sketch.sites else None
        self._defaults = np.array(list(sketch.defaults.values()))
        self._fixed_cost = sum(map(cost, sketch.inputs)) + entry.handicap * screen.most_gain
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
        is_subtracted, is_delayed = divmod(self._way, 2)
        cue = self.sketch.filled(self.setting.tolist())
        cue = delayed(cue) if is_delayed else cue
        return arithmetic.minus(self.sketch.inputs[0], cue) if is_subtracted else cue

    def on(self, screen: Screen, entry: Entry | None = None) -> Entrant:
        """The same setting on another screen, and perhaps for another entry of the same block."""
        return Entrant(entry or self.entry, screen, self._budget, self._random, self.setting)

    def improve(self, tries: int) -> None:
        """Try settings in which a few holes of the best one have other values."""
        for _ in range(tries if self.sketch.sites and not self._budget.is_spent() else 0):
            self._candidates.look_at(self.setting)
            places = range(len(self.setting))
            others = np.column_stack(
                [self._candidates.around(place, self.setting[place], _LANES) for place in places]
            )
            others = np.where(self._random.random(others.shape) < 0.2, self._defaults, self._hinted(others))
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
            gains = self._gains(settings)[:, self._way]
            self.setting = settings[np.argmax(gains >= gains[-1] - _ROUNDING_NATS)]

    def _drawn(self) -> np.ndarray:
        drawn = np.column_stack([self._candidates.anew(place, _LANES) for place in range(len(self.setting))])
        is_kept = (self._random.random(drawn.shape) < _KEEPING_A_DEFAULT) & ~np.isnan(self._defaults)
        return np.where(is_kept, self._defaults, self._hinted(drawn))

    def _hinted(self, settings: np.ndarray) -> np.ndarray:
        if not self.entry.hints:
            return settings
        hints = [
            each.within(self._random.choice(self.entry.hints, _LANES)) for each in self._candidates.domains
        ]
        return np.where(self._random.random(settings.shape) < _HINTED, np.column_stack(hints), settings)

    def _gains(self, settings: np.ndarray) -> np.ndarray:
        """What each setting saves, in each way of reading its value. That of several cues is their mean."""
        if self._tape:
            values = self._tape.values(dict(zip(self.sketch.sites, settings.T, strict=True)))
            self._budget.spend(_TRY_WORK + INSTRUCTION_WORK * self._tape.work * values[0].size)
        else:
            values = self._screen.signals[self.sketch.cue][None, :, None]
        first = self.sketch.inputs[0]
        call = self.sketch.cue
        may_follow = call.remembers and self.entry.logged is None and not (call.is_event or first.is_event)
        gains = [self._screen.gains_at(each, first if may_follow else None).max(axis=2) for each in values]
        return np.mean(gains, axis=0)

    def _try(self, settings: np.ndarray) -> None:
        settings = self.sketch.in_order(settings)
        gains = self._gains(settings)
        costs = self._fixed_cost + CONSTANT_NATS * np.count_nonzero(settings != self._defaults, axis=1)
        costs += _FRACTION_NATS * np.count_nonzero(settings % 1, axis=1)
        net_gains = gains - costs[:, None] - _WAY_NATS[: gains.shape[1]]
        lane, way = divmod(int(net_gains.argmax()), gains.shape[1])
        if net_gains[lane, way] >= self.net_gain:
            self.gain = float(gains[lane, way])
            self.net_gain = float(net_gains[lane, way])
            self.setting = settings[lane]
            self._way = way


def _tape_of(entry: Entry, screen: Screen) -> Tape:
    call = entry.sketch.cue
    if entry.logged is None:
        return Tape([call], screen.signals)
    decision = decision_in(call)
    assert decision and call.form and call.form.expansion.form
    # The block's value may be the decision itself, so it is computed from its definition.
    value = call.form.expansion.form.expansion
    cues = [value, *list(_compared_in(decision))[-1:]]
    return Tape(cues, screen.signals, given={decision: screen.own_part(entry.logged)})


def _compared_in(event: Cue) -> Iterator[Cue]:
    """The numbers whose bounds make up an event, such as the tokens in a bucket."""
    if event.operator in logic.OPPOSITES:
        yield event.inputs[0]
    elif event.operator is not expanded.fed_back:
        for each in [event.form.expansion] if event.form else event.inputs:
            yield from _compared_in(each) if each.is_event else ()
