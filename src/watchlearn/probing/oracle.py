"""Asking an expert about whole runs, within a limit of steps, whatever it does wrong."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from threading import Thread
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.acting import experts
from watchlearn.clone.clone import Clone
from watchlearn.probing.command import Command
from watchlearn.runs.action import actions_of
from watchlearn.runs.run import Run

Observation = dict[str, Any]
Further = Callable[[Sequence[Any]], Observation | None]  # the next input given the answers; None to end

_NO_START = "did not start"
_SHOWN = 300  # characters of an input in a message


@dataclass(frozen=True)
class Stimulus:
    """The inputs of one run."""

    observations: list[Observation]
    times: list[float] | None = None

    def __len__(self) -> int:
        return len(self.observations)

    def at(self, steps: Any) -> Stimulus:
        """Some of its steps, which keep their times."""
        return Stimulus(
            [self.observations[each] for each in steps], self.times and [self.times[each] for each in steps]
        )

    def then(self, other: Stimulus) -> Stimulus:
        """These inputs, and then another's. With times, the other's first step only sets its clock."""
        if not (self.times and other.times):
            return Stimulus(self.observations + other.observations)
        later = [round(self.times[-1] + each - other.times[0], 6) for each in other.times[1:]]
        return Stimulus(self.observations + other.observations[1:], self.times + later)

    def run(self, actions: list[Any], name: str | None = None) -> Run:
        return Run(self.observations, actions, times=self.times, name=name)

    @classmethod
    def of(cls, run: Run) -> Stimulus:
        return cls(list(run.observations), None if run.times is None else np.asarray(run.times).tolist())


def beginning_of(run: Run, length: int) -> Run:
    return Stimulus.of(run).at(range(length)).run(run.actions[:length])


class ExpertError(InputError):
    """The expert raised, hung, died, or answered what is no action, or at random.

    Attributes:
        runs: all that it had answered until then.
        stimulus: the inputs that led to it, of which the last is the one at fault.
    """

    def __init__(self, what: str, stimulus: Stimulus, runs: list[Run]) -> None:
        last = f"{stimulus.observations[-1]}"[:_SHOWN] if len(stimulus) else ""
        when = f" at the time {stimulus.times[-1]}" if stimulus.times else ""
        where = (
            f"at step {len(stimulus) - 1:,} of a run, on the input {last}{when}" if last else "as a run began"
        )
        super().__init__(
            f"The expert {what} {where}. Mend it, or narrow the inputs if it never gets that one."
        )
        self.runs = runs
        self.stimulus = stimulus


class Oracle:
    """Asks one expert, each time from its start.

    Args:
        timeout: the seconds that it may take over one step.
        seen: gives an observation in the form that the expert takes.

    Attributes:
        runs: every answer so far.
        steps: how many those are.
    """

    def __init__(self, expert: Any, timeout: float, seen: Callable[[Observation], Any]) -> None:
        if not (isinstance(expert, Clone) or callable(expert) or hasattr(expert, "predict")):
            raise InputError(
                f"A {type(expert).__name__} is not an expert. Give a function, a class, a Command or a clone."
            )
        self._expert = expert
        self._timeout = timeout
        self._seen = seen
        self.runs: list[Run] = []
        self.steps = 0

    def ask(self, stimulus: Stimulus, further: Further | None = None) -> Run:
        """The expert's run on some inputs, and then on any further ones that are chosen by its answers."""
        actions: list[Any] = []
        stimulus = Stimulus(stimulus.observations[:], stimulus.times)
        problem = self._play(stimulus, further, actions)
        actions = actions[:]  # a thread that hangs may still add one
        if not problem:
            problem, actions = _without_rubbish(actions)
        self.steps += len(actions)
        if actions:
            self.runs.append(stimulus.at(range(len(actions))).run(actions, f"probe-{len(self.runs) + 1}"))
        if problem:
            has_started = not problem.startswith(_NO_START)
            raise ExpertError(problem, stimulus.at(range(len(actions) + has_started)), self.runs)
        return self.runs[-1]

    def confirm(self, run: Run, length: int) -> None:
        """Ask about the first steps of a run again, and refuse an expert that then answers otherwise."""
        stimulus = Stimulus.of(run).at(range(length))
        pairs = enumerate(zip(run.actions, self.ask(stimulus).actions, strict=False))
        self.runs.pop()
        for step, (first, second) in pairs:
            if repr(first) != repr(second):
                what = (
                    f"is random, or keeps a memory from run to run: it answered {first!r} and then {second!r}"
                )
                raise ExpertError(what, stimulus.at(range(step + 1)), self.runs)

    def close(self) -> None:
        if isinstance(self._expert, Command):
            self._expert.close()

    def _play(self, stimulus: Stimulus, further: Further | None, actions: list[Any]) -> str | None:
        """Add the expert's actions to a list, and give what went wrong. A thread guards against a hang."""
        problems: list[str] = []

        def observations() -> Iterator[Observation]:
            yield from stimulus.observations
            while further and (observation := further(actions)):
                stimulus.observations.append(observation)
                yield observation

        def play() -> None:
            act = None
            try:
                act = self._start()
                for step, observation in enumerate(observations()):
                    seen = self._seen(observation)
                    actions.append(act(seen, time=stimulus.times[step]) if stimulus.times else act(seen))
            except BaseException as error:  # even sys.exit is the expert's fault, and not our end
                problems.append(f"{'failed' if act else _NO_START} ({type(error).__name__}: {error})")

        thread = Thread(target=play, daemon=True)
        thread.start()
        answered = -1
        while thread.is_alive():
            if len(actions) == answered:
                return f"did not answer within {self._timeout:g} s"
            answered = len(actions)
            thread.join(self._timeout)
        return problems[0] if problems else None

    def _start(self) -> Callable[..., Any]:
        return self._expert.player().act if isinstance(self._expert, Clone) else experts.fresh(self._expert)


def _without_rubbish(actions: list[Any]) -> tuple[str | None, list[Any]]:
    """What is wrong with the first answer that is no action, if any is, and the answers before it."""

    def fault(count: int) -> InputError | None:
        try:
            actions_of(actions[:count])
        except InputError as error:
            return error
        return None

    if not fault(len(actions)):
        return None, actions
    good = bisect_left(range(1, len(actions) + 1), True, key=lambda count: fault(count) is not None)
    return f"answered {repr(actions[good])[:_SHOWN]}, which is no action like its others,", actions[:good]
