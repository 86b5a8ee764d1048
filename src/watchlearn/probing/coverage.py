"""What runs show of a program: the rules that apply, the sides of its bounds, and where its rivals differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from watchlearn.clone.clone import Clone, fitted_of
from watchlearn.induction.audit.replay import Replay, replays
from watchlearn.probing.oracle import beginning_of
from watchlearn.probing.rivals import rivals_of
from watchlearn.programs.constants import alternatives
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic, machines
from watchlearn.programs.printer import text_of, written_parts
from watchlearn.programs.program import RuleList
from watchlearn.programs.signals import Signals
from watchlearn.runs.archive import Archive
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.run import Run

Goal = str | RuleList  # a part of the program in words, or a rival that is to be told from it

_OFTEN = 3  # runs that must reach a goal, for it to be rare no longer


class Coverage:
    """Counts the runs that reach each goal.

    Each rule is to apply, each bound to hold and to fail, and each transition of a machine to be taken. Each
    rival is to differ from the program, but it may be equivalent, so that goal does not count as missed.

    Args:
        earlier: the rules that earlier searches found.

    Attributes:
        bounds: the program's comparisons with a number.
        targets: the transitions of its machines, times their states.
    """

    def __init__(self, clone: Clone, earlier: Sequence[RuleList] = ()) -> None:
        self.clone = clone
        self._fitted = fitted_of(clone)
        self._program = self._fitted.model.program()
        outputs = self._program.outputs if self._program else ()
        parts = list(written_parts([cue for each in outputs for rule in each.rules for cue in rule.cues]))
        self.bounds = [part for part in parts if part.operator in logic.OPPOSITES]
        tables = {part: part.constants[0] for part in parts if part.operator is machines.machine}
        self.targets = sum(len(each) ** 2 * len(each.symbols) for each in tables.values())
        self._machines = [
            machines.machine(cue.inputs[0], each.telling_edges(_edge_text)) for cue, each in tables.items()
        ]
        self._earlier = earlier
        self._rivals: dict[str, list[RuleList]] = {}  # by the output's title
        self._counts: Counter[Goal] = Counter()  # it holds every goal that is known, even at 0

    @property
    def missed(self) -> list[str]:
        return sorted(goal for goal, count in self._counts.items() if isinstance(goal, str) and not count)

    @property
    def rare(self) -> list[Goal]:
        """The goals that few runs have reached, the rarest first."""
        return sorted(
            (goal for goal, count in self._counts.items() if count < _OFTEN), key=self._counts.__getitem__
        )

    def add(self, runs: Sequence[Run]) -> None:
        self._counts.update({goal: len(steps) for goal, steps in self.reached(runs).items()})

    def reached(self, runs: Sequence[Run]) -> dict[Goal, dict[int, int]]:
        """For each goal, the places of the runs that reach it, each with the first step that does."""
        if not (self._program and runs):
            return {}
        cases = self.cases_of(runs)
        found = {}
        for goal, rows in self._rows(cases):
            places, firsts = np.unique(cases.starts.searchsorted(rows, side="right") - 1, return_index=True)
            steps = rows[firsts] - cases.starts[places]
            found[goal] = dict(zip(places.tolist(), steps.tolist(), strict=True))
        return found

    def covering(self, runs: Sequence[Run]) -> list[Run]:
        """The shortest beginnings of some runs that reach every part of the program which any does."""
        shortest = [
            min((step, place) for place, step in steps.items())
            for goal, steps in self.reached(runs).items()
            if steps and isinstance(goal, str)
        ]
        lengths = {place: step + 1 for step, place in sorted(shortest)}
        return [beginning_of(runs[place], length) for place, length in sorted(lengths.items())]

    def readings(self, cue: Cue) -> np.ndarray:
        """The known values of a cue in the runs that the clone was fitted on."""
        values = Signals.of(self._fitted.cases)[cue]
        return values[np.isfinite(values)]

    def cases_of(self, runs: Sequence[Run]) -> Arrays:
        """Some runs in the form that the clone takes."""
        archive = Archive.of(runs)
        return replace(
            Arrays.of_query(archive.steps, self._fitted.schema, "A drawn run"), starts=archive.starts
        )

    def _rows(self, cases: Arrays) -> Iterator[tuple[Goal, np.ndarray]]:
        """Each goal, and the cases that reach it."""
        assert self._program
        names = self._program.names
        for replay in replays(self._program.outputs, cases, tries_own_past=False):
            rules = replay.rules.rules
            # A value for a missing input cannot apply where none is missing.
            for place, rule in enumerate(rules):
                if not (place and rules[place - 1].condition is logic.ALWAYS):
                    yield f"the rule `{rule.text(names)}`", replay.rows[replay.places == place]
            yield from self._differences(replay)
        signals = Signals.of(cases)
        for bound in self.bounds:
            with suppress(NotImplementedError):  # it lies within a loop
                holds = signals[bound] > 0
                yield f"`{text_of(bound, names)}` true", np.flatnonzero(holds)
                yield f"`{text_of(bound, names)}` false", np.flatnonzero(~holds)
        for machine in self._machines:
            with suppress(NotImplementedError):
                taken = signals[machine]
                for code, words in enumerate(machine.constants[0].outputs):
                    yield words, np.flatnonzero(taken == code)

    def _differences(self, replay: Replay) -> Iterator[tuple[Goal, np.ndarray]]:
        """The rivals that have seldom been told from some rules, and the cases at which they differ."""
        title = replay.rules.title
        if title not in self._rivals:
            self._rivals[title] = rivals_of(replay, self._earlier)
        for rival in self._rivals[title]:
            if self._counts[rival] < _OFTEN:
                yield rival, replay.rows[replay.is_wrong(replay.answers(rival)) & ~replay.wrong]


def _edge_text(state: int, symbols: list[object]) -> str:
    return f"the transition from state {state} on {alternatives(symbols)}"
