"""Choosing the split of one node of a tree."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from watchlearn._base.compiled import inner
from watchlearn.models.likelihood import ENTROPY, groups_length

FEW = 8  # a column with at most this many values may be one of a pair
NO_COLUMN = -1


class Training(NamedTuple):
    """The rows that trees are grown on."""

    values: np.ndarray  # filled, as (columns, rows)
    order: np.ndarray  # each column's rows, sorted by value
    nominal: np.ndarray  # whether each column is split by equality
    ranks: np.ndarray  # each value's place among its column's distinct ones, up to FEW
    pairable: np.ndarray  # for each column with few values: its place, and the number of its values
    labels: np.ndarray
    n_classes: int
    tables: np.ndarray  # from `log_tables`


@inner
def best_split(
    training: Training, order: np.ndarray, allowed: np.ndarray, counts: np.ndarray, scratch: np.ndarray
) -> tuple[int, float, float]:
    """The column, threshold and description length of the split that leaves the least entropy.

    Args:
        order: the node's rows, sorted by each column.
        allowed: whether each column may be split.
        counts: the node's labels, by class.
    """
    n_columns = len(order)
    least = np.inf
    best = (NO_COLUMN, 0.0, 0.0)
    for column in range(n_columns):
        if allowed[column]:
            entropy, threshold, choices = _best_threshold(training, column, order[column], counts, scratch)
            # A column with many thresholds finds a good one by luck, and is charged for that.
            cost = math.log(n_columns * (choices or 1))
            if entropy + cost < least - 1e-9:
                least = entropy + cost
                best = (column, threshold, cost)
    return best


@inner
def _best_threshold(
    training: Training, column: int, rows: np.ndarray, counts: np.ndarray, part: np.ndarray
) -> tuple[float, float, int]:
    """The least entropy that a split of one column leaves, its threshold, and how many splits there are."""
    values = training.values[column]
    nominal = training.nominal[column]
    labels = training.labels
    n_log_n = training.tables[ENTROPY]
    n = len(rows)
    least = np.inf
    threshold = 0.0
    choices = 0
    value = values[rows[0]]
    if value == values[rows[n - 1]]:
        return least, threshold, choices
    fill(part, len(counts), 0)
    start = 0
    for i in range(n if nominal else n - 1):
        part[labels[rows[i]]] += 1
        following = values[rows[i + 1]] if i + 1 < n else np.inf
        if following == value:
            continue
        choices += 1
        size = i + 1 - start
        entropy = n_log_n[size] + n_log_n[n - size]
        for label in range(len(counts)):
            entropy -= n_log_n[part[label]] + n_log_n[counts[label] - part[label]]
        if entropy < least - 1e-9:
            least = entropy
            middle = value / 2 + following / 2
            threshold = value if nominal or middle >= following else middle
        if nominal:
            fill(part, len(counts), 0)
            start = i + 1
        value = following
    return least, threshold, choices


@inner
def best_pair(training: Training, rows: np.ndarray, counts: np.ndarray) -> tuple[int, float]:
    """Of the pair of columns with the shortest code, the column with fewer values, and the code's length."""
    n_classes = training.n_classes
    ranks = training.ranks
    labels = training.labels
    best = NO_COLUMN
    least = np.inf
    for i in range(len(training.pairable)):
        first, n_first = training.pairable[i, 0], training.pairable[i, 1]
        for j in range(i):
            second, n_second = training.pairable[j, 0], training.pairable[j, 1]
            fill(counts, n_first * n_second * n_classes, 0)
            for row in rows:
                counts[(ranks[first, row] * n_second + ranks[second, row]) * n_classes + labels[row]] += 1
            length = groups_length(counts, n_first * n_second, n_classes, training.tables)
            if length < least:
                least = length
                best = first if n_first <= n_second else second
    return best, least


@inner
def divide(
    training: Training,
    rows: np.ndarray,
    column: int,
    threshold: float,
    passes: np.ndarray,
    halves: np.ndarray,
) -> None:
    """Mark the rows that pass a split, and count the labels of those that fail, then of those that pass."""
    values = training.values[column]
    nominal = training.nominal[column]
    fill(halves, len(halves), 0)
    for row in rows:
        passes[row] = values[row] == threshold if nominal else values[row] > threshold
        halves[passes[row] * training.n_classes + training.labels[row]] += 1


@inner
def fill(counts: np.ndarray, size: int, value: int) -> None:
    """Set the first entries of an array. Assigning to a slice would take several times as long to compile."""
    for place in range(size):
        counts[place] = value
