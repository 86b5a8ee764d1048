"""Growing classification trees, fast enough to cross-validate hundreds of cues a second.

They differ from scikit-learn's trees in three ways. Categories are split by equality. Pruning is by
description length, so there is no setting to tune. A split may also use a column that helps only together
with another.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from watchlearn._base.compiled import in_place, inner
from watchlearn.models.likelihood import groups_length, log_tables
from watchlearn.models.trees.splits import FEW, NO_COLUMN, Training, best_pair, best_split, divide, fill
from watchlearn.models.trees.trees import LEAF, Trees, filled

_MOST_PAIRABLE = 14  # pairs are sought among the last this many columns with few values, since cues come last
_LEAST_PAIRED_ROWS = 16
_MOST_UNPROFITABLE = 2  # a branch stops after this many splits in a row that cost more than they save
_MAX_DEPTH = 64
_BAG_SHARE = 0.7  # of the rows, for one tree of a forest
_COLUMN_SHARE = 0.35  # of the columns, for one node of a forest
# The columns of `nodes`, which has a row for each node of a growing tree. A node's `yes` child follows its
# `no` child. A node's rows are those from FIRST to STOP in every column's order.
_COLUMN, _NO, _FIRST, _STOP, _DEPTH, _UNPROFITABLE = _NODE = range(6)
_THRESHOLD, _LENGTH, _COST = _FIGURES = range(3)  # the last two are the nats of a node's labels and split
_MASK_LENGTH = 4_099  # a prime, so that nodes do not see the same columns


@dataclass(frozen=True, eq=False)
class SortedColumn:
    """A column, sorted once for all the trees that use it."""

    values: np.ndarray  # as `filled` gives them
    order: np.ndarray
    ranks: np.ndarray  # each value's place among the distinct values, capped at FEW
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
        training = self._training
        n_columns = len(self.values)
        room = 2 * np.count_nonzero(rows) + 1
        nodes = np.zeros((room, len(_NODE)), np.int32)
        figures = np.empty((room, len(_FIGURES)))
        counts = np.empty((room, training.n_classes), np.int32)
        order = np.empty((n_columns, len(rows) + 1), np.int32)
        work = np.empty((3, max(len(rows) + 1, FEW * FEW * training.n_classes)), np.int32)
        allowed = np.empty(n_columns, bool)
        size = _grow(
            training,
            rows,
            float(pruning),
            min_split,
            column_mask,
            nodes,
            figures,
            counts,
            order,
            work,
            allowed,
        )
        probabilities = np.empty((size, training.n_classes))
        kept = np.zeros(size, np.int32)
        kept = kept[: _prune(nodes, figures, counts, float(pruning), kept, probabilities)]
        columns = nodes[kept, _COLUMN]
        is_split = columns != LEAF
        thresholds = np.where(is_split, figures[kept, _THRESHOLD], 0.0)
        no = ((2 * is_split.cumsum() - 1) * is_split).astype(np.int32)
        equals = (self._training.nominal[columns] & (columns != LEAF)).astype(np.uint8)
        return Trees(np.zeros(1, np.int32), columns, thresholds, equals, no, no + 1), probabilities[
            : len(kept)
        ]


@in_place
def _grow(
    training: Training,
    rows: np.ndarray,
    pruning: float,
    min_split: int,
    mask: np.ndarray,
    nodes: np.ndarray,
    figures: np.ndarray,
    counts: np.ndarray,
    order: np.ndarray,
    work: np.ndarray,
    allowed: np.ndarray,
) -> int:
    """Grow a tree breadth first, and return its size. `mask` says which columns each node tries first.

    Each node gets its row in `nodes`, in `figures` and in the `counts` of its labels.
    The other arrays are room to work in.
    """
    n_columns = len(order)
    n_classes = training.n_classes
    passes, halves, scratch = work[0], work[1, : 2 * n_classes], work[2]
    nodes[0, _STOP] = _keep_in_order(training.order, rows, order)
    size = 1
    for node in range(len(nodes)):
        if node == size:
            break
        own, labelled = nodes[node], counts[node]
        own[_COLUMN] = LEAF
        first, stop = own[_FIRST], own[_STOP]
        members = order[0, first:stop]
        fill(labelled, n_classes, 0)
        for row in members:
            labelled[training.labels[row]] += 1
        length = figures[node, _LENGTH] = groups_length(labelled, 1, n_classes, training.tables)
        if len(members) < min_split or own[_DEPTH] == _MAX_DEPTH:
            continue
        if labelled[training.labels[members[0]]] == len(members):
            continue

        # The second attempt lets a forest use all columns. For one tree, it tries the best pair's column.
        column, threshold, cost, pays, paired = NO_COLUMN, 0.0, 0.0, False, NO_COLUMN
        for attempt in range(2):
            for each in range(n_columns):
                is_masked = mask[(node * n_columns + each) % len(mask)]
                allowed[each] = each == paired if paired != NO_COLUMN else is_masked or attempt > 0
            column, threshold, cost = best_split(training, order[:, first:stop], allowed, labelled, scratch)
            if column == NO_COLUMN:
                continue
            divide(training, members, column, threshold, passes, halves)
            pays = paired != NO_COLUMN or groups_length(halves, 2, n_classes, training.tables) + cost < length
            if pays or own[_UNPROFITABLE] or len(mask) > 1 or len(members) < _LEAST_PAIRED_ROWS:
                break
            paired, together = best_pair(training, members, scratch)
            if not together + 3 * math.log(n_columns) < length:
                break
        if column == NO_COLUMN or (pruning > 0 and not pays and own[_UNPROFITABLE] >= _MOST_UNPROFITABLE):
            continue

        middle = first
        for each in range(n_columns):
            middle = first + _partition(order[each, first:stop], passes, scratch)
        own[_COLUMN] = column
        own[_NO] = size
        figures[node, _THRESHOLD] = threshold
        figures[node, _COST] = cost
        for child in range(size, size + 2):
            nodes[child, _FIRST] = first if child == size else middle
            nodes[child, _STOP] = middle if child == size else stop
            nodes[child, _DEPTH] = own[_DEPTH] + 1
            nodes[child, _UNPROFITABLE] = 0 if pays else own[_UNPROFITABLE] + 1
        size += 2
    return size


@inner
def _keep_in_order(sorted_rows: np.ndarray, rows: np.ndarray, order: np.ndarray) -> int:
    """Write each column's order of the rows where `rows` is true. Returns their number."""
    kept = 0
    for column in range(len(sorted_rows)):
        kept = 0
        for row in sorted_rows[column]:
            order[column, kept] = row
            kept += rows[row]
    return kept


