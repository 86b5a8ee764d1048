"""Growing classification trees, fast enough to cross-validate hundreds of cues a second.

They differ from scikit-learn's where the search needs it. Categories are split by equality. A tree is pruned
by description length, so it has no setting to tune. And it looks for two columns that only help together.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from watchlearn._base.compiled import in_place, kernel
from watchlearn.models.likelihood import code_length, log_tables
from watchlearn.models.trees.splits import FEW, NO_COLUMN, Training, best_pair, best_split, divide
from watchlearn.models.trees.trees import LEAF, Trees, filled

_MOST_PAIRABLE = 14  # the last such columns, which are the cues
_LEAST_PAIRED_ROWS = 16
_MOST_UNPROFITABLE = 2  # splits in a row that do not pay for themselves
_MAX_DEPTH = 64
_BAG_SHARE = 0.7  # of the rows, for one tree of a forest
_COLUMN_SHARE = 0.35  # of the columns, for one node of a forest
_MASK_LENGTH = 4_099  # a prime, so that nodes do not see the same columns


@dataclass(frozen=True, eq=False)
class SortedColumn:
    """A column, sorted once for all the trees that use it."""

    values: np.ndarray  # filled
    order: np.ndarray
    ranks: np.ndarray  # among the distinct values, up to FEW
    n_distinct: int
    nominal: bool

    @classmethod
    def of(cls, values: np.ndarray, nominal: bool) -> SortedColumn:
        values = filled(values)
        order = np.argsort(values).astype(np.int32)
        in_order = values[order]
        places = np.append(0, np.cumsum(in_order[1:] != in_order[:-1]))
        ranks = np.empty(len(values), np.uint8)
        ranks[order] = np.minimum(places, FEW)
        return cls(values, order, ranks, int(places[-1]) + 1, nominal)


class Grower:
    """Grows trees on any subset of some rows."""

    def __init__(
        self,
        columns: Sequence[SortedColumn],
        labels: np.ndarray,
        n_classes: int,
        tables: np.ndarray | None = None,
    ) -> None:
        pairable = [
            (place, each.n_distinct) for place, each in enumerate(columns) if 1 < each.n_distinct <= FEW
        ]
        self.values = np.array([each.values for each in columns])
        self._training = Training(
            self.values,
            order=np.array([each.order for each in columns]),
            nominal=np.array([each.nominal for each in columns]),
            ranks=np.array([each.ranks for each in columns]),
            pairable=np.array(pairable[-_MOST_PAIRABLE:], np.int64).reshape(-1, 2),
            labels=labels.astype(np.int32),
            n_classes=int(n_classes),
            tables=log_tables(len(labels), n_classes) if tables is None else tables,
        )

    def tree(self, rows: np.ndarray, pruning: float = 1.0) -> tuple[Trees, np.ndarray]:
        """A tree of the rows where `rows` is true, and each node's probability of each label.

        A split must save `pruning` times its description length; at 0, none is pruned.
        """
        return self._grown(rows, pruning, 2, np.ones(1, bool))

    def forest(self, rows: np.ndarray, n_trees: int, min_leaf: int, random: np.random.Generator) -> Trees:
        """A random forest of unpruned trees. A node is split if it holds twice `min_leaf` rows."""
        share = max(_COLUMN_SHARE, min(2.5 / len(self.values), 0.8))  # a few columns, however few there are
        trees = []
        for _ in range(n_trees):
            bag = rows & (random.random(len(rows)) < _BAG_SHARE)
            trees.append(self._grown(bag, 0.0, 2 * min_leaf, random.random(_MASK_LENGTH) < share)[0])
        return Trees.join(trees)

    def _grown(
        self, rows: np.ndarray, pruning: float, min_split: int, column_mask: np.ndarray
    ) -> tuple[Trees, np.ndarray]:
        nodes = _grow(self._training, rows, float(pruning), min_split, column_mask)
        columns, thresholds, no, probabilities = _compact(nodes)
        equals = (self._training.nominal[columns] & (columns != LEAF)).astype(np.uint8)
        return Trees(np.zeros(1, np.int32), columns, thresholds, equals, no, no + 1), probabilities


class _Nodes(NamedTuple):
    """A tree as it grows, with an entry a node. A node's `yes` child follows its `no` child."""

    columns: np.ndarray
    thresholds: np.ndarray
    no: np.ndarray
    counts: np.ndarray  # of each label
    lengths: np.ndarray  # the code length of its labels
    costs: np.ndarray  # the description length of its split


