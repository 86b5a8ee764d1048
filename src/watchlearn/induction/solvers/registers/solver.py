"""From a contrast to the registers that separate it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.contrast import Contrast
from watchlearn.induction.rounding import roundest
from watchlearn.induction.solvers.registers.climbing import LENGTH, climb, pruned
from watchlearn.induction.solvers.registers.decimals import rounded
from watchlearn.induction.solvers.registers.fitting import calibrated, fit, softened
from watchlearn.induction.solvers.registers.model import CONSTANT, Model
from watchlearn.induction.solvers.registers.problem import Meter, Problem
from watchlearn.induction.solvers.registers.seeds import Seed, seed
from watchlearn.induction.solvers.registers.terms import Terms
from watchlearn.induction.solvers.registers.track import Track
from watchlearn.induction.solvers.registers.writing import cues_of
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue

_LEAST_ROWS = 8  # of each label
_SCREENED_ROWS = 800
_CLIMBED_ROWS = 2_000
_RATES = (0.25, 0.05)  # of the decays that are screened, at each step
_WINDOWS = (4, 10, 25)  # that are screened, in steps of mean length
_LEAST_GAIN = 10.0  # nats over the present alone, for a seed to be followed
_SEEDS = 3  # that get one round of moves
_WORK = 4e8  # of the local search from all seeds, as `Meter` counts it
_EMPTY = Model({}, {CONSTANT: 0.0})


class RegisterSolver:
    """Solves contrasts in the terms of some values, whose signals it prepares once.

    Args:
        values: the observation's, the previous action if it may be read, and cues that are already in use.
        salient: events that the expert is known to care about, as further resets and gates.

    Attributes:
        meter: the work done so far.
    """

    def __init__(self, conditions: Conditions, values: Sequence[Cue], salient: Sequence[Cue] = ()) -> None:
        self._conditions = conditions
        self._values = values
        self._salient = salient
        self.meter = Meter()

    def solve(self, contrast: Contrast) -> list[Cue]:
        """A few numbers of which each, against one threshold, separates the contrast; the best first."""
        n_wanted = np.count_nonzero(contrast.wanted)
        if min(n_wanted, len(contrast.steps) - n_wanted) < _LEAST_ROWS or not self._track.terms.present:
            return []
        with np.errstate(all="ignore"):
            seeds = self._seeds(_thinned(contrast, _SCREENED_ROWS))
            return self._solved(contrast, seeds) if seeds else []

    @cached_property
    def _track(self) -> Track:
        return Track(Terms(self._conditions, self._values, self._salient))

    def _seeds(self, contrast: Contrast) -> list[Seed]:
        problem = Problem(self._track, contrast, self.meter)
        present = problem.terms.present
        limit = seed(problem, _EMPTY, present, has_inputs=False).length - _LEAST_GAIN
        decayed = [seed(problem, _EMPTY._replace(rate=rate), present) for rate in _RATES]
        others = sorted((seed(problem, frame, present) for frame in self._frames()), key=LENGTH)
        best = [min(decayed, key=LENGTH), *others[: _SEEDS - 1]]
        return sorted((each for each in best if each.length < limit), key=LENGTH)

    def _frames(self) -> Iterator[Model]:
        terms = self._track.terms
        yield _EMPTY
        yield from (_EMPTY._replace(resets=(event,)) for event in terms.resets)
        if self._conditions.is_uneven:
            gap = float(self._track.signal(terms.drifts[-1]).mean())
            yield from (_EMPTY._replace(window=roundest(0.8 * n * gap, 1.2 * n * gap)) for n in _WINDOWS)

    def _solved(self, contrast: Contrast, seeds: list[Seed]) -> list[Cue]:
        problem = Problem(self._track, _thinned(contrast, _CLIMBED_ROWS), self.meter)
        until = self.meter.work + _WORK
        fits = []
        for each in seeds:
            fitted = pruned(problem, fit(problem, calibrated(problem, each.model)))
            fits.append(climb(problem, fitted, self.meter.work + _WORK / 6, 1))
        best = climb(problem, min(fits, key=LENGTH), until, 4)
        whole = Problem(self._track, contrast, self.meter)
        best = fit(whole, softened(best), best.flips)
        if not any(best.model.inputs):
            return []
        cues = cues_of(self._track, rounded(whole, best).model)
        return [min(cues, key=lambda cue: self._length(cue, contrast))]

    def _length(self, cue: Cue, contrast: Contrast) -> float:
        values = self._conditions.sample.signals[cue][contrast.steps]
        errors = fewest_errors(values, contrast.wanted)
        return cost(cue) + errors * math.log(math.e * len(values) / max(errors, 1))


def fewest_errors(values: np.ndarray, wanted: np.ndarray) -> int:
    """The errors of the best threshold, in either direction."""
    places = np.unique(values, return_inverse=True)[1]
    below = np.cumsum(np.bincount(places, np.where(wanted, 1, -1)))
    errors = np.count_nonzero(~wanted) + np.append(below, 0)
    return int(min(errors.min(), len(values) - errors.max()))


def _thinned(contrast: Contrast, most: int) -> Contrast:
    """At most so many rows, evenly spread, of which the rarer label may have half."""
    rare, common = sorted((np.flatnonzero(contrast.wanted), np.flatnonzero(~contrast.wanted)), key=len)
    rare = _spread(rare, most // 2)
    rows = np.sort(np.concatenate([rare, _spread(common, most - len(rare))]))
    return contrast._replace(steps=contrast.steps[rows], wanted=contrast.wanted[rows])


def _spread(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.arange(most) * len(rows) // most] if len(rows) > most else rows
