"""Where a chart takes its transitions, and where it errs."""

from __future__ import annotations

from functools import cache, cached_property

import numpy as np

from watchlearn.induction.modes.chart import MOST_MODES, NO_LABEL, Chart, Test
from watchlearn.induction.modes.replay import AFTER, ARC, BEFORE, CAUGHT_UP, ENTERED, NO_ARC, Replay


class Followed:
    """A chart on a replay's steps.

    Attributes:
        path: as `Replay.path` gives it.
        firings: the steps that take an arc, by its place.
    """

    def __init__(self, replay: Replay, chart: Chart) -> None:
        self.replay = replay
        self.chart = chart
        self.path = path = replay.path(chart)
        self._deciding: dict[tuple[int, Test], np.ndarray] = {}
        self._right = cache(lambda label: np.flatnonzero((replay.labels == label) & ~self.is_wrong))
        self.firings = cache(lambda place: np.flatnonzero(path[ARC] == place))

    @cached_property
    def is_wrong(self) -> np.ndarray:
        """Whether each step's label is not the commonest for its modes and cell, or made it catch up."""
        of_steps, cells, _ = self.replay.outcomes(self.chart.context)
        pairs = self.path[BEFORE] * MOST_MODES + self.path[AFTER]
        width = len(cells) + 1
        counts = np.bincount(pairs * width + of_steps, minlength=MOST_MODES**2 * width).reshape(-1, width)
        most = np.maximum.reduceat(counts[:, :-1], np.flatnonzero(np.diff(cells, prepend=-1)), axis=1)
        counts[:, :-1] -= most[:, cells]
        return (counts[pairs, of_steps] < 0) | (self.path[CAUGHT_UP] != self.path[AFTER])

    def deciding_values(self, place: int, test: Test) -> np.ndarray:
        """A test's distinct values, in order, at the steps where it decides whether an arc is taken."""
        if (place, test) not in self._deciding:
            arc = self.chart.arcs[place]
            taken = self.path[ARC]
            is_open = (arc.sources >> self.path[BEFORE] & 1 > 0) & ((taken == NO_ARC) | (taken >= place))
            for other in set(arc.tests) - {test}:
                values = self.replay.guards.at_all_steps(other.column, self.path[ENTERED])
                is_open &= ((other.low <= values) & (values <= other.high)) == other.is_wanted
            values = self.replay.guards.at_all_steps(test.column, self.path[ENTERED])
            self._deciding[place, test] = np.unique(values[is_open & np.isfinite(values)])
        return self._deciding[place, test]

    def right_like(self, step: int) -> np.ndarray:
        """The steps with the same label as one at which the chart is right; or else that step alone."""
        steps = self._right(self.replay.labels.item(step))
        return steps if len(steps) else np.array([step])

    @cached_property
    def first_errors(self) -> np.ndarray:
        """The steps at which a stretch of errors begins."""
        return np.flatnonzero(self.is_wrong & ~np.roll(self.is_wrong, 1))

    @property
    def error_rate(self) -> float:
        return float(self.is_wrong.sum() / max(np.count_nonzero(self.replay.labels != NO_LABEL), 1))

    @cached_property
    def modes_in_order(self) -> list[int]:
        """The modes in the order in which the steps first meet them."""
        return list(dict.fromkeys([self.chart.start, *self.path[AFTER].tolist(), *range(self.chart.n_modes)]))
