"""The rows that registers are fitted on, and a model's scores and derivatives at those rows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from watchlearn.induction.contrast import Contrast
from watchlearn.induction.registers.model import CONSTANT, Model, Term, is_solved
from watchlearn.induction.registers.recursion import N_LIMITS, run_register
from watchlearn.induction.registers.track import Track
from watchlearn.programs.kinds import LONG_AGO, MICROSECONDS

CONSTANT_COST = 4.0  # nats for a constant that is not rounded yet
_LIMIT_COST = 1.5  # nats for having a bound, a decay or a gate; a window costs three times as much
_KEY_COST = 4.0
_PASS_WORK = 100_000  # the fixed work of one pass over the steps
_STEP_WORK = 40  # the work of a pass at each step, to which each term adds 1


class WorkCounter:
    """Counts work in place of time, so that results are repeatable. The unit is one term at one step."""

    def __init__(self) -> None:
        self.work = 0.0


class RegisterProblem:
    """Some rows of a contrast, in the order of a track.

    Attributes:
        rows: the rows' places on the track.
        wanted: whether the test ought to hold at each row.
        present_terms: the terms that a register may be compared with.
    """

    def __init__(self, track: Track, contrast: Contrast, counter: WorkCounter) -> None:
        self.track = track
        self.terms = track.terms
        self.counter = counter
        labels = np.full(len(track), -1)
        labels[contrast.steps] = contrast.wanted
        self.rows = np.flatnonzero(labels[track.order] >= 0)
        self.steps = track.order[self.rows]
        self.wanted = labels[self.steps] > 0
        self.present_terms = self.terms.present
        self._places = np.full(len(track), -1, np.int32)
        self._places[self.rows] = np.arange(len(self.rows))
        self._present: dict[Term, np.ndarray] = {CONSTANT: np.ones(len(self.rows))}

    def __len__(self) -> int:
        return len(self.rows)

    def present(self, terms: Sequence[Term]) -> np.ndarray:
        """The values of present terms, as (rows, terms). A timer that never began gets its longest time."""
        for term in terms:
            if term not in self._present:
                signal = np.prod([self.terms.sample.signals[cue][self.steps] for cue in term], axis=0)
                usual = (
                    signal[np.abs(signal) < LONG_AGO] if term[0].remembers else signal[np.isfinite(signal)]
                )
                self._present[term] = np.nan_to_num(signal).clip(usual.min(initial=0), usual.max(initial=0))
        return np.array([self._present[term] for term in terms]).T

    def cost(self, model: Model) -> float:
        """A model's description length, before its constants are rounded."""
        events = [(event,) for event in (*model.resets, *model.gates)]
        named = sum(map(self.terms.cost, (*model.inputs, *model.present, *events, model.pace)))
        limits = (
            np.isfinite([model.low, model.high]).sum()
            + is_solved(model.rate)
            + 3 * (model.window > 0)
            + len(model.gates)
        )
        return (
            named + _LIMIT_COST * limits + CONSTANT_COST * len(model.free) + _KEY_COST * bool(self.track.key)
        )


class Recursion:
    """Computes the scores of one model, for any values of its constants."""

    def __init__(self, problem: RegisterProblem, model: Model) -> None:
        self._problem = problem
        self._model = model
        track = problem.track
        self._gate = track.signal(model.gates) if model.gates else None
        self._inputs = self.gated(track.stacked(list(model.inputs)))
        self._present = problem.present(list(model.present))
        self._paces = track.signal(model.pace)
        is_reset = track.is_first
        for event in model.resets:
            is_reset = is_reset | (track.signal((event,)) > 0)
        self._kept = (~is_reset).astype(np.float32)

    def gated(self, signals: np.ndarray) -> np.ndarray:
        return signals if self._gate is None else signals * self._gate[:, None]

    def added(self, constants: np.ndarray) -> np.ndarray:
        """What the register adds at each step."""
        return self._inputs @ constants[N_LIMITS : N_LIMITS + len(self._model.inputs)].astype(np.float32)

    def scores(self, constants: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The score of each row, and its derivative by each constant."""
        values, slopes = self.run(constants, self._inputs, list(self._model.inputs))
        scores = values + self._present @ constants[slopes.shape[1] :]
        return scores, np.concatenate([slopes, self._present], axis=1)

    def run(
        self, constants: np.ndarray, signals: np.ndarray, terms: Sequence[Term]
    ) -> tuple[np.ndarray, np.ndarray]:
        """The register at each row, and its derivatives by its limits and by the factors of any terms."""
        problem = self._problem
        problem.counter.work += _PASS_WORK + len(signals) * (_STEP_WORK + len(terms))
        if self._model.window:
            own = self._windowed(self._inputs, list(self._model.inputs))
            totals = own if signals is self._inputs else self._windowed(signals, terms)
            values = own @ constants[N_LIMITS : N_LIMITS + own.shape[1]]
            return values, np.concatenate([np.zeros((len(problem), N_LIMITS)), totals], axis=1)
        low, high, rate = constants[:N_LIMITS].tolist()
        kept = self._kept * np.exp(-max(rate, 0) * self._paces) if rate else self._kept
        values = np.empty(len(problem))
        slopes = np.empty((len(problem) + 1, N_LIMITS + len(terms)), np.float32)
        added = self.added(constants)
        run_register(added, kept, self._paces, low, high, signals, problem._places, values, slopes)
        return values, slopes[:-1]

    def _windowed(self, signals: np.ndarray, terms: Sequence[Term]) -> np.ndarray:
        """Each term's total over the window. A term that reads an action is timed from the step before."""
        track = self._problem.track
        rows = self._problem.rows
        firsts = np.flatnonzero(track.is_first)
        run_firsts = firsts[np.searchsorted(firsts, rows, side="right") - 1]
        oldest = np.searchsorted(track.clock, track.clock[rows] - self._model.window * MICROSECONDS, "right")
        oldest = np.maximum(oldest, run_firsts)
        is_late = np.array([any(cue.uses_actions for cue in term) for term in terms], bool)
        totals = np.cumsum(signals, axis=0, dtype=np.float64)
        return totals[rows] - totals[oldest] + signals[oldest] * ~is_late
