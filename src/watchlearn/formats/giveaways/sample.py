"""Rows from all over the logs, each beside the row before it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from watchlearn._base.messages import listing
from watchlearn.runs.action import join_actions
from watchlearn.runs.columns import Categories, Objects, Plain, join_plain, offsets_of
from watchlearn.runs.run import Steps

FEW_VALUES = 20
_MOST_RUNS = 500
_ROWS = 2_000
_SWITCHES = 1_000  # further rows where the action changes: only they tell it from the action before
_PRECISION = 1e-6  # of a column's largest value; changes that differ by less are rounding errors


@dataclass(frozen=True, eq=False)
class Signal:
    """A column at the sampled rows. Categories are codes, and a missing value is NaN."""

    name: str
    now: np.ndarray
    before: np.ndarray  # NaN at a run's first row
    categories: tuple[Any, ...] | None  # None for numbers

    @cached_property
    def codes(self) -> np.ndarray:
        """Each row's value as a code from 0. A missing value has one too."""
        return codes_of(self.now)

    @cached_property
    def codes_before(self) -> np.ndarray:
        return codes_of(self.before)

    @cached_property
    def is_discrete(self) -> bool:
        """Whether it has few values, each of which comes several times."""
        count = self.codes.max() + 1
        return bool(5 * count <= len(self.now) and (count <= FEW_VALUES or self.categories is not None))

    @cached_property
    def change(self) -> Signal:
        """How much a number has changed since the row before."""
        unit = 10 ** np.ceil(np.log10(_PRECISION * (np.nanmax(np.abs(self.now), initial=0) or 1)))
        changes = np.rint((self.now - self.before) / unit) * unit
        return Signal(self.name, changes, np.full(len(changes), np.nan), None)

    def spelled(self, values: np.ndarray) -> str:
        """Some of its values as the log has them, for a message."""
        known = values[~np.isnan(values)].tolist()
        if self.categories is None:
            return ", ".join(f"{value:g}" for value in known) or "missing"
        return listing((self.categories[int(code)] for code in known), 4) or "missing"

    def __getitem__(self, rows: np.ndarray | slice) -> Signal:
        return Signal(self.name, self.now[rows], self.before[rows], self.categories)


def codes_of(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def sample_signals(runs: Sequence[Steps]) -> tuple[list[Signal], list[Signal]]:
    """The features and the parts of the action, at the same few thousand rows."""
    random = np.random.default_rng(0)
    runs = [runs[place] for place in _some(np.arange(len(runs)), _MOST_RUNS, random)]
    starts = offsets_of([len(run) for run in runs])
    actions = join_actions([run.actions for run in runs]).parts
    switches = np.zeros(starts[-1], bool)
    for part in actions.values():
        switches[1:] |= np.diff(part.codes if isinstance(part, Categories) else np.nan_to_num(part)) != 0
    rows = np.union1d(
        _some(np.arange(starts[-1]), _ROWS, random), _some(np.flatnonzero(switches), _SWITCHES, random)
    )
    is_first = np.isin(rows, starts)
    pairs = np.column_stack([np.where(is_first, rows, rows - 1), rows]).ravel()
    by_run = np.split(pairs, 2 * np.searchsorted(rows, starts[1:-1]))
    places = [own - start for own, start in zip(by_run, starts, strict=False)]
    features = [_signal(name, _gathered(name, runs, places), is_first) for name in _plain_names(runs)]
    return features, [_signal(name, part[pairs], is_first) for name, part in actions.items()]


def _some(places: np.ndarray, most: int, random: np.random.Generator) -> np.ndarray:
    return places if len(places) <= most else np.sort(random.choice(places, most, replace=False))


def _plain_names(runs: Sequence[Steps]) -> list[str]:
    sets = {name for run in runs for name, column in run.columns.items() if isinstance(column, Objects)}
    return [name for name in dict.fromkeys(name for run in runs for name in run.columns) if name not in sets]


def _gathered(name: str, runs: Sequence[Steps], places: Sequence[np.ndarray]) -> Plain:
    parts: list[Plain] = []
    for run, own in zip(runs, places, strict=True):
        column = run.columns.get(name)
        parts.append(
            column[own] if isinstance(column, np.ndarray | Categories) else np.full(len(own), np.nan)
        )
    return join_plain(parts)


def _signal(name: str, pairs: Plain, is_first: np.ndarray) -> Signal:
    """The signal of a column that holds the row before each sampled row, and then that row."""
    if isinstance(pairs, Categories):
        values = np.where(pairs.codes < 0, np.nan, pairs.codes)
        categories = pairs.values
    else:
        values = np.where(np.isfinite(pairs), pairs, np.nan).astype(np.float64)
        categories = None
    return Signal(name, values[1::2], np.where(is_first, np.nan, values[::2]), categories)
