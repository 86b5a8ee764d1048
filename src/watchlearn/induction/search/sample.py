"""The part of the runs on which the search works, with each cue's signal over it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from watchlearn.induction.search.families import Proposals
from watchlearn.programs import kernels
from watchlearn.programs.circuit import Circuit, input_column
from watchlearn.programs.cue import Cue
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.columns import offsets_of

FOLDS = 4
_SHORTEST_PIECE = 2_500
_MAX_SIGNALS = 30_000_000  # floats kept before the signals are forgotten and made again on demand


class Sample:
    """The beginnings of some runs, or all of them, end to end. A cue needs a run from its start.

    Attributes:
        steps: the case that each of its steps is.
        is_named: whether the labels are the actions' names, and not some finer division of them.
        by_run: whether whole runs share a fold. Where runs are few, contiguous blocks do.
    """

    def __init__(self, cases: Arrays, labels: np.ndarray, most: int, random: np.random.Generator) -> None:
        self.cases, self.schema = cases, cases.schema
        pieces = _pieces(cases, labels, most, random)
        self.steps = np.concatenate([np.arange(*piece) for piece in pieces])
        self.starts = offsets_of([stop - start for start, stop in pieces])
        self.labels, self.counted = labels[self.steps], cases.weights[self.steps] > 0
        self.is_named = np.array_equal(self.labels, cases.labels[self.steps])
        sizes = np.diff(self.starts)
        self.by_run = len(sizes) >= FOLDS and sizes.max() <= len(self) / 2
        before = np.cumsum(self.counted) - self.counted
        blocks = before * 2 * FOLDS // self.counted.sum()
        self.folds = (np.repeat(np.arange(len(sizes)), sizes) if self.by_run else blocks) % FOLDS
        self._forget()

    def __len__(self) -> int:
        return len(self.steps)

    def signal(self, cue: Cue) -> np.ndarray:
        self._make_room()
        place = self.circuit.place(cue)
        self._compute()
        return self.signals[place]

    def rows(self, families: Sequence[Proposals]) -> np.ndarray:
        """Proposals as rows whose inputs are in `signals`. Their own signals are not kept."""
        self._make_room()
        rows = np.concatenate([family.rows(self.circuit) for family in families])
        self._compute()
        return rows

    def _make_room(self) -> None:
        if self._done * len(self) > _MAX_SIGNALS:
            self._forget()

    def _forget(self) -> None:
        self.circuit, self.signals, self._done = (
            Circuit(self.schema),
            np.zeros((64, len(self)), np.float32),
            0,
        )

    def _compute(self) -> None:
        circuit = self.circuit
        if len(circuit.nodes) > len(self.signals):
            old, self.signals = self.signals, np.empty((2 * len(circuit.nodes), len(self)), np.float32)
            self.signals[: self._done] = old[: self._done]
            self.signals[0] = 0
        for place in range(self._done, len(circuit.nodes)):
            if place in circuit.inputs:
                self.signals[place] = input_column(circuit.inputs[place], self.cases, self.steps)
            else:
                node = np.array(circuit.nodes[place], np.float64)
                kernels.over_runs(node, circuit.tables, self.signals, self.starts, self.signals[place])
        self._done = len(circuit.nodes)


def _pieces(
    cases: Arrays, labels: np.ndarray, most: int, random: np.random.Generator
) -> list[tuple[int, int]]:
    """Ranges of cases that each begin a run. If they must be chosen, those with rare actions are likelier."""
    starts, counted = cases.starts, cases.weights > 0
    totals = np.append(0, np.cumsum(counted))
    # A piece ends with its last counted case, and holds a fair share of those.
    longest = max(most // (len(starts) - 1), min(_SHORTEST_PIECE, most)) if totals[-1] > most else most
    sizes = np.minimum(np.diff(totals[starts]), longest)
    runs = np.flatnonzero(sizes)
    firsts, stops = starts[runs], np.searchsorted(totals, totals[starts[runs]] + sizes[runs])
    if sizes.sum() > most:
        rarity = np.append(0, np.cumsum(counted / np.bincount(labels)[labels]))
        chances = (rarity[stops] - rarity[firsts]) / (stops - firsts)
        order = np.argsort(random.exponential(size=len(runs)) / chances)
        kept = np.sort(order[: np.searchsorted(np.cumsum(sizes[runs][order]), most) + 1])
        firsts, stops = firsts[kept], stops[kept]
    return list(zip(firsts.tolist(), stops.tolist(), strict=True))


def keeping_rare(
    labels: np.ndarray, eligible: np.ndarray, most: int, random: np.random.Generator
) -> np.ndarray:
    """About `most` of the eligible rows, in order. Only the commonest labels are thinned."""
    rows = np.flatnonzero(eligible)
    if len(rows) <= most:
        return rows
    counts = np.bincount(labels[rows])
    ordered = np.sort(counts)
    caps = (most - (np.cumsum(ordered) - ordered)) / np.arange(len(ordered), 0, -1)
    return rows[random.random(len(rows)) * counts[labels[rows]] < caps.max()]
