"""Growing one tree, fast enough to judge hundreds of cues a second.

It differs from scikit-learn's where the search needs it to: categories are split by equality, the tree is
pruned by code length, so it has no setting to tune, and it looks for two columns that only help together.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.induction.trees.evidence import ENTROPY, code_length, tables
from watchlearn.induction.trees.trees import LEAF, Trees, filled

_FEW = 8  # values of a column that may be one of a pair
_PAIRED = 14  # the last such columns, which are the cues
_PATIENCE = 2  # splits in a row that may fail to pay for themselves
_MAX_DEPTH = 64
_BAG, _SEEN = 0.7, 0.35  # in a forest: a tree's share of the rows, and a node's of the columns


@dataclass(frozen=True, eq=False)
class Sorted:
    """A column, sorted once for all the trees that use it."""

    values: np.ndarray
    order: np.ndarray
    ranks: np.ndarray  # among the distinct values, where there are few
    distinct: int
    nominal: bool

    @classmethod
    def of(cls, values: np.ndarray, nominal: bool) -> Sorted:
        values = filled(values)
        order = np.argsort(values).astype(np.int32)
        steps = np.cumsum(np.diff(values[order], prepend=values[order[0]]) != 0)
        ranks = np.empty(len(values), np.uint8)
        ranks[order] = np.minimum(steps, _FEW)
        return cls(values, order, ranks, int(steps[-1]) + 1, nominal)


class Grower:
    """Grows trees on any subset of some rows."""

    def __init__(
        self, columns: Sequence[Sorted], labels: np.ndarray, names: int, table: np.ndarray | None = None
    ) -> None:
        self.values = np.array([each.values for each in columns])
        self._order, self._ranks = np.array([c.order for c in columns]), np.array([c.ranks for c in columns])
        self._nominal = np.array([each.nominal for each in columns])
        few = [f for f, each in enumerate(columns) if 1 < each.distinct <= _FEW][-_PAIRED:]
        self._few = np.array([(f, columns[f].distinct) for f in few], np.int64).reshape(-1, 2)
        self._labels, self._names = labels.astype(np.int32), names
        self._table = tables(len(labels), names) if table is None else table

    def grow(self, rows: np.ndarray, strictness: float = 1.0) -> tuple[Trees, np.ndarray]:
        """A tree of the rows where `rows` is true, and each node's chances of each label.

        A split must pay `strictness` times the nats that it takes to name it; at 0, none is pruned.
        """
        return self._tree(rows, strictness, 2, np.ones(1, bool))

    def forest(self, rows: np.ndarray, trees: int, least: int, random: np.random.Generator) -> Trees:
        """Whole trees on some of the rows. A node sees some columns, and splits if it holds `2 * least`."""
        share = max(_SEEN, min(2.5 / len(self.values), 0.8))
        grown = [
            self._tree(rows & (random.random(len(rows)) < _BAG), 0.0, 2 * least, random.random(4_099) < share)
            for _ in range(trees)
        ]
        return Trees.join([tree for tree, _ in grown])

    def _tree(
        self, rows: np.ndarray, strictness: float, least: int, dice: np.ndarray
    ) -> tuple[Trees, np.ndarray]:
        columns, thresholds, equals, no, chances = _grow(
            *(self.values, self._order, self._nominal, self._ranks, self._few),
            *(self._labels, self._names, rows, self._table, strictness, least, dice),
        )
        return Trees(np.zeros(1, np.int32), columns, thresholds, equals, no, no + 1), chances


@kernel
def _best_split(
    values: np.ndarray,
    order: np.ndarray,
    nominal: bool,
    labels: np.ndarray,
    counts: np.ndarray,
    table: np.ndarray,
    part: np.ndarray,
) -> tuple[float, np.float32, int]:
    """The least entropy that a split of one column leaves, its threshold, and how many splits there were."""
    n, best, threshold, choices, start = len(order), np.inf, np.float32(0), 0, 0
    part[:] = 0
    here = values[order[0]]
    if here == values[order[-1]]:
        return best, threshold, choices
    for i in range(n):
        part[labels[order[i]]] += 1
        following = values[order[i + 1]] if i + 1 < n else np.float32(np.inf)
        if following == here or (i + 1 == n and not nominal):
            continue
        choices += 1
        size = i + 1 - start
        entropy = table[ENTROPY, size] + table[ENTROPY, n - size]
        for label in range(len(counts)):
            entropy -= table[ENTROPY, part[label]] + table[ENTROPY, counts[label] - part[label]]
        if entropy < best - 1e-9:
            middle = np.float32(here / 2 + following / 2)
            best, threshold = entropy, here if nominal or middle >= following else middle
        if nominal:
            part[:], start = 0, i + 1
        here = following
    return best, threshold, choices


@kernel
def _best_pair(
    ranks: np.ndarray, few: np.ndarray, rows: np.ndarray, labels: np.ndarray, names: int, table: np.ndarray
) -> tuple[int, float]:
    """Of the two columns that together give the shortest code, the one with fewer values; and that length."""
    best, length, counts = -1, np.inf, np.empty(_FEW * _FEW * names, np.int32)
    for i in range(len(few)):
        for j in range(i):
            (f, m), (g, n) = (few[i, 0], few[i, 1]), (few[j, 0], few[j, 1])
            counts[: m * n * names] = 0
            for row in rows:
                counts[(ranks[f, row] * n + ranks[g, row]) * names + labels[row]] += 1
            together = code_length(counts, m * n, names, table)
            if together < length:
                best, length = f if m <= n else g, together
    return best, length


@kernel
def _partition(order: np.ndarray, goes: np.ndarray, spare: np.ndarray) -> None:
    """Move the rows that go to `yes` behind the others, keeping each part in order."""
    stay = moved = 0
    for row in order:
        order[stay] = spare[moved] = row
        stay += 1 - goes[row]
        moved += goes[row]
    for i in range(moved):
        order[stay + i] = spare[i]


@kernel
def _grow(
    values: np.ndarray,
    sorted_rows: np.ndarray,
    nominal: np.ndarray,
    ranks: np.ndarray,
    few: np.ndarray,
    labels: np.ndarray,
    names: int,
    rows: np.ndarray,
    table: np.ndarray,
    strictness: float,
    fewest: int,
    dice: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    order, n = np.empty((len(values), len(rows) + 1), np.int32), 0
    for f in range(len(values)):
        n = 0
        for row in sorted_rows[f]:
            order[f, n] = row
            n += rows[row]
    room = 2 * n + 1
    first, stop, depth, debt = 0, 1, 2, 3
    nodes, lengths, prices = np.empty((room, 4), np.int64), np.empty(room), np.empty(room)
    columns, no = np.full(room, LEAF, np.int32), np.empty(room, np.int32)
    thresholds, counts = np.empty(room, np.float32), np.empty((room, names), np.int32)
    goes, spare = np.empty(len(rows), np.uint8), np.empty(n + 1, np.int32)
    part, halves = np.empty(names, np.int32), np.empty(2 * names, np.int32)
    nodes[0, :], nodes[0, stop] = 0, n
    node, size = -1, 1
    while node + 1 < size:
        node += 1
        low, high = nodes[node, first], nodes[node, stop]
        members = order[0, low:high]
        counts[node, :] = 0
        for row in members:
            counts[node, labels[row]] += 1
        lengths[node] = code_length(counts[node], 1, names, table)
        if high - low < fewest or counts[node, labels[members[0]]] == high - low:
            continue
        if nodes[node, depth] == _MAX_DEPTH:
            continue
        best, paired, pays = -1, -1, False
        for attempt in range(2):
            least = np.inf
            for turn in range(2 * len(values)):
                # The columns that the dice rule out get their turn only if no other can split.
                f, late = turn % len(values), turn >= len(values)
                if turn == len(values) and best >= 0 and paired < 0:
                    break
                if (paired < 0 or f == paired) and dice[(node * len(values) + f) % len(dice)] != late:
                    found = _best_split(
                        values[f], order[f, low:high], nominal[f], labels, counts[node], table, part
                    )
                    # A column with many thresholds finds a good one by luck, and is charged for that.
                    price = np.log(len(values) * max(found[2], 1))
                    if found[0] + price < least - 1e-9:
                        least, best, thresholds[node], prices[node] = found[0] + price, f, found[1], price
            if best < 0:
                break
            halves[:] = 0
            for row in members:
                value = values[best, row]
                goes[row] = value == thresholds[node] if nominal[best] else value > thresholds[node]
                halves[goes[row] * names + labels[row]] += 1
            pays = attempt == 1 or code_length(halves, 2, names, table) + prices[node] < lengths[node]
            if pays or high - low < 16 or nodes[node, debt] or len(dice) > 1:
                break
            paired, together = _best_pair(ranks, few, members, labels, names, table)
            if together + 3 * np.log(len(values)) >= lengths[node]:
                break
        if best < 0 or (strictness > 0 and not pays and nodes[node, debt] >= _PATIENCE):
            continue
        middle = low
        for label in range(names):
            middle += halves[label]
        for f in range(len(values)):
            _partition(order[f, low:high], goes, spare)
        columns[node], no[node] = best, size
        for child in range(size, size + 2):
            nodes[child, first], nodes[child, stop] = (low, middle) if child == size else (middle, high)
            nodes[child, depth], nodes[child, debt] = (
                nodes[node, depth] + 1,
                0 if pays else nodes[node, debt] + 1,
            )
        size += 2
    for node in range(size - 1 if strictness > 0 else -1, -1, -1):
        if columns[node] != LEAF:
            split = lengths[no[node]] + lengths[no[node] + 1] + strictness * prices[node]
            columns[node], lengths[node] = (
                columns[node] if split < lengths[node] else LEAF,
                min(split, lengths[node]),
            )
    return _compact(columns[:size], thresholds, no, counts, nominal)


@kernel
def _compact(
    columns: np.ndarray, thresholds: np.ndarray, no: np.ndarray, counts: np.ndarray, nominal: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The nodes that pruning left. A node's chances are its counts, plus one case that acts as its parent."""
    room, names = len(columns), counts.shape[1]
    olds, parents, size, new = np.zeros(room, np.int32), np.zeros(room, np.int32), 1, 0
    kept, children = np.full(room, LEAF, np.int32), np.zeros(room, np.int32)
    limits, equals, chances = np.zeros(room, np.float32), np.zeros(room, np.uint8), np.empty((room, names))
    while new < size:
        old, total = olds[new], 1
        for label in range(names):
            total += counts[old, label]
        for label in range(names):
            chances[new, label] = (
                counts[old, label] + (chances[parents[new], label] if new else 1 / names)
            ) / total
        if columns[old] != LEAF:
            kept[new], limits[new], equals[new] = columns[old], thresholds[old], nominal[columns[old]]
            children[new], olds[size], olds[size + 1] = size, no[old], no[old] + 1
            parents[size] = parents[size + 1] = new
            size += 2
        new += 1
    return kept[:size], limits[:size], equals[:size], children[:size], chances[:size]
