"""The solver, which takes a contrast and returns the registers that separate it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.contrast import Contrast
from watchlearn.induction.registers import climbing
from watchlearn.induction.registers.climbing import LENGTH, climb, pruned, rewritten
from watchlearn.induction.registers.decimals import coarse, rounded
from watchlearn.induction.registers.fitting import Fit, calibrated, fit, softened
from watchlearn.induction.registers.model import EMPTY, Model
from watchlearn.induction.registers.problem import RegisterProblem, WorkCounter
from watchlearn.induction.registers.reading import model_of
from watchlearn.induction.registers.seeds import best_seeds, seed
from watchlearn.induction.registers.terms import Terms
from watchlearn.induction.registers.thresholds import count_errors, length_of
from watchlearn.induction.registers.track import Track
from watchlearn.induction.registers.writing import cues_of
from watchlearn.induction.screening.vocabulary import Vocabulary
from watchlearn.induction.thresholds import best_side
from watchlearn.programs.costs import parts_of
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import FREQUENCY

_LEAST_ROWS = 8  # the fewest rows that each label needs
_SCREENED_ROWS = 800
_CLIMBED_ROWS = 2_000
_KEYS = 3  # how many keys are tried for a register that is kept apart for each value
# Limits on the work of the local search, in the units of `WorkCounter`.
_SEED_WORK = 8e7  # for improving each seed
_CLIMB_WORK = 2.6e8  # for improving the best of those further
_REWRITE_WORK = 2e8
_BUDGET_WORK = 1.3e-3  # the work in a `Budget` for one unit of `WorkCounter`


class RegisterSolver:
    """Finds registers that are made of a vocabulary's cues. It prepares their signals once."""

    def __init__(self, vocabulary: Vocabulary, budget: Budget) -> None:
        self._vocabulary = vocabulary
        self._sample = vocabulary.sample
        self._values = vocabulary.values
        self._budget = budget
        self.counter = WorkCounter()

    def solve(self, contrast: Contrast) -> list[Cue]:
        """A few numeric cues, the best first. One threshold on any of them separates the contrast.

        Each has a shorter description length than `contrast.tested`. A cue that is already in use costs less.
        """
        n_wanted = np.count_nonzero(contrast.wanted)
        if min(n_wanted, len(contrast.steps) - n_wanted) < _LEAST_ROWS or not self._terms.present:
            return []
        found = []
        work = self.counter.work
        # Linearly dependent terms make a fit fail, and then no further register is proposed.
        with np.errstate(all="ignore"), suppress(np.linalg.LinAlgError):
            for forms in filter(None, self._solutions(contrast)):
                found.append(min(forms, key=lambda cue: self._length(cue, contrast)))
        self._budget.spend(_BUDGET_WORK * (self.counter.work - work))
        limit = self._length(contrast.tested, contrast) if contrast.tested else np.inf
        better = {cue: self._length(cue, contrast) for cue in found if cue.remembers}
        return sorted((cue for cue in better if better[cue] < limit), key=better.__getitem__)

    @cached_property
    def _terms(self) -> Terms:
        return Terms(self._vocabulary, self._values, self._vocabulary.salient)

    @cached_property
    def _tracks(self) -> list[Track]:
        return [Track(self._terms, key) for key in (None, *self._terms.partition_keys[:_KEYS])]

    def _length(self, cue: Cue, contrast: Contrast) -> float:
        return length_of(self._sample, cue, contrast, self._terms.known)

    def _solutions(self, contrast: Contrast) -> Iterator[list[Cue]]:
        """Each solution as a list of its written forms. The solutions that are quick to find come first."""
        parts = [part for cue in (contrast.tested, *self._values) if cue for part in cue.parts()]
        in_use = list(dict.fromkeys(parts))
        registers = [cue for cue in in_use if cue.operator.memory == FREQUENCY and not cue.is_event]
        yield (cheap := self._against_present(registers, contrast))
        if any(not count_errors(self._sample, cue, contrast) for cue in cheap):
            return
        if found := self._new_register(contrast):
            track, models = found
            yield [cue for each in models for cue in cues_of(track, each)]
            if models[0].is_unbounded and (plainer := coarse(models[0])):
                # An odd factor may only make up for a present term that is missing.
                yield self._against_present(cues_of(track, plainer)[:1], contrast)

    def _against_present(self, registers: list[Cue], contrast: Contrast) -> list[Cue]:
        """The forms of a weighted sum of registers that are already in use and of present values."""
        if not registers:
            return []
        problem = RegisterProblem(self._tracks[0], _thinned(contrast, _CLIMBED_ROWS), self.counter)
        problem.present_terms = [*((cue,) for cue in registers), *problem.present_terms]
        model = seed(problem, EMPTY, has_inputs=False).model
        if not parts_of(cue for term in model.present for cue in term).intersection(registers):
            return []
        fitted = self._first_fit(problem, model)
        if not any(fitted.model.present):
            return []
        return [
            cue for each in self._rounded(problem, fitted, contrast) for cue in cues_of(problem.track, each)
        ]

    def _new_register(self, contrast: Contrast) -> tuple[Track, list[Model]] | None:
        thinned = _thinned(contrast, _CLIMBED_ROWS)
        fits = []
        for track, model in self._starts(contrast):
            problem = RegisterProblem(track, thinned, self.counter)
            fits.append((self._first_fit(problem, model), problem))
            if not fits[-1][0].loss:
                break
        if not fits:
            return None
        best, problem = min(fits, key=lambda each: LENGTH(each[0]))
        best = climb(problem, best, climbing.ALL_MOVES, self.counter.work + _CLIMB_WORK)
        best = rewritten(problem, best, self.counter.work + _REWRITE_WORK)
        if not any(best.model.inputs):
            return None
        models = [
            each
            for each in self._rounded(problem, best, contrast)
            if any(term and own for term, own in each.inputs.items())
        ]
        return (problem.track, models) if models else None

    def _starts(self, contrast: Contrast) -> Iterator[tuple[Track, Model]]:
        """The models to start from: the register that is tested now, if there is one, and then the seeds."""
        if contrast.tested and (model := model_of(contrast.tested, self._vocabulary)):
            yield self._tracks[0], model
            # One of several resets may only take much away, as a sale takes its price from a credit.
            for reset in model.resets if len(model.resets) > 1 else ():
                others = tuple(each for each in model.resets if each is not reset)
                taken = -np.mean(self._sample.signals[contrast.tested][contrast.steps])
                yield self._tracks[0], model._replace(resets=others, inputs=model.inputs | {(reset,): taken})
        thinned = _thinned(contrast, _SCREENED_ROWS)
        problems = [RegisterProblem(track, thinned, self.counter) for track in self._tracks]
        answers = None
        if contrast.tested:
            answers = np.zeros(len(self._sample))
            answers[contrast.steps] = best_side(
                self._sample.signals[contrast.tested][contrast.steps], contrast.wanted
            )
        yield from ((each.track, each.model) for each in best_seeds(problems, answers))

    def _first_fit(self, problem: RegisterProblem, model: Model) -> Fit:
        fitted = pruned(problem, fit(problem, calibrated(problem, model)))
        moves = climbing.FIRST_MOVES if model.inputs else climbing.PRESENT_MOVES
        return climb(problem, fitted, moves, self.counter.work + _SEED_WORK, 2)

    def _rounded(self, problem: RegisterProblem, fitted: Fit, contrast: Contrast) -> list[Model]:
        whole = RegisterProblem(problem.track, contrast, self.counter)
        fitted = fit(whole, softened(fitted), fitted.rates, is_thorough=True)
        return rounded(whole, fitted)


def _thinned(contrast: Contrast, most: int) -> Contrast:
    """A contrast with at most `most` rows, evenly spread. The rarer label keeps up to half of them."""
    rare, common = sorted((np.flatnonzero(contrast.wanted), np.flatnonzero(~contrast.wanted)), key=len)
    rare = _spread(rare, most // 2)
    rows = np.sort(np.concatenate([rare, _spread(common, most - len(rare))]))
    return contrast._replace(steps=contrast.steps[rows], wanted=contrast.wanted[rows])


def _spread(rows: np.ndarray, most: int) -> np.ndarray:
    return rows[np.arange(most) * len(rows) // most] if len(rows) > most else rows
