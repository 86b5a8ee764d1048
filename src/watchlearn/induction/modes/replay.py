"""Running a chart over some steps, and the description length of the labels given its modes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from watchlearn._base.compiled import in_place, inner
from watchlearn.induction.modes.chart import MOST_MODES, MOST_TESTS, NO_LABEL, Arc, Chart
from watchlearn.induction.modes.guards import Guards
from watchlearn.induction.objective import softened
from watchlearn.induction.rules.table import Table
from watchlearn.models.likelihood import ALL, EACH, groups_length, log_tables

BEFORE, AFTER, ENTERED, ARC, CAUGHT_UP = range(5)  # the rows of a path
NO_ARC = _NO_MODE = -1
_MOST_CELLS = 40
_SCALE = 2_000  # nats of errors, past which they are `softened`
_CATCHING_UP_NATS = 4.0
_KEY_NATS = 5.0
_RULE_NATS = 8.0  # for a label that depends on more than the mode
_MODE_NATS = 5.0
_STEP_WORK = 0.015
_CHART_WORK = 90


class Outcomes(NamedTuple):
    """The pairs of a context's cell and a label that occur, in the order of their cells."""

    of_steps: np.ndarray  # each step's pair; one past the last at a step that is not scored
    cells: np.ndarray
    labels: np.ndarray


class Replay:
    """Scores charts on the first steps of a table's sample.

    A chart that lacks a transition would be wrong until chance set it right, and no edit would gain much. So
    where the log shows another label than its mode does, it *catches up*: it pays, and moves to a mode with
    that label.

    Args:
        keys: the signals that a context may be made of.
        shown: the label to catch up with at each step, or `NO_LABEL`.
    """

    def __init__(
        self, table: Table, guards: Guards, keys: Sequence[np.ndarray], shown: np.ndarray, n_steps: int
    ) -> None:
        rows = table.rows
        self.guards = guards
        self.keys = keys
        self._budget = table.budget
        self.shown = shown[:n_steps]
        self.labels = np.full(len(self.shown), NO_LABEL)
        is_taken = rows.steps < n_steps
        self.labels[rows.steps[is_taken]] = rows.labels[is_taken]
        self.starts = np.unique(rows.sample.starts.clip(max=n_steps))
        self._slips_length = table.slips_length * is_taken.mean()
        self._tables = log_tables(len(self.labels), len(rows.classes))
        self._pooled = np.zeros((2, len(rows.classes)), np.int64)
        self._path = np.empty((5, len(self.labels)), np.int32)
        self._chart_of_path: Chart | None = None
        self._exits = np.empty((MOST_MODES, 64), np.int64)
        self.outcomes = cache(self._outcomes_of)
        self._encoded = lru_cache(1 << 12)(self._encode)

    def length(self, chart: Chart) -> float:
        """The nats of a chart, and of the labels given it. The search minimises this."""
        labels = self.labels_length(chart)
        unexplained = max(labels - self._slips_length, 0)
        length = labels - unexplained + softened(unexplained, _SCALE) if unexplained < math.inf else math.inf
        length += _KEY_NATS * len(chart.context) + _MODE_NATS * chart.n_modes
        naming = math.log(chart.n_modes)
        every = chart.all_modes
        for arc in chart.arcs:
            # Sources are named one by one, or as all but some.
            n_sources = min(arc.sources.bit_count(), (arc.sources ^ every).bit_count() + 0.5)
            length += self._encoded(arc)[1] + naming * (1 + n_sources)
        return length

    def labels_length(self, chart: Chart) -> float:
        """The nats of the labels, given a chart's context and its modes before and after each step."""
        outcomes = self.outcomes(chart.context)
        if outcomes.cells[-1] >= _MOST_CELLS or len(chart.arcs) >= self._exits.shape[1]:
            return math.inf
        self._budget.spend(_CHART_WORK + _STEP_WORK * len(self.labels))
        counts = np.zeros((chart.n_modes, chart.n_modes, len(outcomes.cells) + 1), np.int32)
        arcs = np.frombuffer(b"".join([self._encoded(arc)[0] for arc in chart.arcs]))
        n_caught_up = _follow(
            arcs.reshape(-1, 3 + 4 * MOST_TESTS),
            np.array(chart.shown),
            chart.start,
            self.guards.values,
            self.guards.is_since_entry,
            self.starts,
            self.shown,
            outcomes.of_steps,
            self._exits,
            counts,
            self._path,
        )
        self._chart_of_path = chart
        length = _labels_length(counts, outcomes.cells, outcomes.labels, self._tables, self._pooled)
        return length + _CATCHING_UP_NATS * n_caught_up

    def path(self, chart: Chart) -> np.ndarray:
        """What a chart does at each step, in these rows.

        `BEFORE`, `AFTER`: the mode before and after the step's transition.
        `ENTERED`: the step at which the first of those was entered.
        `ARC`: the place of the transition, or `NO_ARC`.
        `CAUGHT_UP`: the mode that the step ends in, which is `AFTER` unless the chart had to catch up.
        """
        if chart != self._chart_of_path:
            self.labels_length(chart)
        return self._path.copy()

    def _encode(self, arc: Arc) -> tuple[bytes, float]:
        """An arc as the kernel takes it, and the nats of its guard."""
        row = np.zeros(3 + 4 * MOST_TESTS)
        numbers = [arc.sources, arc.target, len(arc.tests), *(each for test in arc.tests for each in test)]
        row[: len(numbers)] = numbers
        return row.tobytes(), 1 + sum(map(self.guards.cost, arc.tests))

    def _outcomes_of(self, context: frozenset[int]) -> Outcomes:
        is_scored = self.labels != NO_LABEL
        cells = np.zeros(np.count_nonzero(is_scored), np.int64)
        for place in sorted(context):
            key = np.unique(self.keys[place][: len(is_scored)][is_scored], return_inverse=True)[1]
            cells = np.unique(cells * (key.max() + 1) + key, return_inverse=True)[1]
        pairs, places = np.unique(cells * self._pooled.shape[1] + self.labels[is_scored], return_inverse=True)
        of_steps = np.full(len(is_scored), len(pairs))
        of_steps[is_scored] = places
        return Outcomes(of_steps, *np.divmod(pairs, self._pooled.shape[1]))


