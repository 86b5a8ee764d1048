"""A quick look at thousands of cues: how much each tells apart the steps that the present tree confuses."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.induction.search.families import COMPARISON, PRESENT, Proposals
from watchlearn.induction.search.judge import Verdict
from watchlearn.induction.trees.evidence import ALL, EACH, tables
from watchlearn.programs import kernels
from watchlearn.programs.cue import Cue
from watchlearn.runs.columns import offsets_of

_ROWS = 640
_BINS = 16
_LABELS = 6  # in one cell; the rarer ones are merged
_LOGS = np.log(np.maximum(np.arange(2 * _BINS + 3), 1))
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
        self._judge, self._sample = judge, judge.sample
        rows = _contested(leaves, judge.labels, random)
        self.steps, labels = judge.rows[rows], judge.labels[rows]
        self.companions: list[list[Cue]] = [[]]
        views = [_numbered(leaves[rows])]
        for group in dividers if len(rows) else ():
            cells, used = views[0], list[Cue]()
            for cue in group:
                finer = _numbered(cells * len(rows) + _numbered(judge.sample.signal(cue)[self.steps]))
                if cells.max() < finer.max() < len(rows) / _CELL:
                    cells, used = finer, [*used, cue]
            if used:
                views.append(cells)
                self.companions.append(used)
        self._table = tables(len(rows), min(judge.names, _LABELS))
        self._views = _packed(views, labels) if len(rows) else ()
        self._begins = np.isin(self.steps, self._sample.starts)

    def __bool__(self) -> bool:
        return len(self.steps) > 0

    def __call__(self, families: Sequence[Proposals], views: int | None = None) -> np.ndarray:
        """The nats saved by (proposal, delay of 0 or 1 steps, view)."""
        sample = self._sample
        rows = sample.rows(families)
        cells, *members = self._views
        looks = len(self.companions[:views])
        self._judge.work += len(rows) * (0.3 + len(self.steps) / _ROWS * (0.3 + 0.2 * looks))
        return _screen(
            *(rows, sample.circuit.tables, sample.signals, sample.starts, self.steps, self._begins),
            *(cells[: views and views + 1], *members, self._table),
        )


def _packed(views: list[np.ndarray], labels: np.ndarray) -> tuple[np.ndarray, ...]:
    """Where each view's cells begin, where each cell's members begin, the members, and their labels.

    A cell with one label has nothing to save, and is left out.
    """
    counts, sizes, members, local = [], [], [], []
    for cells in views:
        numbers = _local(cells, labels)
        mixed = np.bincount(cells, numbers) > 0
        order = np.argsort(cells, kind="stable")
        members.append(order := order[mixed[cells[order]]])
        counts.append(mixed.sum())
        sizes.append(np.bincount(cells)[mixed])
        local.append(numbers[order])
    packed = (
        offsets_of(counts),
        offsets_of(np.concatenate(sizes)),
        np.concatenate(members),
        np.concatenate(local),
    )
    return tuple(each.astype(np.uint32) for each in packed)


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
def _saving(counts: np.ndarray, bins: int, names: int, table: np.ndarray, total: np.ndarray) -> float:
    """The most that one cell's code shrinks by taking each bin apart, or by one threshold.

    `counts` is (labels, bins), with the bins' sizes in its last row. It is left all zeros.
    """
    each, whole, sizes = table[EACH], table[ALL], counts[_LABELS]
    filled, n, apart = 0, np.uint32(0), 0.0
    total[:] = 0
    for b in range(bins):
        if sizes[b]:
            filled, n, apart = filled + 1, n + sizes[b], apart + whole[sizes[b]]
            for label in range(names):
                total[label] += counts[label, b]
                apart -= each[counts[label, b]]
    best, size, together = apart, np.uint32(0), whole[n]
    for label in range(names):
        together -= each[total[label]]
    for b in range(bins):
        if sizes[b]:
            size += sizes[b]
            length, sizes[b] = _LOGS[filled] + whole[size] + whole[n - size], 0
            for label in range(names):
                total[_LABELS + label] += counts[label, b]
                below, counts[label, b] = total[_LABELS + label], 0
                length -= each[below] + each[total[label] - below]
            best = min(best, length)
    return max(together - best - 1, 0.0)


@kernel
def _screen(
    nodes: np.ndarray,
    machines: np.ndarray,
    signals: np.ndarray,
    starts: np.ndarray,
    steps: np.ndarray,
    begins: np.ndarray,
    views: np.ndarray,
    cells: np.ndarray,
    members: np.ndarray,
    labels: np.ndarray,
    table: np.ndarray,
) -> np.ndarray:
    n = len(steps)
    out, signal = np.zeros((len(nodes), 2, len(views) - 1)), np.empty(signals.shape[1], np.float32)
    values, bins, edges = np.empty(n, np.float32), np.empty(n, np.uint32), np.empty(_BINS, np.float32)
    counts, total = np.zeros((_LABELS + 1, 2 * _BINS + 2), np.uint32), np.empty(2 * _LABELS, np.uint32)
    for c in range(len(nodes)):
        kernels.over_runs(nodes[c], machines, signals, starts, signal)
        present = signals[int(nodes[c, PRESENT])]
        for delay in range(2):
            for i in range(n):
                values[i] = np.nan if delay and begins[i] else signal[np.uint32(steps[i] - delay)]
            if nodes[c, COMPARISON] == kernels.MINUS:
                for i in range(n):
                    values[i] = present[np.uint32(steps[i])] - values[i]
            elif nodes[c, COMPARISON] == kernels.SAME:
                for i in range(n):
                    values[i] = present[np.uint32(steps[i])] == values[i]
            used = _bin(values, bins, edges)
            for view in range(len(views) - 1 if used else 0):
                for cell in range(views[view], views[view + 1]):
                    last = np.uint32(0)
                    for i in range(np.uint64(cells[cell]), np.uint64(cells[cell + 1])):
                        b, last = bins[members[i]], max(last, labels[i])
                        counts[labels[i], b] += 1
                        counts[_LABELS, b] += 1
                    out[c, delay, view] += _saving(counts, used, int(last) + 1, table, total)
    return out
