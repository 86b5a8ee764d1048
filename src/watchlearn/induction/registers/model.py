"""The model that the solver varies: a register, and the present values that it is compared with."""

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
        present: the factor of each term outside the register. `CONSTANT` has minus the threshold.
        resets: events of which any one empties the register.
        gates: events that must all hold for a step to add anything.
        low, high: the register's bounds. A bound that is 0 or infinite is not fitted.
        rate, pace: each step keeps `exp(-rate * pace)` of the register. A rate of 0 is not fitted.
        window: if above 0, the register is a plain sum over this many seconds.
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
        """The places of the constants that are fitted."""
        limits = [place for place, value in enumerate((self.low, self.high, self.rate)) if is_solved(value)]
        return np.array([*limits, *range(N_LIMITS, N_LIMITS + len(self.inputs) + len(self.present))])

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
        """The model without one term, which is given by the place of its factor among the constants."""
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
