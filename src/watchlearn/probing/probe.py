"""`probe`: test a program against the expert, and mend it at each disagreement."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import chain, count, zip_longest
from time import monotonic
from typing import Any

import numpy as np

from watchlearn._base.options import check_number, check_whole
from watchlearn._base.progress import track
from watchlearn.clone.clone import Clone
from watchlearn.clone.learner import learner
from watchlearn.probing import learning
from watchlearn.probing.guiding import Coverage, acted, covering
from watchlearn.probing.inputs import Description, Inputs
from watchlearn.probing.oracle import Observation, Oracle, Stimulus
from watchlearn.probing.result import Counterexample, Probed
from watchlearn.probing.shrinking import shrunk
from watchlearn.programs.naming import named
from watchlearn.runs.action import Action
from watchlearn.runs.run import Run, as_runs

_MOST_STEPS = 10**6
_ENOUGH = 30_000  # fresh steps without a disagreement, at which probing ends
_LEAST = 5_000  # the same, for the two to be called equivalent when the steps run out
_FIRST_SHARE = 0.08  # of the steps, for the logged inputs and again for the first drawn ones
_FIRST_STEPS = 4_000  # at most
_COLUMN_STEPS = 1_200  # that tell whether the expert reads one input
_SHRINKING_SHARE = 0.06
_FAILURES = 6  # runs with a disagreement, that are gathered before the program is mended
_PATIENCE = 4_000  # further steps that are asked in search of those
_MOST_SEARCHES = 5
_EXAMPLES = 3
_TEST_RUNS = 300  # from which the regression test is taken
_TOLERANCE = 0.001  # of a number's range


def probe(
    expert: Any,
    runs: Run | Iterable[Run] | None = None,
    *,
    inputs: Description | None = None,
    allowed: Callable[[Observation], Any] | None = None,
    against: Any = None,
    steps: int = 100_000,
    seconds: float = 1_800,
    timeout: float = 10,
    budget: float = 1.0,
    seed: int = 0,
) -> Probed:
    """Run an expert on chosen inputs until a program is equivalent to it, or until it differs from another.

    Args:
        expert: as for `record`, or a `Command`. Where there are times, it is called with `time=` in seconds.
        runs: logs, which tell what the inputs are like. Their actions are not used.
        inputs: for any input, a range such as `(0, 40)` or a list of its values. "time" is the seconds
            from one step to the next.
        allowed: tells whether an observation can occur. The expert is asked about no other.
        against: a clone or a second expert. It is then only compared, and nothing is learned.
        steps, seconds: the limits. A search that is under way is finished first.
        timeout: the seconds that the expert may take over one step.
        budget: of each search, as in `auto`.

    Raises:
        InputError: if the expert fails. The error's `runs` hold all that it had answered.
    """
    check_whole("steps", steps, 100, _MOST_STEPS)
    check_whole("seed", seed, 0, 2**32 - 1)
    check_number("seconds", seconds, 0)
    check_number("timeout", timeout, 1e-3, 1e6)
    logged = [] if runs is None else [Stimulus.of(run) for run in as_runs(runs)]
    random = np.random.default_rng(seed)
    drawn = Inputs(logged, inputs or {}, allowed, random)
    oracles = [Oracle(each, timeout, drawn.as_seen) for each in (expert, against) if each is not None]
    session = _Session(oracles[0], drawn, random, steps, monotonic() + seconds)
    try:
        if against is None:
            return session.learn(logged, budget, seed)
        return session.compare(logged, against if isinstance(against, Clone) else oracles[1])
    finally:
        for oracle in oracles:
            oracle.close()


class _Session:
    """One call of `probe`.

    Attributes:
        _agreeing: the fresh runs since the last disagreement. `_coverage` counts those alone.
        _failures: the runs in which the present program errs.
    """

    def __init__(
        self, oracle: Oracle, inputs: Inputs, random: np.random.Generator, steps: int, end: float
    ) -> None:
        self._oracle = oracle
        self._inputs = inputs
        self._random = random
        self._steps = steps
        self._asking_steps = round(steps * (1 - _SHRINKING_SHARE))
        self._end = end
        self._other: Clone | Oracle | None = None
        self._coverage: Coverage | None = None
        self._agreeing: list[Run] = []
        self._failures: list[Run] = []
        self._ignored: list[str] = []
        self._span = 0.0  # of the numbers that the expert has answered

    def compare(self, logged: Sequence[Stimulus], other: Clone | Oracle) -> Probed:
        self._use(other)
        try:
            self._failures = [
                each for each in self._first_runs(logged, 0) if self._first_difference(each) is not None
            ]
            self._test()
        except KeyboardInterrupt:
            return self._result("interrupted")
        return self._result("differs" if self._failures else None)

    def learn(self, logged: Sequence[Stimulus], budget: float, seed: int) -> Probed:
        try:
            return self._result(self._learn(logged, budget, seed))
        except KeyboardInterrupt:
            return self._result("interrupted")

    def _learn(self, logged: Sequence[Stimulus], budget: float, seed: int) -> str | None:
        first = self._first_runs(logged, min(_FIRST_SHARE * self._steps, _FIRST_STEPS))
        self._ignored = self._unread(list(self._inputs.columns), first[::-1])
        hard: list[Run] = []  # every run in which some program erred, the latest first
        outputs: learning.Outputs = ()
        searches = 0
        while True:
            known = list(dict.fromkeys(_alternating(hard, first, self._oracle.runs[::-1])))
            outputs = learning.repaired(outputs, known) if outputs else ()
            if (not outputs or any(learning.failing(outputs, known))) and searches < _MOST_SEARCHES:
                read = [name for name in self._inputs.columns if name not in self._ignored]
                found = learning.searched(
                    known, read, outputs if searches % 2 else (), budget, seed + searches
                )
                found = learning.repaired(found, known)
                outputs = learning.better(found, outputs or found, known)
                searches += 1
            self._use(
                learner("program", text=str(named(outputs, self._inputs.columns))).fit(self._oracle.runs)
            )
            self._failures = [
                run for run, fails in zip(known, learning.failing(outputs, known), strict=True) if fails
            ]
            self._failures = [
                run for run in self._failures[: 4 * _FAILURES] if self._first_difference(run) is not None
            ]
            if self._failures and searches == _MOST_SEARCHES:
                return "stuck"
            if not self._failures:
                self._test()
            if not self._failures or self._is_over:
                return None
            shortest = min(self._failures, key=len)
            self._oracle.confirm(shortest)
            self._ignored = self._unread(self._ignored, [shortest], is_doubted=False)
            hard = [*self._failures[:_FAILURES], *hard]

    @property
    def _is_over(self) -> bool:
        return self._oracle.steps >= self._asking_steps or monotonic() > self._end

    def _ask(self, stimulus: Stimulus) -> Run:
        """The expert's run, cut short where the steps run out."""
        run = self._oracle.ask(
            stimulus.at(range(max(min(len(stimulus), self._asking_steps - self._oracle.steps), 1)))
        )
        numbers = [each for action in run.actions for each in _parts(action) if isinstance(each, float)]
        self._span = max(self._span, float(np.ptp(numbers)) if numbers else 0)
        return run

    def _first_runs(self, logged: Sequence[Stimulus], drawn_steps: float) -> list[Run]:
        """The answers to the logged inputs and to some drawn ones. One run is asked twice."""
        runs: list[Run] = []
        for stimulus in logged:
            inside = stimulus.at(
                [step for step, each in enumerate(stimulus.observations) if self._inputs.covers(each)]
            )
            left = round(min(_FIRST_SHARE * self._steps, _FIRST_STEPS)) - self._oracle.steps
            if inside and left > 0:
                runs.append(self._ask(inside.at(range(min(len(inside), left)))))
        end = self._oracle.steps + drawn_steps
        while self._oracle.steps < end or not runs:
            runs.append(
                self._ask(self._inputs.drawn().at(range(1)) if self._is_over else self._inputs.drawn())
            )
        self._oracle.confirm(runs[0] if len(runs[0]) < self._steps / 10 else runs[-1])
        return runs

    def _unread(self, names: list[str], runs: Sequence[Run], is_doubted: bool = True) -> list[str]:
        """Those of some inputs that change no answer in some runs. Trusted ones are tried together."""

        def is_read(changed: list[str]) -> bool:
            end = self._oracle.steps + min(_COLUMN_STEPS, self._steps / 10 / len(self._inputs.columns))
            for run in runs:
                if self._is_over or self._oracle.steps >= end:
                    break
                other = self._ask(self._inputs.with_other(Stimulus.of(run), changed))
                if self._difference(run, other) is not None:
                    return True
            return self._is_over

        if not names or not (is_doubted or is_read(names)):
            return names
        unread = [name for name in names if not is_read([name])]
        return unread if len(unread) < len(self._inputs.columns) else []

    def _use(self, other: Clone | Oracle) -> None:
        self._other = other
        self._agreeing = []
        self._coverage = Coverage(other) if isinstance(other, Clone) else None
        if self._coverage:
            self._coverage.note_bounds(self._inputs)

    def _test(self) -> None:
        """Ask about fresh inputs, until enough have agreed or a few have not."""
        coverage = self._coverage
        last_step = self._oracle.steps + _PATIENCE if self._failures else math.inf
        for _ in track(count(), "Probing"):
            is_enough = self._agreed >= _ENOUGH and not (coverage and coverage.missed)
            if (
                is_enough
                or self._is_over
                or len(self._failures) >= _FAILURES
                or self._oracle.steps > last_step
            ):
                return
            own = coverage.next_run(self._inputs, self._random) if coverage else None
            run = self._ask(Stimulus.of(own) if own else self._inputs.drawn())
            if (self._difference(run, own) if own else self._first_difference(run)) is not None:
                last_step = min(last_step, self._oracle.steps + _PATIENCE)
                self._failures.append(run)
                self._agreeing = []
            elif not self._failures:
                self._agreeing.append(run)
                if coverage:
                    coverage.add(run)

    @property
    def _agreed(self) -> int:
        return sum(map(len, self._agreeing))

    def _of_other(self, stimulus: Stimulus) -> Run:
        assert self._other
        return acted(self._other, stimulus) if isinstance(self._other, Clone) else self._other.ask(stimulus)

    def _first_difference(self, run: Run) -> int | None:
        return self._difference(run, self._of_other(Stimulus.of(run)))

    def _difference(self, first: Run, second: Run) -> int | None:
        def differ(a: Any, b: Any) -> bool:
            are_numbers = isinstance(a, int | float) and isinstance(b, int | float)
            return abs(a - b) > _TOLERANCE * self._span if are_numbers else a != b

        for step, pair in enumerate(zip(first.actions, second.actions, strict=False)):
            if any(differ(*each) for each in zip_longest(*map(_parts, pair))):
                return step
        return None

    def _counterexample(self, run: Run, most_steps: int) -> Counterexample:
        step = self._first_difference(run) or 0
        answers = {}

        def differs(stimulus: Stimulus) -> int | None:
            asked = self._oracle.ask(stimulus)
            if (found := self._first_difference(asked)) is not None:
                answers["expert"] = asked.actions[found]
            return found

        stimulus = shrunk(Stimulus.of(run).at(range(step + 1)), differs, most_steps)
        expert = answers.get("expert", run.actions[step])
        return Counterexample(
            stimulus.observations, stimulus.times, expert, self._of_other(stimulus).actions[-1]
        )

    def _result(self, stop: str | None) -> Probed:
        failures = sorted(self._failures, key=lambda run: self._first_difference(run) or 0)[:_EXAMPLES]
        left = 0 if stop == "interrupted" else max(self._steps - self._oracle.steps, 0)
        examples = [self._counterexample(run, min(left, 20_000) // len(failures)) for run in failures]
        coverage = self._coverage
        missed = coverage.missed if coverage and not failures else []
        is_equivalent = not (failures or missed) and self._agreed >= _LEAST
        limit = "time" if monotonic() > self._end else "steps"
        return Probed(
            self._other if isinstance(self._other, Clone) else None,
            self._oracle.runs,
            sorted({str(each): each for each in examples}.values(), key=lambda each: len(each.observations)),
            is_equivalent,
            self._oracle.steps,
            self._agreed,
            self._inputs.ranges,
            self._ignored,
            missed,
            covering(coverage, self._agreeing[:_TEST_RUNS] or self._oracle.runs[:_TEST_RUNS])
            if coverage
            else [],
            stop or ("equivalent" if is_equivalent else limit),
        )


def _alternating(*lists: Sequence[Run]) -> Iterable[Run]:
    """The runs of the first two lists in turn, and then the others."""
    mixed = (each for pair in zip_longest(*lists[:2]) for each in pair if each is not None)
    return chain(mixed, *lists[2:])


def _parts(action: Any) -> list[Any]:
    """The names and the numbers of an action of any form."""
    if isinstance(action, Action):
        return [action.name, *action.parameters.values()]
    if isinstance(action, dict):
        return [action[name] for name in sorted(action)]
    return (
        np.ravel(action).tolist()
        if isinstance(action, np.ndarray)
        else list(action)
        if isinstance(action, tuple | list)
        else [action]
    )
