"""The boundaries that a search starts from: the largest pure regions that one threshold cuts off."""

from typing import NamedTuple

import numpy as np

from watchlearn.induction.formulas.boundary import Boundary, expected_rates
from watchlearn.induction.formulas.examples import Examples
from watchlearn.induction.formulas.library import Library
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic, logic
from watchlearn.programs.operators.arithmetic import ONE

_SEEDED_ROWS = 600
# The shares of the other answer's rows that a cut may include.
_FALSE_POSITIVE_SHARES = np.array([0, 0.004, 0.015, 0.03, 0.05, 0.1])
_MOST_FALSE_POSITIVES = 0.7
_SHARPNESS = 100.0  # log odds per standard deviation of a seed's term
_SEED_WORK = 7_000  # the work of one call of `best_seed`, without that of its library


class Seed(NamedTuple):
    gain: float  # nats, net of the term's cost
    boundary: Boundary


def best_seed(rows: Examples, tested: Cue | None = None) -> Seed:
    """The best region that one threshold cuts off, on a term, an event or the `tested` value."""
    rows.spend(_SEED_WORK)
    places = rows.balanced(_SEEDED_ROWS)[0]
    events = [*rows.events, *map(logic.missing, rows.gapped)]
    library = Library(rows, places, further=[*events, *([tested] if tested else [])])
    wanted = rows.wanted[places]
    # Single precision sorts several times as fast.
    values = np.clip(library.values, -1e38, 1e38).astype(np.float32)
    ordered = {answer: np.sort(values[:, wanted == answer]) for answer in (False, True)}
    counts = {answer: (rows.wanted == answer).sum() / ordered[answer].shape[1] for answer in ordered}
    seeds = []
    for answer in (True, False):
        agrees = rows.wanted == answer
        rates = expected_rates(agrees.mean())
        worths = rates.gains(np.array([True, False])) * (counts[answer], counts[not answer])
        without_cut = max(rates.gains(agrees).sum(), 0)
        # If the other answer is rare, slips make up a large share of its rows, so allow more of them.
        shares = np.minimum(
            _FALSE_POSITIVE_SHARES * max(agrees.sum() / (~agrees).sum() / 2, 1), _MOST_FALSE_POSITIVES
        )
        for sign in (1, -1):
            own = sign * ordered[answer][:, ::sign]
            other = sign * ordered[not answer][:, ::sign]
            gains, thresholds = _cuts(own, other, worths, shares)
            place = int(np.argmax(gains - library.costs))
            boundary = _cut(rows, answer, library.term(place), sign, float(thresholds[place]))
            seeds.append(Seed(float(gains[place] - library.costs[place] - without_cut), boundary))
    return max(seeds, key=lambda seed: seed.gain)


def _cuts(
    own: np.ndarray, other: np.ndarray, worths: np.ndarray, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each term's best gain and threshold, from its sorted values at the rows of each answer."""
    false_positives = np.unique((shares * other.shape[1]).astype(int))
    thresholds = other[:, -1 - false_positives]
    covered = (own[:, None] > thresholds[..., None]).sum(axis=2, dtype=np.int16)
    gains = worths[0] * covered + worths[1] * false_positives
    best = np.arange(len(gains)), gains.argmax(axis=1)
    return gains[best], thresholds[best]


def _cut(rows: Examples, answer: bool, cue: Cue, sign: int, threshold: float) -> Boundary:
    """The region in which a cue, times a sign, is above a threshold."""
    values = sign * rows.column(cue)
    beyond = values[values.astype(np.float32) > threshold]
    middle = (threshold + beyond.min()) / 2 if len(beyond) else threshold
    factors = {ONE: -middle}
    for factor, term in arithmetic.terms_of(cue, sign):
        factors[term] = factors.get(term, 0) + factor
    scale = _SHARPNESS / (values.std() or 1)
    return Boundary(answer, tuple(factors), scale * np.array(list(factors.values())))