@in_place
def _follow(
    arcs: np.ndarray,
    shown: np.ndarray,
    start: int,
    values: np.ndarray,
    is_since_entry: np.ndarray,
    starts: np.ndarray,
    logged: np.ndarray,
    outcomes: np.ndarray,
    exits: np.ndarray,
    counts: np.ndarray,
    path: np.ndarray,
) -> int:
    """Fill `path`, and count the outcomes for each pair of modes. Returns how often it had to catch up.

    Args:
        arcs: a row for each, with its sources, its target, the number of its tests, and those.
        exits: working space, for the arcs that leave each mode.
    """
    for mode in range(len(shown)):
        n_exits = 0
        for arc in range(len(arcs)):
            exits[mode, n_exits] = arc
            n_exits += int(arcs[arc, 0]) >> mode & 1
        exits[mode, n_exits] = NO_ARC
    n_caught_up = 0
    for run in range(len(starts) - 1):
        mode = start
        entered = starts[run]
        for step in range(np.uint64(starts[run]), np.uint64(starts[run + 1])):
            before = np.uint64(mode)
            taken = NO_ARC
            for place in range(np.uint64(len(arcs))):
                taken = exits[before, place]
                if taken == NO_ARC:
                    break
                row = np.uint64(taken)
                holds = True
                for first in range(np.uint64(3), np.uint64(3 + 4 * arcs[row, 2]), np.uint64(4)):
                    column = np.uint64(arcs[row, first])
                    value = values[step, column]
                    if is_since_entry[column]:
                        value -= values[np.uint64(entered), column] if entered != np.int64(step) else np.nan
                    is_within = (arcs[row, first + 1] <= value) & (value <= arcs[row, first + 2])
                    holds &= is_within == (arcs[row, first + 3] > 0)
                if holds:
                    mode = int(arcs[row, 1])
                    break
                taken = NO_ARC
            counts[np.uint64(mode), before, np.uint64(outcomes[step])] += 1
            path[BEFORE, step] = before
            path[AFTER, step] = mode
            path[ENTERED, step] = entered
            path[ARC, step] = taken
            has_moved = taken != NO_ARC
            label = logged[step]
            if label != NO_LABEL and shown[mode] != NO_LABEL and shown[mode] != label:
                found = _showing(label, before, arcs, shown)
                if found != _NO_MODE:
                    n_caught_up += 1
                    has_moved = found != before
                    mode = found
            path[CAUGHT_UP, step] = mode
            entered = np.int64(step) if has_moved else entered
    return n_caught_up


@inner
def _showing(label: int, left: np.uint64, arcs: np.ndarray, shown: np.ndarray) -> int:
    """A mode with some label: the one that was just left, or else one that it leads to, or else any."""
    mode = int(np.int64(left))
    if shown[mode] == label:
        return mode
    for arc in range(len(arcs)):
        if int(arcs[arc, 0]) >> mode & 1 and shown[int(arcs[arc, 1])] == label:
            return int(arcs[arc, 1])
    for other in range(len(shown)):
        if shown[other] == label:
            return other
    return _NO_MODE


@in_place
def _labels_length(
    counts: np.ndarray, cells: np.ndarray, labels: np.ndarray, tables: np.ndarray, pooled: np.ndarray
) -> float:
    """The code length of the labels in each mode. It heeds the mode before, and the cell, only if that pays.

    Args:
        counts: of (modes after, modes before, outcomes).
        pooled: working space, all zeros: the labels' counts in one mode, and in one pair of modes.
    """
    length = 0.0
    for mode in range(len(counts)):
        by_pair = _RULE_NATS
        for before in range(len(counts)):
            by_cell = _RULE_NATS
            in_cell = 0
            for outcome in range(len(cells)):
                count = counts[mode, before, outcome]
                pooled[0, labels[outcome]] += count
                pooled[1, labels[outcome]] += count
                in_cell += count
                by_cell -= tables[EACH, count]
                if outcome + 1 == len(cells) or cells[outcome + 1] != cells[outcome]:
                    by_cell += tables[ALL, in_cell]
                    in_cell = 0
            by_pair += min(by_cell, groups_length(pooled[1], 1, pooled.shape[1], tables))
            pooled[1] = 0
        length += min(by_pair, groups_length(pooled[0], 1, pooled.shape[1], tables))
        pooled[0] = 0
    return length