@kernel
def _grow(training: Training, rows: np.ndarray, pruning: float, min_split: int, mask: np.ndarray) -> _Nodes:
    """Grow a tree breadth first, and prune it. The cyclic `mask` says which columns each node tries first."""
    order, n_rows = _kept_in_order(training.order, rows)
    n_columns = len(order)
    n_classes = training.n_classes
    room = 2 * n_rows + 1
    nodes = _Nodes(
        np.full(room, LEAF, np.int32),
        np.empty(room),
        np.empty(room, np.int32),
        np.empty((room, n_classes), np.int32),
        np.empty(room),
        np.empty(room),
    )
    # A node's rows are those from `firsts` to `stops` in every column's order.
    firsts = np.zeros(room, np.int32)
    stops = np.full(room, n_rows, np.int32)
    depths = np.zeros(room, np.int32)
    unprofitable = np.zeros(room, np.int32)
    passes = np.empty(len(rows), np.uint8)
    allowed = np.empty(n_columns, np.bool_)
    halves = np.empty(2 * n_classes, np.int32)
    scratch = np.empty(max(n_rows + 1, n_classes), np.int32)
    size = 1
    for node in range(room):
        if node == size:
            break
        first = firsts[node]
        stop = stops[node]
        members = order[0, first:stop]
        counts = nodes.counts[node]
        counts[:] = 0
        for row in members:
            counts[training.labels[row]] += 1
        length = nodes.lengths[node] = code_length(counts, 1, n_classes, training.tables)
        if len(members) < min_split or depths[node] == _MAX_DEPTH:
            continue
        if counts[training.labels[members[0]]] == len(members):
            continue

        own = order[:, first:stop]
        part = scratch[:n_classes]
        for column in range(n_columns):
            allowed[column] = mask[(node * n_columns + column) % len(mask)]
        column, threshold, cost = best_split(training, own, allowed, counts, part)
        if column == NO_COLUMN and len(mask) > 1:
            allowed[:] = True
            column, threshold, cost = best_split(training, own, allowed, counts, part)
        if column == NO_COLUMN:
            continue
        divide(training, members, column, threshold, passes, halves)
        pays = code_length(halves, 2, n_classes, training.tables) + cost < length

        if not pays and not unprofitable[node] and len(mask) == 1 and len(members) >= _LEAST_PAIRED_ROWS:
            paired, together = best_pair(training, members)
            if together + 3 * np.log(n_columns) < length:
                allowed[:] = False
                allowed[paired] = True
                column, threshold, cost = best_split(training, own, allowed, counts, part)
                if column == NO_COLUMN:
                    continue
                divide(training, members, column, threshold, passes, halves)
                pays = True
        if pruning > 0 and not pays and unprofitable[node] >= _MOST_UNPROFITABLE:
            continue

        middle = first
        for each in range(n_columns):
            middle = first + _partition(order[each, first:stop], passes, scratch)
        nodes.columns[node] = column
        nodes.thresholds[node] = threshold
        nodes.costs[node] = cost
        nodes.no[node] = size
        firsts[size] = first
        stops[size] = firsts[size + 1] = middle
        stops[size + 1] = stop
        depths[size] = depths[size + 1] = depths[node] + 1
        unprofitable[size] = unprofitable[size + 1] = 0 if pays else unprofitable[node] + 1
        size += 2
    if pruning > 0:
        _prune(nodes, size, pruning)
    return nodes


@kernel
def _kept_in_order(sorted_rows: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, int]:
    """Each column's order of the rows where `rows` is true, and their number."""
    order = np.empty((len(sorted_rows), len(rows) + 1), np.int32)
    kept = 0
    for column in range(len(sorted_rows)):
        kept = 0
        for row in sorted_rows[column]:
            order[column, kept] = row
            kept += rows[row]
    return order, kept


@in_place
def _partition(rows: np.ndarray, passes: np.ndarray, scratch: np.ndarray) -> int:
    """Move the rows that pass behind the others, keeping each part in order. Returns how many fail."""
    failed = 0
    passed = 0
    for row in rows:
        rows[failed] = scratch[passed] = row
        failed += 1 - passes[row]
        passed += passes[row]
    for place in range(passed):
        rows[failed + place] = scratch[place]
    return failed


@in_place
def _prune(nodes: _Nodes, size: int, pruning: float) -> None:
    """From the bottom up, make a leaf of each node whose subtree does not shorten the code."""
    for node in range(size - 1, -1, -1):
        if nodes.columns[node] != LEAF:
            child = nodes.no[node]
            split = nodes.lengths[child] + nodes.lengths[child + 1] + pruning * nodes.costs[node]
            if split < nodes.lengths[node]:
                nodes.lengths[node] = split
            else:
                nodes.columns[node] = LEAF


@kernel
def _compact(nodes: _Nodes) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The columns, thresholds, `no` children and probabilities of the nodes that pruning left.

    A node's probabilities come from its counts, and one more case that acts as its parent does.
    """
    n_classes = nodes.counts.shape[1]
    grown = np.zeros(len(nodes.columns), np.int32)
    size = 1
    for node in range(len(grown)):
        if node < size and nodes.columns[grown[node]] != LEAF:
            grown[size] = nodes.no[grown[node]]
            grown[size + 1] = grown[size] + 1
            size += 2
    columns = np.full(size, LEAF, np.int32)
    thresholds = np.zeros(size)
    no = np.zeros(size, np.int32)
    probabilities = np.full((size, n_classes), 1 / n_classes)
    child = 1
    for node in range(size):
        counts = nodes.counts[grown[node]]
        total = 1
        for label in range(n_classes):
            total += counts[label]
        for label in range(n_classes):
            probabilities[node, label] = (counts[label] + probabilities[node, label]) / total
        if nodes.columns[grown[node]] != LEAF:
            columns[node] = nodes.columns[grown[node]]
            thresholds[node] = nodes.thresholds[grown[node]]
            no[node] = child
            for label in range(n_classes):
                probabilities[child, label] = probabilities[child + 1, label] = probabilities[node, label]
            child += 2
    return columns, thresholds, no, probabilities
