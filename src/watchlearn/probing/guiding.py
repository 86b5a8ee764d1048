"""What a run shows of a program: the rules that apply, and the sides of the bounds. Rare ones are sought."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from watchlearn.clone.clone import Clone, fitted_of
from watchlearn.induction.audit.replay import replays
from watchlearn.probing.inputs import Inputs
from watchlearn.probing.oracle import Stimulus
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import log, logic
from watchlearn.programs.printer import text_of, written_parts
from watchlearn.programs.signals import Signals
from watchlearn.runs.run import Run

_CANDIDATES = 3  # runs that are drawn for each one that is asked about
_ROWS = 4_000  # that are drawn, to keep those nearest to the bounds
_NEAR_ROWS = 120


def acted(clone: Clone, stimulus: Stimulus) -> Run:
    """The run of a clone that acts alone."""
    player = clone.player()
    times: Sequence[float | None] = stimulus.times or [None] * len(stimulus)
    return stimulus.run([player.act(*each) for each in zip(stimulus.observations, times, strict=True)])


class Coverage:
    """Counts the runs in which each rule of a clone's program applied, and each bound held and failed.

    Attributes:
        counts: by each such goal, in words.
    """

    def __init__(self, clone: Clone) -> None:
        self.clone = clone
        self._fitted = fitted_of(clone)
        self._program = program = self._fitted.model.program()
        cues = [
            cue for each in (program.outputs if program else ()) for rule in each.rules for cue in rule.cues
        ]
        self._bounds = [part for part in written_parts(cues) if part.operator in logic.OPPOSITES]
        self.counts: Counter[str] = Counter()
        self._goals: set[str] = set()

    @property
    def missed(self) -> list[str]:
        return sorted(self._goals - self.counts.keys())

    def reached(self, run: Run) -> dict[str, int]:
        """The goals that a run reaches, each with its first step."""
        if not self._program:
            return {}
        names = self._program.names
        query = self._fitted.query(run)
        goals: dict[str, np.ndarray] = {}
        for replay in replays(self._program.outputs, query, tries_own_past=False):
            rules = replay.rules.rules
            for place, rule in enumerate(rules):
                # A value for a missing input cannot apply where none is missing.
                if not (place and rules[place - 1].condition is logic.ALWAYS):
                    goals[f"the rule `{rule.text(names)}`"] = replay.rows[replay.places == place]
        signals = Signals.of(query)
        for bound in self._bounds:
            with suppress(NotImplementedError):  # it lies within a loop
                holds = signals[bound] > 0
                goals[f"`{text_of(bound, names)}` true"] = np.flatnonzero(holds)
                goals[f"`{text_of(bound, names)}` false"] = np.flatnonzero(~holds)
        self._goals |= goals.keys()
        return {goal: int(steps[0]) for goal, steps in goals.items() if len(steps)}

    def add(self, run: Run) -> None:
        self.counts.update(self.reached(run).keys())

    def next_run(self, inputs: Inputs, random: np.random.Generator) -> Run:
        """The clone's run on new inputs: near its bounds, or the one of a few with the rarest goals."""
        of_the_present = [each for each in self._bounds if not each.remembers]
        if of_the_present and random.random() < 0.15 and (near := self._near(of_the_present, inputs, random)):
            return acted(self.clone, near)
        runs = [
            acted(self.clone, inputs.drawn())
            for _ in range(_CANDIDATES if self._program and random.random() < 0.4 else 1)
        ]
        return (
            max(runs, key=lambda run: sum(1 / (1 + self.counts[goal]) ** 2 for goal in self.reached(run)))
            if runs[1:]
            else runs[0]
        )

    def note_bounds(self, inputs: Inputs) -> None:
        """Have each bound on a feature drawn often, with the values beside it."""
        for name, column in inputs.columns.items():
            bounds = [each.constants[0] for each in self._bounds if each.inputs[0] is log.feature(name)]
            unit = (
                10.0**-column.decimals if column.decimals is not None else 1e-4 * (column.high - column.low)
            )
            column.notable = [each + steps * unit for each in bounds for steps in (-3, -1, 0, 0, 1, 3)]

    def _near(self, bounds: Sequence[Cue], inputs: Inputs, random: np.random.Generator) -> Stimulus | None:
        many = inputs.of_columns(
            {name: each.independent(_ROWS, random) for name, each in inputs.columns.items()}
        )
        if not many:
            return None
        signals = Signals.of(self._fitted.query(many.run([self.clone.runs[0].actions[0]] * len(many))))
        count = -(-_NEAR_ROWS // len(bounds))
        apart = []
        for bound in bounds:
            with suppress(NotImplementedError):
                apart.append(np.argsort(np.abs(signals[bound.inputs[0]] - bound.constants[0]))[:count])
        rows = [
            many.observations[each] for each in random.permutation(np.concatenate([[], *apart]).astype(int))
        ]
        return inputs.of_columns({name: [each[name] for each in rows] for name in inputs.columns})


def covering(coverage: Coverage, runs: Sequence[Run]) -> list[Run]:
    """The shortest beginnings of some runs that reach every goal which any does."""
    shortest: dict[str, tuple[int, int]] = {}
    for place, run in enumerate(runs):
        for goal, step in coverage.reached(run).items():
            shortest[goal] = min(shortest.get(goal, (step, place)), (step, place))
    lengths = {place: step + 1 for step, place in sorted(shortest.values())}
    return [
        Stimulus.of(runs[place]).at(range(n)).run(runs[place].actions[:n])
        for place, n in sorted(lengths.items())
    ]
