"""The test of one clone, set on training steps that it was fitted again without."""

from __future__ import annotations

import math
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.options import check_number
from watchlearn._base.progress import track
from watchlearn.clone.fitted import Fitted
from watchlearn.diagnosis.checking.comparison import Comparison
from watchlearn.diagnosis.checking.cusum import GAP, marked
from watchlearn.diagnosis.checking.surprise import Surprise
from watchlearn.validation.copies import find_copies
from watchlearn.validation.splits import step_folds

_FOLDS = 4
_FOLD_STEPS = 10_000  # the most that are scored
_LEAST_STEPS = 20
_BLOCK = 50  # steps that are resampled together, since errors come in bursts
_MARGIN = 2  # the simulated rate is this many times below the stated one, as it rests on few errors
_SIMULATED_ALARMS = 20
_MOST_SIMULATED = 2_000_000  # steps times outputs
_STEPS_AN_ALARM = 100  # so many marked steps count as one more alarm, or one endless stretch would pass
_LEAST_THRESHOLD, _MOST_THRESHOLD = 1.0, 1_000.0  # nats
_HALVINGS = 8

_TESTS: WeakKeyDictionary[Fitted, dict[float, Test]] = WeakKeyDictionary()
_HELD_OUT: WeakKeyDictionary[Fitted, Comparison] = WeakKeyDictionary()


@dataclass(frozen=True)
class Test:
    surprise: Surprise
    threshold: float  # in nats


def calibrated(fitted: Fitted, false_alarms: float) -> Test:
    """The test that raises at most so many departures a step, while the expert is unchanged."""
    check_number("false_alarms", false_alarms, 1e-12, 0.1)
    known = _TESTS.setdefault(fitted, {})
    if false_alarms not in known:
        if fitted not in _HELD_OUT:
            _HELD_OUT[fitted] = _held_out(fitted)
        held_out = _HELD_OUT[fitted]
        surprise = Surprise.of(held_out, fitted.cases)
        known[false_alarms] = Test(surprise, _threshold(held_out, surprise, false_alarms / _MARGIN))
    return known[false_alarms]


def _held_out(fitted: Fitted) -> Comparison:
    cases = fitted.cases
    is_counted = cases.weights > 0
    folds = step_folds(cases.starts, is_counted, find_copies(cases), _FOLDS)
    used = np.unique(folds[is_counted])
    if len(used) < 2 or np.count_nonzero(is_counted) < _LEAST_STEPS:
        raise InputError(
            f"The clone has too few cases to tell how often it errs. Fit it on {_LEAST_STEPS} steps or more."
        )
    parts = []
    for fold in track(used.tolist(), "Measuring the clone's usual errors"):
        model = fitted.learner.recipe.refit(cases.with_weights(cases.weights * (folds != fold)), fitted.model)
        parts.append(Comparison.at(model, cases, np.flatnonzero(is_counted & (folds == fold))[:_FOLD_STEPS]))
    return Comparison.join(parts)


def _threshold(held_out: Comparison, surprise: Surprise, rate: float) -> float:
    """The least at which a long log, resampled from the held-out steps, has alarms at no more than a rate."""
    outputs = len(surprise.sizes) + len(surprise.errors)
    length = int(min(_SIMULATED_ALARMS / rate, _MOST_SIMULATED / outputs))
    allowed = max(rate * length, _SIMULATED_ALARMS / 4)
    evidence, picks = _resampled(held_out, surprise, length)
    low, high = _LEAST_THRESHOLD, _MOST_THRESHOLD
    for _ in range(_HALVINGS):
        middle = math.sqrt(low * high)
        steps = np.unique(np.flatnonzero(marked(evidence, picks, middle)) // outputs)
        alarms = np.count_nonzero(np.diff(steps, prepend=-length) > GAP) + len(steps) / _STEPS_AN_ALARM
        low, high = (low, middle) if alarms <= allowed else (middle, high)
    # Too rare to simulate: each further nat makes a CUSUM's alarms about e times as rare.
    return high + math.log(allowed / (rate * length))


def _resampled(held_out: Comparison, surprise: Surprise, length: int) -> tuple[np.ndarray, np.ndarray]:
    """A log's evidence and picks, with as many errors added as the held-out steps were too few to show."""
    random = np.random.default_rng(0)
    chances = surprise.chances(held_out)
    steps = len(chances)
    firsts = random.integers(steps, size=length // _BLOCK + 1)
    rows = (firsts[:, None] + np.arange(_BLOCK)).ravel()[:length] % steps
    evidence = surprise.evidence(chances)[rows]
    erring = held_out._replace(likelihoods=held_out.doubts / surprise.sizes)
    of_errors = surprise.chances(erring)
    of_errors[:, len(surprise.sizes) :] = 1 / (2 * steps)
    lacking = [*(surprise.error_rates - held_out.is_wrong.mean(axis=0)), *[1 / steps] * len(surprise.errors)]
    for output, (rate, added) in enumerate(zip(lacking, surprise.evidence(of_errors).T, strict=True)):
        places = random.integers(length, size=round(rate * length))
        evidence[places, output] = added[rows[places]]
    return evidence, held_out.picks[rows]
