"""Samples of steps, for work that cannot afford them all. Steps are places in runs laid end to end."""

import numpy as np

_GOLDEN = (5**0.5 - 1) / 2
_ENOUGH = 100  # steps of an action; with fewer in a fair sample, it is rare


def sample_stretches(
    starts: np.ndarray,
    eligible: np.ndarray,
    most: int,
    length: int,
    random: np.random.Generator,
    labels: np.ndarray | None = None,
) -> np.ndarray:
    """`most` of the eligible steps in order, or all of them: whole runs, and stretches of the longer ones.

    Stretches are spread evenly over all the runs, and every step is as likely to be taken as any other.

    Args:
        starts: run r is the steps from `starts[r]` to `starts[r + 1]`.
        eligible: whether each step may be taken.
        length: the most eligible steps in one stretch. A run with no more than that is one stretch.
        labels: each step's action. If given, up to half of the room goes first to stretches with rare ones.
    """
    steps = np.flatnonzero(eligible)
    if len(steps) <= most:
        return steps
    stretches = _stretches(np.diff(np.searchsorted(steps, starts)), length)
    sizes = np.bincount(stretches)
    # Any first part of this order is evenly spread, and follows no period of the log.
    order = np.argsort((np.arange(len(sizes)) * _GOLDEN + random.random()) % 1)
    if labels is not None:
        order = _rare_first(order, stretches, labels[steps], most)
    room = np.empty_like(sizes)
    room[order] = most - (np.cumsum(sizes[order]) - sizes[order])
    within = np.arange(len(steps)) - (np.cumsum(sizes) - sizes)[stretches]
    return steps[within < room[stretches]]


def with_earlier_steps(
    chosen: np.ndarray, positions: np.ndarray, eligible: np.ndarray, most: int
) -> np.ndarray:
    """The chosen steps, each after up to `most` ineligible ones that come straight before it in its run.

    `positions` is each step's place within its run.
    """
    earlier = np.arange(chosen[-1] + 1)
    following = chosen[np.searchsorted(chosen, earlier)]
    is_near = following - earlier <= np.minimum(positions[following], most)
    eligible_before: np.ndarray = np.cumsum(eligible) - eligible
    return earlier[is_near & (eligible_before[following] == eligible_before[earlier])]


def keeping_rare(
    labels: np.ndarray, eligible: np.ndarray, most: int, random: np.random.Generator
) -> np.ndarray:
    """About `most` of the eligible steps in order, drawn singly. Only the commonest labels are thinned."""
    steps = np.flatnonzero(eligible)
    if len(steps) <= most:
        return steps
    counts = np.bincount(labels[steps])
    ascending = np.sort(counts)
    room = most - (np.cumsum(ascending) - ascending)
    cap = (room / np.arange(len(ascending), 0, -1)).max()
    return steps[random.random(len(steps)) * counts[labels[steps]] < cap]


def _stretches(run_sizes: np.ndarray, length: int) -> np.ndarray:
    """Each step's stretch, when every run is cut into equal parts of at most `length` steps."""
    parts = -(-run_sizes // length)
    runs = np.repeat(np.arange(len(run_sizes)), run_sizes)
    positions = np.arange(len(runs)) - (np.cumsum(run_sizes) - run_sizes)[runs]
    return (np.cumsum(parts) - parts)[runs] + positions * parts[runs] // run_sizes[runs]


def _rare_first(order: np.ndarray, stretches: np.ndarray, labels: np.ndarray, most: int) -> np.ndarray:
    """The order of the stretches, with some that hold each rare label moved to the front."""
    sizes = np.bincount(stretches)
    totals = np.bincount(labels)
    rare = np.flatnonzero((totals > 0) & (totals * most < _ENOUGH * len(labels)))
    ranks = np.argsort(order)
    by_label = np.split(stretches[np.argsort(labels, kind="stable")], np.cumsum(totals))
    is_urgent = np.zeros(len(sizes), bool)
    for label in rare:
        holding = order[np.unique(ranks[by_label[label]])[:_ENOUGH]]
        filling = np.cumsum(sizes[holding]).searchsorted(most // (2 * len(rare))) + 1
        is_urgent[holding[:filling]] = True
    return order[np.argsort(~is_urgent[order], kind="stable")]
