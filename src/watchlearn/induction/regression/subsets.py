"""The best few of many terms, by a beam search in which each subset keeps its Cholesky factor to extend."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from watchlearn.induction.regression.score_test import least_new


class Subset(NamedTuple):
    price: float  # its loss and its terms' costs
    places: list[int]
    explained: float  # of the targets' sum of squares


def best_subsets(
    terms: np.ndarray,
    targets: np.ndarray,
    costs: np.ndarray,
    loss_of: Callable[[np.ndarray], np.ndarray],
    width: int,
    forced: Sequence[int] = (),
) -> Iterator[list[Subset]]:
    """The best subsets of one term, then of two, and so on, each time the cheapest first.

    Args:
        terms: of (terms, rows), centred.
        loss_of: gives the nats of some subsets from what they explain.
        width: of the beam.
        forced: terms that are taken first, as far as they are new.
    """
    members = np.empty((1, 0), int)
    cholesky = np.empty((1, 0, len(terms)))
    products = (terms @ targets.astype(terms.dtype))[None].astype(float)
    left = np.einsum("ij,ij->i", terms, terms)[None].astype(float)
    least = least_new(terms) * left + 1e-12
    explained = np.zeros(1)
    waiting = list(forced)
    while (is_new := left > least).any():
        totals = explained[:, None] + products**2 / np.where(is_new, left, np.inf)
        prices = np.where(is_new, loss_of(totals) + costs + costs[members].sum(axis=1, keepdims=True), np.inf)
        waiting = [place for place in waiting if is_new[0, place]]
        parents, added = (
            (np.zeros(1, int), np.array(waiting[:1])) if waiting else _best(prices, members, width)
        )
        if not len(added):
            return
        members = np.column_stack([members[parents], added])
        explained = totals[parents, added]
        if len(waiting) <= 1:
            yield list(map(Subset, prices[parents, added].tolist(), members.tolist(), explained.tolist()))
        cholesky = cholesky[parents]
        lengths = np.sqrt(left[parents, added])[:, None]
        known = np.einsum("bk,bkm->bm", cholesky[np.arange(len(added)), :, added], cholesky)
        distinct, which = np.unique(added, return_inverse=True)
        row = ((terms[distinct] @ terms.T)[which] - known) / lengths
        cholesky = np.concatenate([cholesky, row[:, None]], axis=1)
        products = products[parents] - row * products[parents, added][:, None] / lengths
        left = left[parents] - row**2


def _best(prices: np.ndarray, members: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The subsets to extend and the terms to add, cheapest first. A set that is reached twice counts once."""
    flat = prices.ravel()
    best = np.argpartition(flat, min(3 * width, len(flat) - 1))[: 3 * width]
    best = best[np.isfinite(flat[best])]
    parents, added = np.divmod(best[np.argsort(flat[best], kind="stable")], prices.shape[1])
    subsets = np.sort(np.column_stack([members[parents], added])).tolist()
    firsts = {tuple(each): place for place, each in reversed(list(enumerate(subsets)))}
    kept = sorted(firsts.values())[:width]
    return parents[kept], added[kept]
