"""The calls of blocks that a search for a law starts from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import attrgetter

import numpy as np

from watchlearn.induction.fitting.candidates import Candidates, domains_of
from watchlearn.induction.laws.limits import within_limits
from watchlearn.induction.laws.problem import INSTRUCTION_WORK, length_of
from watchlearn.induction.laws.terms import Vocabulary
from watchlearn.induction.signatures.calls import Sketch, sketches_of
from watchlearn.programs.blocks import Block
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import Input
from watchlearn.programs.operators.arithmetic import ONE, linear
from watchlearn.programs.tape import Tape

_LANES = 16  # settings that are tried at once
_INPUTS = 5  # combinations of inputs, for each input of a block
_KEPT = (32, 24, 16)  # sketches after each round. The last of them are fitted
_SCALING_NATS = 12  # of a factor and an offset
_SKETCH_WORK = 2_500


def calls(
    blocks: Sequence[Block], inputs: Sequence[Cue], vocabulary: Vocabulary, random: np.random.Generator
) -> Iterator[Cue]:
    """The calls that come nearest to the number. All get some random constants, and the better ones more."""
    choices = {Input.NUMBER: inputs, Input.EVENT: vocabulary.switches, Input.KEY: vocabulary.keys}
    trials = [
        _Trial(sketch, vocabulary, random)
        for block in blocks
        for sketch in sketches_of(block, choices, vocabulary.has_time, _INPUTS)
        if not vocabulary.problem.budget.is_spent()
    ]
    for count in _KEPT[:-1]:
        trials = sorted(trials, key=attrgetter("price"))[:count]
        for each in trials:
            each.improve()
    for each in sorted(trials, key=attrgetter("price"))[: _KEPT[-1]]:
        yield from each.cues()


class _Trial:
    """A sketch with the best setting that it has found, and the factor and the offset that suit that."""

    def __init__(self, sketch: Sketch, vocabulary: Vocabulary, random: np.random.Generator) -> None:
        problem = vocabulary.problem
        problem.budget.spend(_SKETCH_WORK)
        self.price = np.inf
        self._sketch = sketch
        self._vocabulary = vocabulary
        self._random = random
        self._tape = Tape([sketch.cue], problem.signals)
        domains = domains_of([sketch.cue], sketch.sites, problem.meanings)
        self._candidates = Candidates(problem.signals, sketch.sites, domains, random)
        self._setting = np.nan_to_num(list(sketch.defaults.values()), nan=1)
        self._scaling = 1.0, 0.0
        self._try(self._drawn())

    def cues(self) -> Iterator[Cue]:
        cue = self._sketch.filled(self._setting.tolist())
        yield cue
        yield within_limits(linear(zip(self._scaling, (cue, ONE), strict=True)), self._vocabulary)

    def improve(self) -> None:
        """Try settings in which one hole of the best one has another value."""
        if not len(self._setting):
            return
        settings = np.tile(self._setting, (_LANES, 1))
        holes = self._random.integers(len(self._setting), size=_LANES)
        for place in np.unique(holes).tolist():
            is_changed = holes == place
            settings[is_changed, place] = self._candidates.around(
                place, self._setting[place], is_changed.sum()
            )
        self._try(settings)

    def _drawn(self) -> np.ndarray:
        vocabulary = self._vocabulary
        settings = np.tile(self._setting, (_LANES, 1))
        limits = {"low": vocabulary.low, "high": vocabulary.high}
        self._candidates.look_at(self._setting)
        for place, (name, default) in enumerate(self._sketch.defaults.items()):
            domain = self._candidates.domains[place]
            if np.isfinite(limits.get(name, np.inf)):
                settings[:, place] = limits[name]
            elif np.isnan(default):
                settings[:, place] = self._candidates.anew(place, _LANES) * (1 if domain.is_whole else 0.999)
            if name == "first":  # most blocks begin at this constant, as the number itself then does
                settings[::2, place] = domain.within(np.array([vocabulary.problem.first]))
        return settings

    def _try(self, settings: np.ndarray) -> None:
        problem = self._vocabulary.problem
        values = self._tape.values(dict(zip(self._sketch.sites, settings.T, strict=True)))[0]
        problem.budget.spend(INSTRUCTION_WORK * self._tape.work * values.size)
        values = np.clip(np.nan_to_num(values[problem.rows]), -1e20, 1e20)
        centred = values - values.mean(axis=0)
        factors = problem.wanted @ centred / (np.square(centred).sum(axis=0) + 1e-300)
        offsets = problem.wanted.mean() - factors * values.mean(axis=0)
        plain, scaled = (
            problem.deviations.losses(problem.deviations.signed(each))
            for each in (values, factors * values + offsets)
        )
        prices = np.minimum(plain, scaled + problem.nat_share * _SCALING_NATS)
        prices += problem.nat_share * sum(map(length_of, self._sketch.inputs))
        lane = int(prices.argmin())
        if prices[lane] < self.price:
            self.price = float(prices[lane])
            self._setting = settings[lane]
            self._scaling = float(factors[lane]), float(offsets[lane])