@inner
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
def _prune(
    nodes: np.ndarray,
    figures: np.ndarray,
    counts: np.ndarray,
    pruning: float,
    kept: np.ndarray,
    probabilities: np.ndarray,
) -> int:
    """Make a leaf of each node whose subtree does not shorten the code. Returns the number of nodes left.

    The remaining nodes are written to `kept`, breadth first. A node's probabilities come from its counts,
    plus one pseudo-count that is shared out by its parent's probabilities.
    """
    for node in range(len(kept) - 1 if pruning > 0 else -1, -1, -1):
        if nodes[node, _COLUMN] != LEAF:
            child = nodes[node, _NO]
            split = figures[child, _LENGTH] + figures[child + 1, _LENGTH] + pruning * figures[node, _COST]
            if split < figures[node, _LENGTH]:
                figures[node, _LENGTH] = split
            else:
                nodes[node, _COLUMN] = LEAF
    n_classes = counts.shape[1]
    size = 1
    for place in range(len(kept)):
        if place == size:
            break
        node = kept[place]
        is_split = nodes[node, _COLUMN] != LEAF
        for label in range(n_classes):
            inherited = probabilities[place, label] if place else 1 / n_classes
            own = (counts[node, label] + inherited) / (nodes[node, _STOP] - nodes[node, _FIRST] + 1)
            probabilities[place, label] = own
            if is_split:
                probabilities[size, label] = probabilities[size + 1, label] = own
        if is_split:
            kept[size] = nodes[node, _NO]
            kept[size + 1] = nodes[node, _NO] + 1
            size += 2
    return size
