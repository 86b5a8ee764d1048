"""The roundest constants that fit about as well as the best ones."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from watchlearn.induction.fitting.candidates import Domain
from watchlearn.induction.fitting.descent import descended, movable, solved, surface
from watchlearn.induction.fitting.problem import Outcome, Problem

_MOST_DIGITS = 8
_SHARPNESS = 0.8  # of the smooth loss that tells how other holes make up for a rounded one
_DAMPINGS = (1e-8, 1e-4)
_REDUNDANT = 1e6  # times that freeing the other holes multiplies a hole's variance


def rounded(problem: Problem, domains: Sequence[Domain], best: Outcome) -> Outcome:
    """A setting whose holes are rounded one by one, the best determined first.

    Those that are not rounded yet make up for each, so that 451.3 + 198.2 * x can become 450 + 200 * x.
    """
    allowance = problem.allowance(best)
    limit = best.loss + allowance
    waiting = [place for place, each in enumerate(domains) if not each.is_label]
    for place in _redundant(problem, domains, best):
        if plain := _at_a_plain_value(problem, domains, best, place, waiting, limit):
            best = plain
            waiting.remove(place)
    while waiting:
        free = movable(problem, domains, waiting)
        curvature = np.empty((0, 0))
        if stepped := [each for each in waiting if each not in free]:
            place = stepped[0]
        else:
            curvature = surface(
                problem, best.setting, free, problem.units(best.setting), _SHARPNESS
            ).curvature
            place = free[int(_certainties(curvature, best.setting[free]).argmax())]
        waiting.remove(place)
        values = domains[place].within(round_values(best.setting[place]))
        settings = _settings(best.setting, place, values, free, curvature, domains)
        losses = problem.losses(settings)
        if (losses <= limit).any():
            best = problem.outcome(settings[np.argmax(losses <= limit)])
        if place in free and len(free) > 1:
            best = descended(problem, domains, best, [each for each in free if each != place])
        limit = max(min(limit, best.loss + allowance), best.loss)
    return best


def is_odd(value: float) -> bool:
    """Whether a number has more digits, or lies farther from 1, than people's constants mostly do."""
    return bool(value != float(f"{value:.3g}") or (value and not 1e-3 <= abs(value) <= 1e4))


def _redundant(problem: Problem, domains: Sequence[Domain], best: Outcome) -> list[int]:
    """The holes that the others can make up for entirely, as in `(? + ? * x) * ?`. The last comes first."""
    free = movable(problem, domains, range(len(domains)))
    if len(free) < 2:
        return []
    curvature = surface(problem, best.setting, free, problem.units(best.setting), _SHARPNESS).curvature
    inflations = _variances(curvature) * np.diag(curvature)
    return [place for place, each in zip(free, inflations.tolist(), strict=True) if each > _REDUNDANT][::-1]


def _at_a_plain_value(
    problem: Problem, domains: Sequence[Domain], best: Outcome, place: int, waiting: list[int], limit: float
) -> Outcome | None:
    """A setting in which one hole is 0 or 1, if the waiting holes can make up for that."""
    others = movable(problem, domains, (each for each in waiting if each != place))
    for value in domains[place].within(np.array([0.0, 1.0])) if others else ():
        setting = best.setting.copy()
        setting[place] = value
        if (found := descended(problem, domains, problem.outcome(setting), others)).loss <= limit:
            return found
    return None


def round_values(value: float) -> np.ndarray:
    """The multiples of 10, 5, 1, 0.5 and so on that lie on either side of a value, the roundest first."""
    top = math.ceil(math.log10(abs(value) + 1e-300))
    powers = range(max(top, 0), max(top, -20) - _MOST_DIGITS, -1)
    values = []
    for unit in (each for power in powers for each in (10.0**power, 10.0**power / 2)):
        sides = (unit * math.floor(value / unit), unit * math.ceil(value / unit))
        values += [float(f"{each:.12g}") for each in sorted(sides, key=lambda each: abs(each - value))]
    return np.array(list(dict.fromkeys([*values, value])))


def _certainties(curvature: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each hole's size over its standard error, while the others are free."""
    variances = _variances(curvature)
    return np.abs(values) / np.sqrt(np.where(variances > 0, variances, np.inf))


def _variances(curvature: np.ndarray) -> np.ndarray:
    """The diagonal of a curvature's inverse; 0 for a hole that has no effect."""
    rows = enumerate(np.eye(len(curvature)))
    return np.array([-solved(curvature, row, _DAMPINGS[0])[place] for place, row in rows])


def _settings(
    setting: np.ndarray,
    place: int,
    values: np.ndarray,
    free: list[int],
    curvature: np.ndarray,
    domains: Sequence[Domain],
) -> np.ndarray:
    """A setting with each of some values in one hole: alone, and with the free holes making up for it."""
    directions = [np.zeros(len(setting))]
    others = [row for row, each in enumerate(free) if each != place]
    for damping in _DAMPINGS if place in free and others else ():
        directions.append(np.zeros(len(setting)))
        coupling = curvature[others, free.index(place)]
        directions[-1][np.take(free, others)] = solved(curvature[np.ix_(others, others)], coupling, damping)
    changes = (values - setting[place])[:, None, None] * np.array(directions)
    settings = (setting + changes).reshape(-1, len(setting))
    settings[:, place] = values.repeat(len(directions))
    return np.column_stack([domain.within(each) for domain, each in zip(domains, settings.T, strict=True)])
