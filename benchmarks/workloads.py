"""Seeded runs to measure on, and the same cases as rows for libraries that search vectors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

import watchlearn as wl
from watchlearn import vacuum
from watchlearn.runs.action import NAME
from watchlearn.runs.columns import as_categories
from watchlearn.runs.run import steps_of

ACTIONS = 4
_ABSENT = 3.0  # what stands before a run's start; it is far from every scaled value


def continuous(cases: int, features: int = 8, steps: int = 1000, seed: int = 0) -> list[wl.Run]:
    """Runs of independent uniform features, so that no observation repeats and no index can skip a case."""
    random = np.random.default_rng(seed)

    def run(place: int) -> wl.Run:
        observations = random.random((steps, features), np.float32)
        if not place:
            observations[:2] = [[0], [1]]  # so that the training range is the peers' scale
        return wl.Run(observations, random.integers(ACTIONS, size=steps))

    return [run(place) for place in range(cases // steps)]


def zigzag(cases: int, steps: int = 1000, seed: int = 0) -> list[wl.Run]:
    return vacuum.record("zigzag", runs=cases // steps, steps=steps, seed=seed)


def soccer(logs: Sequence[Path]) -> tuple[list[wl.Run], list[wl.Run]]:
    """Runs to store, and every sixteenth log, the last included, to ask about."""
    runs = [run for run in wl.read(list(logs)) if len(run)]
    asked = runs[::-16]
    return [run for run in runs if run not in asked], asked


def first(runs: Sequence[wl.Run], cases: int) -> list[wl.Run]:
    """The runs as far as their first so many steps."""
    kept = []
    for run in runs:
        if cases > 0:
            kept.append(run if len(run) <= cases else run[:cases])
        cases -= len(run)
    return kept


def has_objects(run: wl.Run) -> bool:
    return any(isinstance(value, list) for value in run.observations[0].values())


def table(run: wl.Run) -> np.ndarray:
    """A run's observations as a (steps, features) array."""
    return np.column_stack(list(steps_of(run).columns.values())).astype(np.float32)


def windows(runs: Sequence[wl.Run], k: int, names: Sequence[object]) -> np.ndarray:
    """A row a case, for features from 0 to 1. The L1 distance of two full rows is k * (1 - `k-ordered`).

    Each action is a point half a unit along an axis, either way, which takes half the columns of one-hot.
    """
    axes = np.eye((len(names) + 1) // 2, dtype=np.float32) / 2
    points = dict(zip(names, [*axes, *-axes], strict=False))
    width = (k + 1) // 2 * len(runs[0].features) + k // 2 * len(axes)
    rows = np.empty((sum(map(len, runs)), width), np.float32)
    start = 0
    for run in runs:
        seen = table(run) / len(run.features)
        actions = as_categories(steps_of(run).actions.parts[NAME])
        done = np.array([points.get(name, axes[0] * 0) for name in actions.values])[actions.codes]
        parts = [_earlier(done if d % 2 else seen, (d + 1) // 2) for d in range(k)]
        rows[start : start + len(run)] = np.hstack(parts)
        start += len(run)
    return rows


def _earlier(values: np.ndarray, steps: int) -> np.ndarray:
    return np.pad(values, ((steps, 0), (0, 0)), constant_values=_ABSENT)[: len(values)]
