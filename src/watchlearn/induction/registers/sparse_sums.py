"""Short weighted sums of a track's terms that give nearly the same signal as a longer one, by beam search."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from watchlearn.induction.registers.model import CONSTANT, Term
from watchlearn.induction.registers.track import Track

_WIDTH = 12  # the width of the beam
_NEAR = 0.03  # the share of the signal's variance that a sum may leave unexplained
_EXACT = 1e-3  # a sum that leaves less than this share is exact
_NATS = 4.0  # the nats gained by dividing the unexplained variance by e
_NEGLIGIBLE = 1e-4  # a term is redundant if the chosen ones leave less than this share of its variance


class _Sum(NamedTuple):
    length: float
    places: frozenset[int]
    unexplained: float


def sparse_sums(track: Track, signal: np.ndarray, most_terms: int) -> Iterator[dict[Term, float]]:
    """The best sum of each size, if it is close to the signal. Each sum also has a constant term."""
    terms = track.terms
    centred = signal - signal.mean()
    products = (centred @ track.inputs) / len(signal)
    variance = float(centred.var()) or 1.0
    beam = [_Sum(0.0, frozenset(), 1.0)]
    for _ in range(most_terms):
        longer = {each.places: each for start in beam for each in _longer(track, products, variance, start)}
        beam = sorted(longer.values(), key=lambda each: each.length)[:_WIDTH]
        if beam and beam[0].unexplained < _NEAR:
            places = sorted(beam[0].places)
            factors = np.linalg.solve(track.covariances[np.ix_(places, places)], products[places])
            constant = float(signal.mean() - track.inputs[:, places].mean(axis=0) @ factors)
            chosen = [terms.inputs[place] for place in places]
            yield {CONSTANT: constant} | dict(zip(chosen, factors.tolist(), strict=True))
            if beam[0].unexplained < _EXACT:
                return


def _longer(track: Track, products: np.ndarray, variance: float, start: _Sum) -> Iterator[_Sum]:
    """The best sums with one more term."""
    covariances = track.covariances
    costs = track.terms.input_costs
    places = sorted(start.places)
    overlaps = np.linalg.solve(covariances[np.ix_(places, places)], covariances[places])
    own = covariances.diagonal() - (overlaps * covariances[places]).sum(axis=0)
    is_new = own > _NEGLIGIBLE * covariances.diagonal() + 1e-12
    explained = (products - products[places] @ overlaps) ** 2 / np.where(is_new, own, np.inf) / variance
    unexplained = np.maximum(start.unexplained - explained, 0)
    lengths = _NATS * np.log(unexplained + _EXACT) + costs + costs[places].sum()
    for place in np.flatnonzero(is_new)[np.argsort(lengths[is_new], kind="stable")[:_WIDTH]].tolist():
        yield _Sum(lengths[place], start.places | {place}, unexplained[place])
