"""Merging equal cases, so that a clone can store fewer and vote the same."""

import numpy as np

from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.grouping import digest_column


def merged_weights(base: CaseBase, past: np.ndarray, neighbours: int, all_ties: bool) -> np.ndarray:
    """The cases' weights, with 0 for those that can never be among the first `neighbours` of their equals.

    Cases are equal if they agree in as many earlier steps as `past` gives for each. With `all_ties` every one
    of them votes, so the first takes on the weights of those that have its label.
    """
    cases = base.arrays
    if not base.repeats:
        return cases.weights
    voting = np.flatnonzero(cases.weights)
    digests = _digests(base, voting, past[voting])
    if all_ties:
        digest_column(cases.labels[voting], digests)
    order = np.argsort(digests, kind="stable")
    voting = voting[order]
    firsts = digests[order].searchsorted(digests[order])
    spare = np.arange(len(voting)) - firsts >= neighbours
    weights = cases.weights.copy()
    if all_ties:
        np.add.at(weights, voting[firsts[spare]], cases.weights[voting[spare]])
    weights[voting[spare]] = 0
    return weights


def _digests(base: CaseBase, cases: np.ndarray, past: np.ndarray) -> np.ndarray:
    """A hash of each case's observation, and of the observations and actions in its `past` earlier steps."""
    digests = np.zeros(len(cases), np.uint64)
    for back in range(past.max() + 1):
        is_there = past >= back
        steps = np.maximum(cases - back, 0)
        digest_column(np.where(is_there, base.distinct[steps], -1), digests)
        if back:
            digest_column(np.where(is_there, base.arrays.done[steps], -1), digests)
    return digests
