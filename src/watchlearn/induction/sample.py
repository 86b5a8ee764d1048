"""The part of the runs that a search works on, and each cue's values there."""

from __future__ import annotations

from copy import copy

import numpy as np

from watchlearn.induction.settings import Settings
from watchlearn.induction.target import Target
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import State
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.columns import offsets_of
from watchlearn.validation.copies import find_copies
from watchlearn.validation.sampling import sample_stretches
from watchlearn.validation.splits import step_folds


class Sample:
    """Whole runs, or stretches from everywhere in long ones, laid end to end.

    At a counted step, every cue has the value that it has in the whole run.

    Attributes:
        cases: all the cases, of which `steps` are in the sample.
        starts: where each stretch begins among the sample's steps, and where the last ends.
        is_resumed: whether each stretch begins in mid-run.
        labels, folds: each step's label and fold. Copies of a run share a fold.
        done: the labels that cues read as past actions. `with_past` makes a sample with other ones.
        counted: whether each step is scored. The others are only the past of later ones.
        signals: each cue's value at each step, as `signals[cue]`.
        levels: the distinct values of the signals that `Conditions` has looked at.
    """

    def __init__(
        self, cases: Arrays, target: Target, settings: Settings, random: np.random.Generator
    ) -> None:
        self.cases = cases
        self.target = target
        self.settings = settings
        self.meanings = Meanings(cases.schema)
        copies = find_copies(cases)
        counted = _counted_steps(cases, copies.is_original, target.labels, settings, random)
        firsts, stops = _stretches(cases.starts, counted, settings)
        self.steps = np.concatenate([np.arange(*each) for each in zip(firsts, stops, strict=True)])
        self.starts = offsets_of(stops - firsts)
        self.is_resumed = ~np.isin(firsts, cases.starts)
        self.labels = target.labels[self.steps]
        self.done = self.labels
        self.counted = counted[self.steps]
        self.folds = step_folds(cases.starts, counted, copies, settings.folds)[self.steps]
        self.signals = self._logged = Signals(self.meanings, self.starts, self._given)
        self.levels: dict[Cue, np.ndarray] = {}
        self._whole_runs = _WholeRuns(cases, self.steps, self.meanings) if self.is_resumed.any() else None

    def __len__(self) -> int:
        return len(self.steps)

    @property
    def stretches(self) -> np.ndarray:
        """Each step's stretch."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def as_cases(self) -> Arrays:
        """Its stretches as runs, in which only the counted steps have weight."""
        cases = self.cases.part(self.steps, self.starts)
        return cases.with_weights(cases.weights * self.counted)

    def with_past(self, done: np.ndarray) -> Sample:
        """The same sample, in which cues read `done` as the past actions, in place of the logged ones."""
        other = copy(self)
        other.done = done
        other.levels = {}
        other.signals = Signals(self.meanings, self.starts, other._given)
        return other

    def _given(self, cue: Cue) -> np.ndarray | None:
        """A cue's signal if it comes from the log or the whole runs. None lets `Signals` compute it."""
        if self.signals is not self._logged and not cue.uses_actions:
            return self._logged[cue]
        if cue is self.target.previous and self.done is not self.labels:
            signal = self.meanings.source(cue).column(self.cases)[self.steps]
            changed = np.setdiff1d(np.flatnonzero(self.done != self.labels) + 1, self.starts)
            signal[changed] = self.done[changed - 1]
            return signal
        if cue.operator.source:
            return self.meanings.source(cue).column(self.cases)[self.steps]
        if (
            self._whole_runs
            and cue.operator.state is not State.NONE
            and cue.reach > self.settings.warm_up_steps
        ):
            return self._whole_runs.signal(cue)
        return None


class _WholeRuns:
    """Signals at some steps, computed from the start of their runs."""

    def __init__(self, cases: Arrays, steps: np.ndarray, meanings: Meanings) -> None:
        runs = np.searchsorted(cases.starts, steps, side="right") - 1
        is_last = np.diff(runs, append=-1) != 0
        firsts = cases.starts[runs[is_last]]
        stops = steps[is_last] + 1
        needed = np.concatenate([np.arange(*each) for each in zip(firsts, stops, strict=True)])

        def from_the_log(cue: Cue) -> np.ndarray | None:
            return meanings.source(cue).column(cases)[needed] if cue.operator.source else None

        self._places = np.searchsorted(needed, steps)
        self._signals = Signals(meanings, offsets_of(stops - firsts), from_the_log)

    def signal(self, cue: Cue) -> np.ndarray:
        return self._signals[cue][self._places]


def _counted_steps(
    cases: Arrays,
    is_original: np.ndarray,
    labels: np.ndarray,
    settings: Settings,
    random: np.random.Generator,
) -> np.ndarray:
    """Whether each case is scored. A step that is logged twice is no more evidence than one."""
    has_weight = cases.weights > 0
    eligible = has_weight & is_original
    if not eligible.any():
        eligible = has_weight
    most = settings.sample_steps
    counted = np.zeros(len(cases), bool)
    counted[sample_stretches(cases.starts, eligible, most, settings.stretch_steps, random, labels)] = True
    return counted


def _stretches(starts: np.ndarray, counted: np.ndarray, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """The starts and stops of the ranges that hold the counted steps and a warm-up before each."""
    steps = np.flatnonzero(counted)
    run_firsts = starts[np.searchsorted(starts, steps, side="right") - 1]
    firsts = np.maximum(steps - settings.warm_up_steps, run_firsts)
    is_apart = (firsts[1:] > steps[:-1]) | (run_firsts[1:] != run_firsts[:-1])
    return firsts[np.append(True, is_apart)], steps[np.append(is_apart, True)] + 1
