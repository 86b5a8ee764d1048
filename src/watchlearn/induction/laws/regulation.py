"""A feedback loop in a real log, which no law repeats exactly.

Such a loop often runs faster than the log, and its error is rounded. From one step to the next, holding the
last value then does about as well as the loop itself. Over more steps only the loop explains the change.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from watchlearn.induction.laws.limits import within_limits
from watchlearn.induction.laws.problem import price_of
from watchlearn.induction.laws.regimes import telling
from watchlearn.induction.laws.terms import Vocabulary, call
from watchlearn.induction.laws.tidying import tidy
from watchlearn.induction.regression.robust import robust_factors
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import history
from watchlearn.programs.operators.arithmetic import ONE, choice, linear, minus, number

_HORIZON = 10  # steps
_LEAST_ROWS = 50
_CLEAR = 0.8  # the share of the changes that a loop must explain
_LIKELY = 0.45  # the same, where its error stays small while it acts
_SMALL = 0.4  # of the error's spread at all steps
_INTEGRAL = 0.25  # the share that only the integral must explain
_LOGGED = 0.05  # the share that a loop may lack, if it reads its set point from the log
_MOST_INTERLOCKS = 3


class Gains(NamedTuple):
    """A PI controller by the step, and the share of the number's changes that it explains."""

    share: float
    reading: Cue  # the error without any constant set point
    error: Cue
    kp: float
    ki: float


def regulating(previous: Cue, vocabulary: Vocabulary) -> Cue | None:
    """A PI loop that adds its changes to the number's last value, with its interlocks, if there is one."""
    found = {each: gains for each in vocabulary.bases if (gains := _gains(each, vocabulary))}
    reading = max(found, key=lambda each: found[each].share + _LOGGED * bool(each.inputs), default=None)
    best = found[reading] if reading else None
    if not best:
        return None
    step = linear([(1, previous), (best.kp, call("change", x=best.reading)), (best.ki, best.error)])
    return _with_interlocks(tidy(within_limits(step, vocabulary)), vocabulary)


def _gains(reading: Cue, vocabulary: Vocabulary) -> Gains | None:
    problem = vocabulary.problem
    signals = problem.signals
    numbers = problem.numbers
    is_free = (vocabulary.low < numbers) & (numbers < vocabulary.high) & np.isfinite(signals[reading])
    is_free[signals.starts[:-1]] = False
    stuck = np.cumsum(~is_free)
    rows = np.flatnonzero(stuck[_HORIZON + 1 :] == stuck[: -_HORIZON - 1]) + _HORIZON + 1
    changes = numbers[rows] - numbers[rows - _HORIZON]
    if len(rows) < _LEAST_ROWS or np.mean(changes == 0) > 0.5:
        return None
    values = signals[reading]
    sums = _HORIZON * signals[history.mean(reading, _HORIZON)][rows]
    columns = np.column_stack([values[rows] - values[rows - _HORIZON], sums, np.full(len(rows), _HORIZON)])
    if reading.inputs:
        columns = columns[:, :2]  # a difference has its set point in the log

    def fitted(own: np.ndarray) -> tuple[float, list[float]]:
        factors = robust_factors(own, changes, problem.deviations.rounding)
        return 1 - float(np.abs(changes - own @ factors).sum() / np.abs(changes).sum()), factors.tolist()

    share, (kp, ki, *offset) = fitted(columns)
    is_held = values[rows].std() < _SMALL * np.nanstd(values)
    if share < (_LIKELY if is_held else _CLEAR) or share - fitted(columns[:, :1])[0] < _INTEGRAL:
        return None
    kp, ki = _rounded(kp if kp * ki > 0 else 0.0, 2), _rounded(ki, 2)
    error = linear([(1, reading), (_rounded(offset[0] / ki, 4), ONE)]) if offset else reading
    if ki < 0 and not offset:
        error = reading = minus(*reversed(reading.inputs))
        kp, ki = -kp, -ki
    return Gains(share, reading, error, kp, ki)


def _with_interlocks(cue: Cue, vocabulary: Vocabulary) -> Cue:
    """The loop beneath the few rules that pay, each of which puts the number at a constant."""
    problem = vocabulary.problem
    best = problem.scored(cue)
    for _ in range(_MOST_INTERLOCKS):
        events = telling(np.log(problem.deviations.roots(problem.residuals(best))), vocabulary)
        rivals = [
            problem.scored(
                choice(event, number(float(np.median(problem.wanted[problem.values(event) > 0]))), best.start)
            )
            for event in events
        ]
        best = min([best, *rivals], key=price_of)
    return best.start


def _rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")
