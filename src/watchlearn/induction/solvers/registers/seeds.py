"""First models. Between resets a register is linear in totals, so least squares finds its main terms."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from watchlearn.induction.solvers.registers.model import CONSTANT, Model, Term
from watchlearn.induction.solvers.registers.problem import CONSTANT_COST, Problem, Recursion
from watchlearn.induction.solvers.registers.recursion import N_LIMITS

_MOST_TERMS = 5  # besides the drifts
_NEGLIGIBLE = 1e-4  # of a column's sum of squares; with less left, it repeats the chosen ones


class Seed(NamedTuple):
    length: float  # as if the labels were Gaussian
    model: Model


def seed(problem: Problem, frame: Model, present: Sequence[Term], has_inputs: bool = True) -> Seed:
    """The best few terms for a frame's resets and decay, by orthogonal least squares."""
    terms = problem.terms
    inputs = terms.inputs if has_inputs else []
    columns = problem.present(present).astype(np.float32)
    if inputs:
        totals = Recursion(problem, frame).run(frame.constants, problem.track.inputs, inputs)[1]
        columns = np.concatenate([totals[:, N_LIMITS:], columns], axis=1, dtype=np.float32)
    costs = np.array([*terms.input_costs[: len(inputs)], *map(terms.cost, present)]) + CONSTANT_COST
    columns -= columns.mean(axis=0)
    forced = [inputs.index(term) for term in terms.drifts if term in inputs]
    chosen, length = _forward_selection(columns, problem.wanted, costs, forced)
    factors = np.linalg.lstsq(columns[:, chosen].astype(np.float64), problem.wanted)[0]
    pairs = list(zip(chosen, factors.tolist(), strict=True))
    model = frame._replace(
        inputs={inputs[place]: factor for place, factor in pairs if place < len(inputs)},
        present={CONSTANT: 0.0}
        | {present[place - len(inputs)]: factor for place, factor in pairs if place >= len(inputs)},
    )
    return Seed(length + problem.cost(frame), model)


def _forward_selection(
    columns: np.ndarray, wanted: np.ndarray, costs: np.ndarray, forced: Sequence[int]
) -> tuple[list[int], float]:
    """The places of the centred columns that pay for themselves, and the description length with them."""
    n_rows = len(wanted)
    residual = (wanted - wanted.mean()).astype(np.float32)
    floor = 0.01 * float(residual @ residual)  # so that an exact fit has a finite length
    squares = np.einsum("ij,ij->j", columns, columns)
    least = _NEGLIGIBLE * squares + 1e-9
    products = residual @ columns
    unexplained = float(residual @ residual) + floor
    basis = np.empty((0, n_rows), np.float32)
    chosen: list[int] = []
    length = 0.0
    for turn in range(len(forced) + _MOST_TERMS):
        explained = np.where(squares > least, products**2 / np.maximum(squares, least), 0)
        gains = -n_rows / 2 * np.log(np.maximum(1 - explained / unexplained, 1e-3)) - costs
        place = forced[turn] if turn < len(forced) else int(gains.argmax())
        if turn >= len(forced) and gains[place] <= 0:
            break
        if squares[place] <= least[place]:
            continue
        direction = columns[:, place] - (basis @ columns[:, place]) @ basis
        direction /= math.sqrt(direction @ direction)
        basis = np.vstack([basis, direction])
        overlaps = direction @ columns
        squares = squares - overlaps**2
        products = products - overlaps * (direction @ residual)
        unexplained = max(unexplained - explained[place], floor)
        length -= gains[place]
        chosen.append(place)
    return chosen, length
