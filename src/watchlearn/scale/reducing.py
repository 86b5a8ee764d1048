"""A smaller, faster clone, and what that costs on held-out runs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from numbers import Integral, Real
from time import perf_counter

import numpy as np

from watchlearn._base.messages import InputError, notice
from watchlearn._base.options import check_number
from watchlearn.clone.clone import Clone, fitted_of
from watchlearn.evaluation.answers import Answers
from watchlearn.evaluation.evaluate import HeldOut
from watchlearn.evaluation.limits import MAX_STEPS
from watchlearn.evaluation.results import Evaluation
from watchlearn.runs.archive import Archive
from watchlearn.runs.run import Run, as_runs
from watchlearn.scale.condensing import Condenser
from watchlearn.validation.folds import last_fold, unseen

_TIMED_STEPS = 300
_TIMED_RUNS = 10
_MOST_KEPT = 0.85  # of the steps, from one size that is too slow to the next


@dataclass(frozen=True)
class Reduction:
    """A reduced clone, and what was lost. Each pair, and the evaluation's results, are before and after."""

    clone: Clone
    steps: tuple[int, int]  # stored, the cases' pasts included
    milliseconds: tuple[float, float]  # what 95% of decisions take at most, on this machine
    evaluation: Evaluation


def reduce(
    clone: Clone,
    size: float | None = None,
    *,
    milliseconds: float | None = None,
    test: Run | Iterable[Run] | None = None,
) -> Reduction:
    """Shrink a clone by merging equal cases and condensing. Every action keeps some cases.

    Args:
        size: the most steps to store: a whole number, or a share below 1.
        milliseconds: in place of `size`, the time that 95% of decisions may take on this machine.
        test: runs on which to score the clone before and after. Without them, the loss is that of a trial
            that holds out the last fifth of the clone's own runs and reduces the rest by the same share.
    """
    _check(clone, size, milliseconds)
    condenser = Condenser(clone)
    steps = _stored(clone)
    trial, asked = _trial(clone, test)
    held = HeldOut.of(trial.runs, asked, None, MAX_STEPS)
    trying = condenser if trial is clone else Condenser(trial)
    if size is None:
        assert milliseconds is not None
        # Condensing is slow and hardly changes the time, so the size is first sought without it.
        room, _ = _fast_enough(trying, steps, False, asked, milliseconds)
        room, small = _fast_enough(condenser, max(room, condenser.least), True, asked, milliseconds)
    else:
        room = int(size * steps) if size < 1 else int(size)
        small = condenser.shrunk(room)
    share = min(room / steps, 1)
    tried = small if trial is clone else trying.shrunk(max(int(share * _stored(trial)), trying.least))
    answers = [Answers.of_clone(each, held.splits[0].held_out, held.schema) for each in (trial, tried)]
    return Reduction(
        small,
        (steps, _stored(small)),
        (_milliseconds(trial, asked), _milliseconds(tried if size else small, asked)),
        held.scored(["before", "after"], answers),
    )


def _check(clone: Clone, size: float | None, milliseconds: float | None) -> None:
    if not isinstance(clone, Clone):
        raise InputError(f"Expected a clone, not a {type(clone).__name__}. Fit a learner, or load a file.")
    if (size is None) == (milliseconds is None):
        raise InputError("Give either --size, as a number of steps or a share, or --milliseconds.")
    if size is None:
        check_number("milliseconds", milliseconds, 0)
        return
    is_share = isinstance(size, Real) and 0 < size < 1
    is_count = isinstance(size, Integral) and size > 1
    if not (is_share or is_count):
        raise InputError(
            f"size is {size!r}. Give a share between 0 and 1, or a whole number of steps over 1."
        )


def _stored(clone: Clone) -> int:
    """How many steps the clone stores."""
    return len(fitted_of(clone).cases)


def _trial(clone: Clone, test: Run | Iterable[Run] | None) -> tuple[Clone, list[Run]]:
    """A clone to score, and runs that it has not seen: the test runs, or else a fifth of its own."""
    if test is not None:
        if asked := unseen(as_runs(test), clone.runs):
            return clone, asked
        notice("The test runs are copies of the clone's own, so the last fifth of those is held out instead.")
    split = last_fold(clone.runs)
    return Clone(fitted_of(clone).with_archive(Archive.of(split.train))), split.held_out


def _fast_enough(
    condenser: Condenser, room: int, condense: bool, asked: Sequence[Run], most: float
) -> tuple[int, Clone]:
    """The first size, from `room` down, whose decisions take at most `most` milliseconds, and its clone."""
    while True:
        small = condenser.shrunk(room, condense)
        taken = _milliseconds(small, asked)
        if taken <= most:
            return room, small
        if room <= condenser.least:
            raise InputError(
                f"With only {room:,} steps a decision still takes {taken:.2g} ms here. Allow more time."
            )
        share = min(most / taken, _MOST_KEPT)
        room = max(int(min(room, _stored(small)) * share), condenser.least)


def _milliseconds(clone: Clone, runs: Sequence[Run]) -> float:
    """What 95% of decisions take at most, on stretches of several runs, since situations differ in cost."""
    spread = runs[:: ceil(len(runs) / _TIMED_RUNS)]
    _seconds_by_step(clone, runs[0][:1])  # the first call loads the kernels
    seconds = [_seconds_by_step(clone, run[-(_TIMED_STEPS // len(spread)) :]) for run in spread]
    return 1e3 * float(np.quantile(np.concatenate(seconds), 0.95))


def _seconds_by_step(clone: Clone, run: Run) -> list[float]:
    """How long each `act` takes, as a player follows the run."""
    player = clone.player()
    times = run.times
    seconds = []
    for step, (observation, action) in enumerate(zip(run.observations, run.actions, strict=True)):
        time = None if times is None else times[step]
        start = perf_counter()
        player.act(observation, time)
        seconds.append(perf_counter() - start)
        player.correct(action)
    return seconds
