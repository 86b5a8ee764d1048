"""A quick first look at thousands of cues: how much each tells apart the steps that the present tree confuses."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.memory import kernels
from watchlearn.memory.cue import Cue
from watchlearn.memory.evidence import ALL, EACH, code_length, tables
from watchlearn.memory.families import COMPARISON, PRESENT, Proposals
from watchlearn.memory.judge import Verdict

_ROWS = 640
_BINS = 16
_LABELS = 6  # in one cell; the rarer ones are merged
_CELL = 10  # the least mean size of the cells of a finer view


class Screen:
    """Scores cues within cells of steps that look alike, in several views.

    The first view's cells are the tree's leaves. A cue that matters only together with another column says
    nothing there, so each further view divides the leaves by some columns with few values.

    Attributes:
        companions: for each view, the columns that divide its cells.
    """

    def __init__(
        self, verdict: Verdict, dividers: Sequence[Sequence[Cue]], random: np.random.Generator
    ) -> None:
        judge, (_, leaves) = verdict.judge, verdict.fitted
        self._sample = judge.sample
        rows = _contested(leaves, judge.labels, random)
        self.steps, labels = judge.rows[rows], judge.labels[rows]
        self.companions: list[list[Cue]] = [[]]
        views = [_numbered(leaves[rows])]
        for group in dividers if len(rows) else ():
            cells, used = views[0], []
            for cue in group:
                finer = _numbered(cells * 16 + judge.column(cue).ranks[rows])
                if cells.max() < finer.max() < len(rows) / _CELL:
                    cells, used = finer, [*used, cue]
            if used:
                views.append(cells)
                self.companions.append(used)
        self._names = min(judge.names, _LABELS)
        self._orders = np.array([np.argsort(cells, kind="stable") for cells in views], np.int32)
        self._cells = np.array([np.sort(cells) for cells in views], np.int32)
        self._labels = np.array(
            [_local(cells, labels)[o] for cells, o in zip(views, self._orders, strict=True)], np.int32
        )
        self._table = tables(len(rows), self._names)
        self._begins = np.isin(self.steps, self._sample.starts)

    def __bool__(self) -> bool:
        return len(self.steps) > 0

    def __call__(self, families: Sequence[Proposals], views: int | None = None) -> np.ndarray:
        """The nats saved by (proposal, delay of 0 or 1 steps, view)."""
        sample = self._sample
        rows = sample.rows(families)
        return _screen(
            *(rows, sample.circuit.tables, sample.signals, sample.starts, self.steps, self._begins),
            *(self._orders[:views], self._cells, self._labels, self._names, self._table),
        )


def _numbered(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_inverse=True)[1]


def _contested(leaves: np.ndarray, labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Rows whose leaf holds other actions too. If there are many, the more surprising are likelier."""
    pairs = _numbered(leaves.astype(np.int64) * (labels.max() + 1) + labels)
    surprise = 1 - np.bincount(pairs)[pairs] / np.bincount(leaves)[leaves]
    rows = np.flatnonzero(surprise)
    return np.sort(rows[np.argsort(random.random(len(rows)) / surprise[rows])[:_ROWS]])


def _local(cells: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Labels numbered within each cell, commonest first."""
    if not len(cells):
        return labels
    counts = np.zeros((cells.max() + 1, labels.max() + 1), np.int64)
    np.add.at(counts, (cells, labels), 1)
    ranks = np.argsort(np.argsort(-counts, axis=1, kind="stable"), axis=1)
    return np.minimum(ranks[cells, labels], _LABELS - 1)


@kernel
def _bin(values: np.ndarray, bins: np.ndarray, edges: np.ndarray) -> int:
    """Number the values in their order, 0 for a missing one, and say how many bins that took."""
    low, high, whole = np.float32(np.inf), np.float32(-np.inf), True
    for value in values:
        low, high = value if value < low else low, value if value > high else high
        whole &= not value > np.floor(value)
    if not low <= high:
        return 0
    if whole and high - low < 2 * _BINS:
        for i in range(len(values)):
            bins[i] = np.int32(values[i] - low + 1 if values[i] >= low else 0)
        return int(high - low) + 2
    # Some of the values themselves are the edges, which puts the bins where the values are.
    for e in range(_BINS):
        edges[e] = values[e * len(values) // _BINS]
    for i in range(len(values)):
        bins[i] = values[i] >= low
    for e in range(_BINS):
        edge = edges[e]
        for i in range(len(values)):
            bins[i] += values[i] > edge
    return _BINS + 2


@kernel
def _saving(counts: np.ndarray, bins: int, names: int, table: np.ndarray, sums: np.ndarray) -> float:
    """The most that one cell's code shrinks by taking each bin apart, or by one threshold."""
    total, below, filled, n, apart = sums[0], sums[1], 0, 0, 0.0
    for label in range(names):
        total[label] = below[label] = 0
    for b in range(bins):
        size = 0
        for label in range(names):
            count = counts[b * names + label]
            total[label] += count
            size += count
            apart -= table[EACH, count]
        apart += table[ALL, size]
        filled += size > 0
        n += size
    best, size, price = apart, 0, np.log(filled) if filled > 2 else 0.0
    for b in range(bins - 1 if filled > 2 else 0):
        length = price
        for label in range(names):
            below[label] += counts[b * names + label]
            size += counts[b * names + label]
            length -= table[EACH, below[label]] + table[EACH, total[label] - below[label]]
        best = min(best, length + table[ALL, size] + table[ALL, n - size])
    return max(code_length(total, 1, names, table) - best - 1, 0.0)


@kernel
def _screen(
    nodes: np.ndarray,
    machines: np.ndarray,
    signals: np.ndarray,
    starts: np.ndarray,
    steps: np.ndarray,
    begins: np.ndarray,
    orders: np.ndarray,
    cells: np.ndarray,
    labels: np.ndarray,
    names: int,
    table: np.ndarray,
) -> np.ndarray:
    n = len(steps)
    out, signal = np.zeros((len(nodes), 2, len(orders))), np.empty(signals.shape[1], np.float32)
    values, bins, edges = np.empty(n, np.float32), np.empty(n, np.int32), np.empty(_BINS, np.float32)
    counts, sums = np.zeros((2 * _BINS + 2) * names, np.int32), np.empty((2, names), np.int32)
    for c in range(len(nodes)):
        kernels.over_runs(nodes[c], machines, signals, starts, signal)
        for delay in range(2):
            for i in range(n):
                values[i] = np.nan if delay and begins[i] else signal[steps[i] - delay]
            present = signals[int(nodes[c, PRESENT])]
            if nodes[c, COMPARISON] == kernels.MINUS:
                for i in range(n):
                    values[i] = present[steps[i]] - values[i]
            elif nodes[c, COMPARISON] == kernels.SAME:
                for i in range(n):
                    values[i] = present[steps[i]] == values[i]
            used = _bin(values, bins, edges)
            for view in range(len(orders) if used else 0):
                for i in range(n):
                    counts[bins[orders[view, i]] * names + labels[view, i]] += 1
                    if i + 1 == n or cells[view, i + 1] != cells[view, i]:
                        out[c, delay, view] += _saving(counts, used, names, table, sums)
                        for at in range(used * names):
                            counts[at] = 0
    return out
