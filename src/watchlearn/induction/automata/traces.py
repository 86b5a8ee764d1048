"""Runs as sequences of symbols and labels, which is all that a machine is learned from."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from watchlearn._base.compiled import in_place
from watchlearn.runs.columns import offsets_of

UNKNOWN = -1  # the label of a step that is not scored, and the target of a transition that is not decided


@dataclass(frozen=True, eq=False)
class Traces:
    """Runs end to end. Symbols and labels are 32-bit numbers from 0.

    Attributes:
        starts: where each run begins, and where the last ends.
    """

    symbols: np.ndarray
    labels: np.ndarray
    starts: np.ndarray
    n_symbols: int
    n_labels: int

    @classmethod
    def of(cls, symbols: np.ndarray, labels: np.ndarray, starts: np.ndarray) -> Traces:
        n_symbols = int(symbols.max()) + 1
        n_labels = max(int(labels.max()) + 1, 2)
        return cls(symbols.astype(np.int32), labels.astype(np.int32), np.array(starts), n_symbols, n_labels)

    def __len__(self) -> int:
        return len(self.symbols)

    @property
    def n_runs(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def is_last(self) -> np.ndarray:
        """Whether each step ends its run."""
        is_last = np.zeros(len(self), bool)
        is_last[self.starts[1:] - 1] = True
        return is_last

    @cached_property
    def is_scored(self) -> np.ndarray:
        return self.labels != UNKNOWN

    @cached_property
    def n_scored(self) -> int:
        return int(self.is_scored.sum())

    @cached_property
    def surprisals(self) -> np.ndarray:
        """The negative log probability of each label given only the symbol, as (symbols, labels)."""
        counts = self.replay(np.zeros((1, self.n_symbols), np.int32))[1][0, :, :-1] + 0.5
        return -np.log(counts / counts.sum(axis=1, keepdims=True))

    def replay(self, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A machine's transition at each step, and its counts by state, symbol and label (unscored last)."""
        taken = np.empty(len(self), np.int32)
        counts = np.zeros((*targets.shape, self.n_labels + 1), np.int32)
        _replay(
            targets.ravel(), self.n_symbols, self.symbols, self.labels, self.starts, taken, counts.ravel()
        )
        return taken, counts

    def stretches(self, firsts: np.ndarray, stops: np.ndarray) -> Traces:
        """Some ranges of steps, each as a run."""
        starts = offsets_of(stops - firsts)
        steps = np.arange(starts[-1]) + np.repeat(firsts - starts[:-1], stops - firsts)
        return replace(self, symbols=self.symbols[steps], labels=self.labels[steps], starts=starts)

    def transitions(self, targets: np.ndarray) -> np.ndarray:
        """The transition that a machine takes at each step, as `state * n_symbols + symbol`."""
        return self.replay(targets)[0]


@in_place
def _replay(
    targets: np.ndarray,
    n_symbols: int,
    symbols: np.ndarray,
    labels: np.ndarray,
    starts: np.ndarray,
    taken: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Fill `taken` and `counts`. An unknown target stays in its state. Unsigned indices need no checks."""
    width = len(counts) // len(targets)
    for run in range(len(starts) - 1):
        state = 0
        for step in range(np.uint64(starts[run]), np.uint64(starts[run + 1])):
            transition = state * n_symbols + symbols[step]
            taken[step] = transition
            counts[np.uint64(transition * width + (labels[step] if labels[step] >= 0 else width - 1))] += 1
            if targets[np.uint64(transition)] != UNKNOWN:
                state = targets[np.uint64(transition)]
