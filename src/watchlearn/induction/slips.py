"""Slips: logged actions that are not what the expert decided.

A cue on past actions goes wrong after each slip, until its next reset. So cues read a mended past, in which
the likely action replaces each slip. The labels that the search must explain stay as they were logged.
"""

from collections.abc import Callable
from operator import attrgetter

import numpy as np

from watchlearn.induction.sample import Sample
from watchlearn.induction.settings import Settings
from watchlearn.models.likelihood import code_length
from watchlearn.validation.significance import SIGNIFICANT

_LEAST_CELL = 100  # a cell needs this many rows to estimate a rate
_QUANTILE = 0.35  # this quantile of the wrong labels' rates is typical of slips; higher rates may be rules
_LIKE_SLIPS = 3  # a label counts as a slip if its rate is at most this many times that of slips
_ROUNDING = 1e-6  # in a sum of logarithms, which is all that differs where the cells have one size
_MOST_TRIALS = 150  # the most changes that are tried in one run


def errors_look_random(cells: np.ndarray, is_wrong: np.ndarray, settings: Settings) -> bool:
    """Whether errors are few, and spread evenly over some cells of rows, as slips are.

    Errors that come from a missing cue would gather in a few cells, or in small ones.
    """
    if is_wrong.mean() > settings.slip_share:
        return False
    sizes = np.log(np.bincount(cells)[cells])
    shortfalls = sizes.mean() - sizes[is_wrong]
    if shortfalls.sum() > SIGNIFICANT * sizes.std() * np.sqrt(len(shortfalls)) + _ROUNDING:
        return False
    return code_length(0 * cells, is_wrong, 2) < code_length(cells, is_wrong, 2) + settings.margin


def slip_rate(cells: np.ndarray, labels: np.ndarray) -> float:
    """The share of labels that were replaced at random, estimated from large cells of similar rows.

    Slips give every wrong label equally often, while a rare rule gives only one. With two labels the two
    causes look the same, so the rate is 0.
    """
    counts = _counts(cells, labels)
    counts = np.sort(counts[counts.sum(axis=1) >= _LEAST_CELL], axis=1)
    if counts.shape[1] < 3 or not len(counts):
        return 0.0
    wrong = counts[:, :-1].ravel()
    sizes = np.repeat(counts.sum(axis=1), counts.shape[1] - 1)
    order = np.argsort(wrong / sizes)
    typical = order[np.cumsum(sizes[order]).searchsorted(_QUANTILE * sizes.sum())]
    is_slip = wrong / sizes <= _LIKE_SLIPS * wrong[typical] / sizes[typical]
    return float(wrong[is_slip].sum() / sizes[is_slip].sum()) * (counts.shape[1] - 1)


def without_plain_slips(cells: np.ndarray, labels: np.ndarray, rate: float) -> np.ndarray:
    """The labels, with each one that is as rare in its cell as a slip replaced by the cell's commonest."""
    counts = _counts(cells, labels)
    expected = counts.sum(axis=1, keepdims=True) * rate / (counts.shape[1] - 1)
    is_slip = (counts <= _LIKE_SLIPS * expected + 1) & (10 * counts < counts.sum(axis=1, keepdims=True))
    return np.where(is_slip[cells, labels], counts.argmax(axis=1)[cells], labels)


def mended(sample: Sample, answers_of: Callable[[Sample], np.ndarray]) -> Sample:
    """The sample with a past under which a program makes fewer errors, found one step at a time.

    Args:
        answers_of: gives the program's label at each step of a sample.
    """
    restored = _with_helpful_changes(sample, answers_of, attrgetter("labels"))
    return _with_helpful_changes(restored, answers_of, answers_of)


def _with_helpful_changes(
    sample: Sample, answers_of: Callable[[Sample], np.ndarray], offered: Callable[[Sample], np.ndarray]
) -> Sample:
    """Try each offered action in place of the past's, and keep those that help. Runs go in parallel."""
    stretches = sample.stretches

    def errors(each: Sample) -> np.ndarray:
        return np.bincount(stretches, (answers_of(each) != each.labels) & each.counted)

    is_open = np.ones(len(sample), bool)
    least = errors(sample)
    for _ in range(_MOST_TRIALS):
        actions = offered(sample)
        differing = np.flatnonzero(is_open & (actions != sample.done))
        firsts = differing[np.unique(stretches[differing], return_index=True)[1]]
        if not len(firsts):
            break
        is_open[firsts] = False
        changed = sample.done.copy()
        changed[firsts] = actions[firsts]
        counts = errors(sample.with_past(changed))
        if (counts < least).any():
            sample = sample.with_past(np.where((counts < least)[stretches], changed, sample.done))
            least = np.minimum(counts, least)
    return sample


def _counts(cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
    counts = np.zeros((cells.max() + 1, labels.max() + 1))
    np.add.at(counts, (cells, labels), 1)
    return counts
