"""A smaller, faster clone, and what that costs on held-out runs."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from time import perf_counter

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.options import check_number
from watchlearn.clone.clone import Clone
from watchlearn.evaluation.answers import Answers
from watchlearn.evaluation.evaluate import HeldOut
from watchlearn.evaluation.limits import MAX_STEPS
from watchlearn.evaluation.results import Evaluation
from watchlearn.runs.archive import Archive
from watchlearn.runs.run import Run, as_runs
from watchlearn.scale.condensing import Condenser
from watchlearn.validation.splits import FOLDS, block_folds, run_folds

_TIMED_STEPS = 300


@dataclass(frozen=True)
class Reduction:
    """Each pair, and the evaluation's results, are before and after."""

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
    condenser, steps = Condenser(clone), len(clone._cases)
    trial, asked = (clone, as_runs(test)) if test is not None else _holding_out(clone)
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
    tried = small if trial is clone else trying.shrunk(max(int(share * len(trial._cases)), trying.least))
    answers = [Answers.of_clone(each, held.splits[0].held_out, held.schema) for each in (trial, tried)]
    return Reduction(
        small,
        (steps, len(small._cases)),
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
    elif isinstance(size, bool) or not (
        isinstance(size, Real) and (0 < size < 1 or (isinstance(size, Integral) and size > 1))
    ):
        raise InputError(
            f"size is {size!r}. Give a share between 0 and 1, or a whole number of steps over 1."
        )


def _holding_out(clone: Clone) -> tuple[Clone, list[Run]]:
    runs = [run for run in clone.runs if run.weights.any()]
    if len(runs) > 1:
        first = run_folds(range(len(runs)), FOLDS)[-1][0]
        return clone._of(Archive.of(runs[:first])), runs[first:]
    (run,) = runs
    first = block_folds(run.weights, FOLDS)[-1].start
    if not first:
        raise InputError("The clone has only one case, so there is nothing to reduce.")
    held = run.with_weights(run.weights * (np.arange(len(run)) >= first))
    return clone._of(Archive.of([run[:first]])), [held]


def _fast_enough(
    condenser: Condenser, room: int, condense: bool, asked: Sequence[Run], most: float
) -> tuple[int, Clone]:
    while (taken := _milliseconds(small := condenser.shrunk(room, condense), asked)) > most:
        if room <= condenser.least:
            raise InputError(
                f"With only {room:,} steps a decision still takes {taken:.2g} ms here. Allow more time."
            )
        room = max(int(min(room, len(small._cases)) * min(most / taken, 0.85)), condenser.least)
    return room, small


def _milliseconds(clone: Clone, runs: Sequence[Run]) -> float:
    """Timed on stretches spread over the runs, since some situations take longer than others."""
    seconds, spread = [], runs[:: -(-len(runs) // 10)]
    clone.player().act(runs[0].observations[0])  # the first call loads the kernels
    for run in spread:
        player, part = clone.player(), run[-(_TIMED_STEPS // len(spread)) :]
        for observation, action in zip(part.observations, part.actions, strict=True):
            start = perf_counter()
            player.act(observation)
            seconds.append(perf_counter() - start)
            player.correct(action)
    return 1e3 * float(np.quantile(seconds, 0.95))
