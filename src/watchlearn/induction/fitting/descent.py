"""Moves all the smooth holes together, by Levenberg and Marquardt's method on the scores' smooth losses.

The slopes are finite differences, which the interpreter computes in one pass. Where the holes enter
linearly, one step solves for them.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from watchlearn.induction.fitting.candidates import Domain
from watchlearn.induction.fitting.problem import Outcome, Problem
from watchlearn.programs.holes import Site

_SHARPNESSES = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
_MOST_STEPS = 8  # at one sharpness
_DAMPINGS = np.array([1e-9, 1e-6, 1e-4, 1e-3, 1e-2, 0.1, 1, 10])
_NUDGE = 1e-7  # of a hole's value
_JUMP = 1e-3  # of a residual's size; a nudge that changes one by more has crossed a threshold
_PROGRESS = 0.003  # the share of the smooth loss that a step must save


class Surface(NamedTuple):
    """The smooth loss around one setting, as a function of some of its holes."""

    loss: float
    gradient: np.ndarray
    curvature: np.ndarray
    widths: list[float]


def movable(problem: Problem, domains: Sequence[Domain], places: Iterable[int]) -> list[int]:
    """Those of some holes that a descent may move."""
    return [place for place in places if place in problem.smooth and not domains[place].is_whole]


def descended(problem: Problem, domains: Sequence[Domain], start: Outcome, places: Sequence[int]) -> Outcome:
    """The best setting on the way down from one, as the smooth loss is made ever sharper."""
    best = start
    setting = start.setting
    units = problem.units(setting)
    # A setting that seldom errs would only be led astray by a blunt loss.
    is_close = len(start.wrong) < 0.02 * len(problem)
    for sharpness in _SHARPNESSES[2 * is_close :]:
        for _ in range(_MOST_STEPS):
            moved = _stepped(problem, domains, setting, places, units, sharpness)
            if moved is None:
                break
            setting = moved
        if (outcome := problem.outcome(setting)).loss <= best.loss:
            best = outcome
    return best


def surface(
    problem: Problem, setting: np.ndarray, places: Sequence[int], units: dict[Site, float], sharpness: float
) -> Surface:
    nudges = _NUDGE * (np.abs(setting[places]) + 1e-3)
    settings = np.tile(setting, (len(places) + 1, 1))
    settings[np.arange(1, len(settings)), places] += nudges
    loss = 0.0
    gradient = np.zeros(len(places))
    curvature = np.zeros((len(places), len(places)))
    widths = []
    with np.errstate(all="ignore"):
        for score, residuals in zip(problem.scores, problem.residuals(settings, units), strict=True):
            own = residuals[:, 0]
            changes = residuals[:, 1:] - own[:, None]
            is_smooth = np.abs(changes) < _JUMP * (np.abs(own) + np.median(np.abs(own)) + 1)[:, None]
            jacobian = np.where(is_smooth, changes, 0) / nudges
            widths.append(score.width(own, sharpness))
            slopes, weights = score.slopes(own, widths[-1])
            loss += float(score.smooth_losses(own[:, None], widths[-1])[0])
            gradient += slopes @ jacobian
            curvature += (jacobian.T * weights) @ jacobian
    return Surface(loss, np.nan_to_num(gradient), np.nan_to_num(curvature), widths)


def solved(curvature: np.ndarray, slopes: np.ndarray, damping: float) -> np.ndarray:
    """The step that cancels some slopes. A hole that has no effect stays where it is."""
    sizes = np.sqrt(np.diag(curvature))
    sizes = np.where(sizes > 0, sizes, np.inf)
    standard = np.nan_to_num(curvature / sizes / sizes[:, None]) + damping * np.eye(len(sizes))
    return -np.linalg.lstsq(standard, np.nan_to_num(slopes / sizes), rcond=None)[0] / sizes


def _stepped(
    problem: Problem,
    domains: Sequence[Domain],
    setting: np.ndarray,
    places: Sequence[int],
    units: dict[Site, float],
    sharpness: float,
) -> np.ndarray | None:
    """The setting after one step, with the damping that does best; None if none makes progress."""
    here = surface(problem, setting, places, units, sharpness)
    settings = np.tile(setting, (len(_DAMPINGS), 1))
    settings[:, places] += [solved(here.curvature, here.gradient, each) for each in _DAMPINGS]
    for place in places:
        settings[:, place] = domains[place].within(settings[:, place])
    parts = zip(problem.scores, problem.residuals(settings, units), here.widths, strict=True)
    with np.errstate(all="ignore"):
        losses = np.sum([score.smooth_losses(own, width) for score, own, width in parts], axis=0)
    losses = np.nan_to_num(losses, nan=np.inf)
    return settings[losses.argmin()] if losses.min() < here.loss - _PROGRESS * abs(here.loss) else None
