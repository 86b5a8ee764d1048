"""A register set against present values, as the solver varies it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from watchlearn.induction.registers.recursion import N_LIMITS
from watchlearn.programs.cue import Cue

Term = tuple[Cue, ...]  # a product of numbers and events
CONSTANT: Term = ()


class Model(NamedTuple):
    """The log odds that a test holds: a register that starts at 0, plus a weighted sum of present values.

    Attributes:
        inputs: the factor of each term that the register adds up.
        present: the factor of each term beside the register. That of `CONSTANT` is the threshold's negative.
        resets: events of which any one empties the register.
        gates: events that must all hold for a step to add anything.
        low, high: the bounds. One that is 0 or infinite is not solved for.
        rate, pace: each step keeps `exp(-rate * pace)` of the register. A rate of 0 is not solved for.
        window: if above 0, the register is a plain sum over so many seconds.
    """

    inputs: dict[Term, float]
    present: dict[Term, float]
    resets: tuple[Cue, ...] = ()
    gates: tuple[Cue, ...] = ()
    low: float = -math.inf
    high: float = math.inf
    rate: float = 0.0
    pace: Term = CONSTANT
    window: float = 0.0

    @property
    def constants(self) -> np.ndarray:
        """The bounds and the rate, then the factors of the inputs, then those of the present terms."""
        return np.array([self.low, self.high, self.rate, *self.inputs.values(), *self.present.values()])

    @property
    def free(self) -> np.ndarray:
        """The places of the constants that are solved for."""
        limits = [place for place, value in enumerate((self.low, self.high, self.rate)) if is_solved(value)]
        return np.array([*limits, *range(N_LIMITS, N_LIMITS + len(self.inputs) + len(self.present))])

    @property
    def threshold_place(self) -> int:
        return N_LIMITS + len(self.inputs) + list(self.present).index(CONSTANT)

    @property
    def is_unbounded(self) -> bool:
        return math.isinf(self.low) and math.isinf(self.high)

    def with_constants(self, constants: np.ndarray) -> Model:
        low, high, rate, *factors = constants.tolist()
        inputs = dict(zip(self.inputs, factors, strict=False))
        present = dict(zip(self.present, factors[len(inputs) :], strict=True))
        return self._replace(inputs=inputs, present=present, low=low, high=high, rate=rate)

    def scaled(self, factor: float) -> Model:
        """The model whose scores are a multiple of this one's."""
        low, high = sorted((factor * self.low, factor * self.high))
        return self.with_constants(np.array([low, high, self.rate, *factor * self.constants[N_LIMITS:]]))

    def shifted(self, amount: float) -> Model:
        return self._replace(present=self.present | {CONSTANT: self.present[CONSTANT] + amount})

    def without(self, place: int) -> Model:
        """The model without the term whose factor has some place among the constants."""
        inputs = list(self.inputs.items())
        present = list(self.present.items())
        place -= N_LIMITS
        if place < len(inputs):
            del inputs[place]
        else:
            del present[place - len(inputs)]
        return self._replace(inputs=dict(inputs), present=dict(present))


EMPTY = Model({}, {CONSTANT: 0.0})


def is_solved(limit: float) -> bool:
    return limit != 0 and math.isfinite(limit)
