"""A register's kernel, against a plain loop and its finite differences."""

import math

import numpy as np
import pytest

from watchlearn.induction.registers.recursion import HIGH, LOW, N_LIMITS, RATE, run_register

STEPS = 300
FACTORS = [1.3, -0.7, 0.2]
NUDGE = 1e-6


def followed(terms, paces, resets, constants):
    """The register at each step. The constants are in the order of the kernel's derivatives."""
    values = [0.0]
    for own, pace, is_reset in zip(terms, paces, resets, strict=True):
        kept = 0 if is_reset else values[-1] * math.exp(-constants[RATE] * pace)
        values.append(min(max(kept + own @ constants[N_LIMITS:], constants[LOW]), constants[HIGH]))
    return np.array(values[1:])


@pytest.mark.parametrize("rate", [0, 0.15])
@pytest.mark.parametrize(("low", "high"), [(-math.inf, math.inf), (0, math.inf), (-1.5, 2.5)])
def test_the_values_and_their_derivatives_are_those_of_a_plain_loop(low, high, rate):
    random = np.random.default_rng(0)
    terms = random.normal(size=(STEPS, len(FACTORS)))
    paces = random.uniform(0.2, 2, STEPS)
    resets = random.random(STEPS) < 0.05
    constants = np.array([low, high, rate, *FACTORS], float)
    written = random.permutation(STEPS)[:100]
    places = np.full(STEPS, -1)
    places[written] = range(len(written))

    values = np.full(len(written), np.nan)
    slopes = np.full((len(written) + 1, len(constants)), np.nan)
    kept = np.where(resets, 0, np.exp(-rate * paces))
    run_register(terms @ FACTORS, kept, paces, float(low), float(high), terms, places, values, slopes)

    assert values == pytest.approx(followed(terms, paces, resets, constants)[written])
    for column, nudge in enumerate(NUDGE * np.eye(len(constants))):
        above, below = (followed(terms, paces, resets, constants + each)[written] for each in (nudge, -nudge))
        assert slopes[:-1, column] == pytest.approx((above - below) / (2 * NUDGE), abs=1e-5)
