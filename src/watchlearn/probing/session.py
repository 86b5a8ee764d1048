"""One call of `probe`: the expert's answers so far, and the test of one program or second expert."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from itertools import count, islice
from time import monotonic
from typing import Any

import numpy as np

from watchlearn._base.progress import track
from watchlearn.clone.clone import Clone
from watchlearn.probing.comparing import Comparison
from watchlearn.probing.coverage import Coverage
from watchlearn.probing.evidence import Evidence
from watchlearn.probing.guiding import Guide, acted
from watchlearn.probing.inputs import Inputs
from watchlearn.probing.oracle import Oracle, Stimulus, beginning_of
from watchlearn.probing.result import Counterexample, Probed
from watchlearn.probing.shrinking import shrunk
from watchlearn.programs.program import RuleList
from watchlearn.runs.run import Run

_FIRST_SHARE = 0.08  # of the steps, for the logged inputs and again for the first drawn ones
_FIRST_STEPS = 6_000  # at most
_COLUMN_STEPS = 1_200  # that tell whether the expert reads one input
_SHRINKING_SHARE = 0.06
_SHRINKING_STEPS = 20_000  # at most
_FAILURES = 8  # runs with a disagreement, that are gathered before the program is mended
_PATIENCE = 4_000  # further steps that are asked in search of those
_AFTER_ERROR = 60  # steps of a failure that are kept
_EXAMPLES = 3


class Session:
    """Asks an expert within the limits, and compares its answers with another's.

    Attributes:
        failures: some runs in which the other errs.
        ignored: the inputs that have never changed an answer.
    """

    def __init__(
        self, oracle: Oracle, inputs: Inputs, random: np.random.Generator, steps: int, seconds: float
    ) -> None:
        self.oracle = oracle
        self.inputs = inputs
        self.evidence = Evidence()
        self.failures: list[Run] = []
        self.ignored: list[str] = []
        self._random = random
        self._steps = steps
        self._end = monotonic() + seconds
        self._comparison = Comparison()
        self._other: Clone | Oracle | None = None
        self._coverage: Coverage | None = None

    @property
    def steps_left(self) -> int:
        """Those that may still be asked, beside the ones that are kept for shrinking."""
        return round(self._steps * (1 - _SHRINKING_SHARE)) - self.oracle.steps

    @property
    def read(self) -> list[str]:
        """The inputs that the expert may read."""
        return [name for name in self.inputs.columns if name not in self.ignored]

    @property
    def is_over(self) -> bool:
        return self.steps_left <= 0 or monotonic() > self._end

    def first_runs(self, logs: Sequence[Run], with_drawn: bool) -> tuple[list[Run], list[Run]]:
        """The answers to the logged inputs, and to some drawn ones. One run is asked twice."""
        share = round(min(_FIRST_SHARE * self._steps, _FIRST_STEPS))
        of_logs: list[Run] = []
        end = self.oracle.steps + share
        for stimulus in map(Stimulus.of, logs):
            steps = (step for step, each in enumerate(stimulus.observations) if self.inputs.covers(each))
            if not self.is_over and (kept := list(islice(steps, max(end - self.oracle.steps, 0)))):
                of_logs.append(self._ask(stimulus.at(kept)))
        drawn: list[Run] = []
        end = self.oracle.steps + share * with_drawn
        while (self.oracle.steps < end and not self.is_over) or not (of_logs or drawn):
            drawn.append(self._ask(self.inputs.drawn()))
        self.confirm((of_logs or drawn)[0])
        return of_logs, drawn

    def confirm(self, run: Run) -> None:
        """Refuse an expert that answers a run otherwise when it is asked again."""
        if length := min(len(run), self._steps // 10, max(self.steps_left, 0)):
            self.oracle.confirm(run, length)

    def find_ignored(self, runs: Sequence[Run]) -> None:
        """Change each input in turn in some runs, and note those that change no answer."""
        names = list(self.inputs.columns)
        ignored = self._unread(names, runs) if names[1:] else []
        self.ignored = ignored if len(ignored) < len(names) else []

    def doubt_ignored(self, runs: Sequence[Run]) -> None:
        """Change all the ignored inputs at once in some runs. If an answer changes, try each again."""
        if self.ignored and self._reads(self.ignored, runs):
            self.ignored = self._unread(self.ignored, runs)

    def use(self, other: Clone | Oracle, known: Iterable[Run], earlier: Sequence[RuleList] = ()) -> None:
        """Take another to compare the expert with, and find its failures among some runs.

        Args:
            earlier: rules from which it is worth telling the other apart.
        """
        coverage = Coverage(other, earlier) if isinstance(other, Clone) else None
        failing = (run for run in known if self._first_difference(run, other) is not None)
        failures = list(islice(failing, _FAILURES))
        self._other, self._coverage, self.failures = other, coverage, failures
        self.evidence.restart(coverage.targets if coverage else 0)

    def credit(self, runs: Iterable[Run]) -> None:
        """Count some fresh runs, in which the other agrees, as evidence."""
        runs = list(runs)
        for run in runs:
            self.evidence.add(run)
        if self._coverage:
            self._coverage.add(runs)

    def test(self) -> None:
        """Ask about fresh inputs, until enough have agreed or a few have not."""
        coverage = self._coverage
        guide = Guide(coverage, self.inputs, self._random) if coverage else None
        last_step = self.oracle.steps + _PATIENCE if self.failures else math.inf

        def goes_on() -> bool:
            return not self.is_over and len(self.failures) < _FAILURES and self.oracle.steps <= last_step

        for _ in track(count(), "Probing"):
            if not goes_on() or (self.evidence.is_enough and not (coverage and coverage.missed)):
                return
            agreeing = []
            for own in guide.batch() if guide else [None]:
                run = self._ask(Stimulus.of(own) if own else self.inputs.drawn())
                if self._comparison.first_difference(run, own or self._of_other(run)) is None:
                    agreeing.append(run)
                else:
                    last_step = min(last_step, self.oracle.steps + _PATIENCE)
                    self.failures.append(run)
                    self.evidence.refute()
                if not goes_on():
                    break
            if not self.failures:
                self.credit(agreeing)

    def shortened(self, failure: Run) -> Run:
        """A run up to a little after the other's first error. A search then has room for more such runs."""
        length = min((self._first_difference(failure) or 0) + _AFTER_ERROR, len(failure))
        return failure if length == len(failure) else beginning_of(failure, length)

    def result(self, stop: str | None) -> Probed:
        """What was found, with the shortest failures shrunk."""
        failures = sorted(self.failures, key=lambda run: self._first_difference(run) or 0)[:_EXAMPLES]
        left = 0 if stop == "interrupted" else min(max(self._steps - self.oracle.steps, 0), _SHRINKING_STEPS)
        examples = [self._counterexample(run, left // len(failures)) for run in failures]
        coverage, evidence = self._coverage, self.evidence
        missed = coverage.missed if coverage and not failures else []
        is_equivalent = bool(self._other) and not (failures or missed) and evidence.steps >= evidence.least
        limit = "time" if monotonic() > self._end else "steps"
        return Probed(
            self._other if isinstance(self._other, Clone) else None,
            self.oracle.runs,
            sorted({str(each): each for each in examples}.values(), key=lambda each: len(each.observations)),
            is_equivalent,
            self.oracle.steps,
            evidence.steps,
            evidence.least,
            self.inputs.ranges,
            self.ignored,
            missed,
            coverage.covering(evidence.runs or self.oracle.runs) if coverage else [],
            stop or ("equivalent" if is_equivalent else limit),
        )

    def _ask(self, stimulus: Stimulus) -> Run:
        """The expert's run, cut short where the steps run out."""
        run = self.oracle.ask(stimulus.at(range(max(min(len(stimulus), self.steps_left), 1))))
        self._comparison.note(run)
        return run

    def _unread(self, names: Sequence[str], runs: Sequence[Run]) -> list[str]:
        return [name for name in names if not self._reads([name], runs)]

    def _reads(self, names: Sequence[str], runs: Sequence[Run]) -> bool:
        """Whether other values of some inputs change an answer. Without steps to ask, they may."""
        end = self.oracle.steps + min(_COLUMN_STEPS, self._steps / 10 / len(self.inputs.columns))
        for run in runs:
            if self.is_over or self.oracle.steps >= end:
                break
            other = self._ask(self.inputs.with_other(Stimulus.of(run), names))
            if self._comparison.first_difference(run, other) is not None:
                return True
        return self.is_over

    def _of_other(self, run: Run, other: Clone | Oracle | None = None) -> Run:
        """The other's answers to the inputs of a run."""
        other = other or self._other
        assert other
        return acted(other, Stimulus.of(run)) if isinstance(other, Clone) else other.ask(Stimulus.of(run))

    def _first_difference(self, run: Run, other: Clone | Oracle | None = None) -> int | None:
        return self._comparison.first_difference(run, self._of_other(run, other))

    def _counterexample(self, run: Run, most_steps: int) -> Counterexample:
        step = self._first_difference(run) or 0
        stimulus = Stimulus.of(run).at(range(step + 1))
        answer: Any = run.actions[step]

        def differs(shorter: Stimulus) -> int | None:
            nonlocal answer
            asked = self.oracle.ask(shorter)
            if (found := self._first_difference(asked)) is not None:
                answer = asked.actions[found]
            return found

        stimulus = shrunk(stimulus, differs, most_steps)
        other = self._of_other(stimulus.run([answer] * len(stimulus))).actions[-1]
        return Counterexample(stimulus.observations, stimulus.times, answer, other)
