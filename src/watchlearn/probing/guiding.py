"""The runs that test a program hardest: those that reach its rare goals, or that tell it from a rival."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from watchlearn.clone.clone import Clone
from watchlearn.probing.coverage import Coverage
from watchlearn.probing.inputs import Inputs
from watchlearn.probing.oracle import Stimulus
from watchlearn.programs.operators import log
from watchlearn.programs.signals import Signals
from watchlearn.runs.run import Run

_BATCH_STEPS = 1_500  # of the runs that are asked about as they were drawn, between two choices
_CANDIDATE_STEPS = 2_500  # of the runs that are drawn for each choice
_CHOSEN = 4  # runs, at most
_BESIDE = (-3, -1, 0, 0, 1, 3)  # units from a bound
_GAP_VALUES = 64
_ROWS = 4_000  # that are drawn, to keep those nearest to the bounds
_NEAR_ROWS = 120


def acted(clone: Clone, stimulus: Stimulus) -> Run:
    """The run of a clone that acts alone."""
    player = clone.player()
    times: Sequence[float | None] = stimulus.times or [None] * len(stimulus)
    return stimulus.run([player.act(*each) for each in zip(stimulus.observations, times, strict=True)])


class Guide:
    """Chooses inputs by running a clone on them, which costs none of the expert's steps."""

    def __init__(self, coverage: Coverage, inputs: Inputs, random: np.random.Generator) -> None:
        self._coverage = coverage
        self._inputs = inputs
        self._random = random
        self._beginnings: list[Stimulus] = []  # of runs, each up to a step that reached a rare goal
        self._note_bounds()

    def batch(self) -> list[Run]:
        """The clone's runs on new inputs: some that reach rare goals, and some as they were drawn."""
        clone = self._coverage.clone
        near = [acted(clone, each) for each in self._near_bounds()]
        plain = [acted(clone, each) for each in self._drawn(_BATCH_STEPS, 0)]
        return [*near, *self._rarest(), *plain]

    def _drawn(self, steps: int, extended_share: float) -> Iterator[Stimulus]:
        while steps > 0:
            beginning = None
            if self._beginnings and self._random.random() < extended_share:
                beginning = self._beginnings[self._random.integers(len(self._beginnings))]
            stimulus = self._inputs.drawn(beginning)
            steps -= len(stimulus)
            yield stimulus

    def _rarest(self) -> list[Run]:
        """A few of many drawn runs, each for a goal that has seldom been reached."""
        coverage = self._coverage
        if not coverage.rare:
            return []
        runs = [acted(coverage.clone, each) for each in self._drawn(_CANDIDATE_STEPS, 0.5)]
        reached = coverage.reached(runs)
        chosen: dict[int, int] = {}
        for goal in coverage.rare:
            if len(chosen) < _CHOSEN and (steps := reached.get(goal)) and chosen.keys().isdisjoint(steps):
                place = min(steps, key=steps.__getitem__)
                chosen[place] = steps[place]
        for place, step in chosen.items():
            if step < 2 * self._inputs.usual_length:
                self._beginnings.append(Stimulus.of(runs[place]).at(range(step + 1)))
        return [runs[place] for place in chosen]

    def _note_bounds(self) -> None:
        """Have each bound on a feature drawn often, with the values beside it.

        So are values throughout the gap that the answers leave around it, which narrows that gap.
        """
        for name, column in self._inputs.columns.items():
            feature = log.feature(name)
            bounds = [each.constants[0] for each in self._coverage.bounds if each.inputs[0] is feature]
            if column.labels or not bounds:
                column.notable = []
                continue
            unit = 1e-4 * (column.high - column.low) if column.decimals is None else 10.0**-column.decimals
            column.notable = [each + steps * unit for each in bounds for steps in _BESIDE]
            asked = np.unique([column.low, column.high, *self._coverage.readings(feature)])
            for place in asked.searchsorted(bounds).tolist():
                low, high = asked[max(place - 1, 0)], asked[min(place + 1, len(asked) - 1)]
                column.notable += np.linspace(low, high, _GAP_VALUES).tolist() * bool(high - low > 3 * unit)

    def _near_bounds(self) -> list[Stimulus]:
        """A run of those among many drawn rows that lie nearest to the bounds on the present observation."""
        inputs, clone = self._inputs, self._coverage.clone
        bounds = [each for each in self._coverage.bounds if not each.remembers]
        if not bounds:
            return []
        many = inputs.of_columns(
            {name: each.independent(_ROWS, self._random) for name, each in inputs.columns.items()}
        )
        if not many:
            return []
        signals = Signals.of(self._coverage.cases_of([many.run([clone.runs[0].actions[0]] * len(many))]))
        count = -(-_NEAR_ROWS // len(bounds))
        places: list[int] = []
        for bound in bounds:
            with suppress(NotImplementedError):  # it lies within a loop
                places += np.argsort(np.abs(signals[bound.inputs[0]] - bound.constants[0]))[:count].tolist()
        rows = [many.observations[each] for each in self._random.permutation(places)]
        return [inputs.of_rows(rows)] if rows else []
