"""The models that the search starts from. A register is linear between resets, so least squares suffices."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from watchlearn.induction.registers.model import CONSTANT, EMPTY, Model
from watchlearn.induction.registers.problem import CONSTANT_COST, Recursion, RegisterProblem
from watchlearn.induction.registers.recursion import N_LIMITS
from watchlearn.induction.registers.track import Track
from watchlearn.induction.regression.score_test import nearest
from watchlearn.induction.regression.subsets import Subset, best_subsets
from watchlearn.induction.rounding import roundest
from watchlearn.programs.operators.timers import ELAPSED

_MOST_TERMS = 5  # the drifts are not counted
_LEAST_LEFT = 0.01  # of the labels' variance, so that an exact fit has a finite length
_RATES = (0.25, 0.05)  # the rates of decay per step that are tried
_WINDOWS = (4, 10, 25)  # the windows that are tried, in steps of mean length
_LEAST_GAIN = 10.0  # nats that a register must gain over the present values alone
_KEYED_FRAMES = 2  # a track with a key tries only the first two frames: no decay, and the fastest
_SEEDS = 3
_LEAST_SHARE = 0.5  # a seed is kept if it gains this share of what the best seed gains
_PAIRED_RESETS = 5  # how many other resets are tried together with the best one
_LENGTH = attrgetter("length")


class Seed(NamedTuple):
    length: float  # the description length, as if the labels were Gaussian
    track: Track
    model: Model


def best_seeds(problems: Sequence[RegisterProblem], answers: np.ndarray | None) -> list[Seed]:
    """A few seeds of different kinds, the best first. There are none if no register improves the fit.

    Args:
        problems: the same contrast on each track. The first track is the one without a key.
        answers: the result of the test that is to be improved, at each step of the sample.
    """
    plain = problems[0]
    frames = [EMPTY, *(EMPTY._replace(rate=rate) for rate in _RATES)]
    frames += [EMPTY._replace(rate=_RATES[0], gates=(event,)) for event in plain.terms.switches]
    frames += [EMPTY._replace(resets=(event,)) for event in plain.terms.known_resets]
    limit = seed(plain, EMPTY, has_inputs=False, answers=answers).length - _LEAST_GAIN
    frames_of = {each: frames[:_KEYED_FRAMES] if each.track.key else frames for each in problems}
    first = {each: [seed(each, frame, answers=answers) for frame in frames_of[each]] for each in problems}
    lengths = {problem: min(map(_LENGTH, seeds)) for problem, seeds in first.items()}
    best = min(problems, key=lengths.__getitem__)
    if lengths[best] > limit:
        return []
    seeds = []
    for problem in dict.fromkeys([plain, best]):
        endless, *decayed = (
            first[problem] if answers is None else [seed(problem, each) for each in frames_of[problem]]
        )
        with_resets = sorted([endless, *_with_resets(problem), *_with_windows(problem)], key=_LENGTH)
        seeds += [min(decayed, key=_LENGTH), *with_resets[:2]]
    seeds.sort(key=_LENGTH)
    nothing = seed(plain, EMPTY, has_inputs=False).length
    limit = nothing - _LEAST_SHARE * (nothing - seeds[0].length)
    return [each for each in seeds[:_SEEDS] if each.length <= limit and any(each.model.inputs)]


def seed(
    problem: RegisterProblem, frame: Model, has_inputs: bool = True, answers: np.ndarray | None = None
) -> Seed:
    """The best few terms for a frame, by least squares. A frame is a model with no terms yet."""
    terms = problem.terms
    inputs = terms.inputs if has_inputs else []
    present = problem.present_terms
    blocks = [problem.present(present)]
    if inputs:
        recursion = Recursion(problem, frame)
        totals = recursion.run(frame.constants, recursion.gated(problem.track.inputs), inputs)[1]
        blocks.insert(0, totals[:, N_LIMITS:])
    forced = [inputs.index(term) for term in terms.drifts if term in inputs]
    if answers is not None:
        blocks.append(answers[problem.steps, None])
        forced.append(len(inputs) + len(present))
    columns = np.concatenate(blocks, axis=1, dtype=np.float32)
    columns -= columns.mean(axis=0)
    costs = np.array([*terms.input_costs[: len(inputs)], *map(terms.cost, present), 0]) + CONSTANT_COST
    chosen, length = _forward_selection(columns, problem.wanted, costs[: columns.shape[1]], forced)
    factors = nearest(columns[:, chosen].T.astype(np.float64), problem.wanted)
    by_place = dict(zip(chosen, factors.tolist(), strict=True))
    beside = {term: by_place[place] for place, term in enumerate(present, len(inputs)) if place in by_place}
    added = {term: by_place[place] for place, term in enumerate(inputs) if place in by_place}
    model = frame._replace(inputs=added, present={CONSTANT: 0.0} | beside)
    return Seed(length + problem.cost(frame), problem.track, model)


def _with_resets(problem: RegisterProblem) -> list[Seed]:
    """A seed for each reset, and for the best one together with each of the next."""
    singles = sorted(
        (seed(problem, EMPTY._replace(resets=(each,))) for each in problem.terms.resets), key=_LENGTH
    )
    pairs = [singles[0].model.resets + each.model.resets for each in singles[1 : 1 + _PAIRED_RESETS]]
    return singles + [seed(problem, EMPTY._replace(resets=pair)) for pair in pairs]


def _with_windows(problem: RegisterProblem) -> list[Seed]:
    if problem.track.key or not problem.terms.conditions.is_uneven:
        return []
    gap = float(problem.track.signal((ELAPSED,)).mean())
    return [seed(problem, EMPTY._replace(window=roundest(0.8 * n * gap, 1.2 * n * gap))) for n in _WINDOWS]


def _forward_selection(
    columns: np.ndarray, wanted: np.ndarray, costs: np.ndarray, forced: Sequence[int]
) -> tuple[list[int], float]:
    """The places of the centred columns that save more than they cost, and the resulting length."""
    targets = wanted - wanted.mean()
    whole = (1 + _LEAST_LEFT) * float(targets @ targets) + 1e-300

    def loss_of(explained: np.ndarray) -> np.ndarray:
        return len(wanted) / 2 * np.log(np.maximum(1 - explained / whole, _LEAST_LEFT / 2))

    best = Subset(math.inf if forced else 0.0, [], 0.0)
    for (longer,) in islice(best_subsets(columns.T, targets, costs, loss_of, 1, forced), _MOST_TERMS + 1):
        if longer.price >= best.price:
            break
        best = longer
    return best.places, best.price
