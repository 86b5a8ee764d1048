"""Several runs stored end to end, so that a case is one index."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from watchlearn.runs.action import join_actions
from watchlearn.runs.columns import Column, Objects, offsets_of
from watchlearn.runs.labels import join_labels
from watchlearn.runs.run import EXACT, Run, Steps, run_names, run_of, steps_of
from watchlearn.runs.schema import other_features


@dataclass(frozen=True, eq=False)
class Archive:
    steps: Steps
    starts: np.ndarray  # run r is the cases starts[r] to starts[r + 1]
    names: tuple[str, ...]
    taught: int  # how many of the first runs have labels of their own

    @classmethod
    def of(cls, runs: Sequence[Run]) -> Archive:
        # Taught runs go first: the earlier case wins a tie, and so a taught one does.
        named = sorted(
            zip(run_names(runs), map(steps_of, runs), strict=True), key=lambda pair: pair[1].labels is None
        )
        names, parts = zip(*named, strict=True)
        taught = sum(part.labels is not None for part in parts)
        kinds = {name: kind for part in parts for name, kind in part.kinds.items()}
        exact = {name for name, kind in kinds.items() if kind == EXACT}
        actions = join_actions([part.actions for part in parts], exact)
        labels = [part.actions if part.labels is None else part.labels for part in parts]
        weights = None
        if any(part.weights is not None for part in parts):
            ones = np.ones(max(map(len, parts)), np.float32)
            weights = np.concatenate([ones[: len(p)] if p.weights is None else p.weights for p in parts])
        steps = Steps(
            _join_columns(names, parts, exact),
            actions,
            join_actions(labels, exact) if taught else None,
            weights,
            kinds,
            next((part.reading for part in parts if part.reading), {}),
            _join_times(parts),
            {name: notation for part in parts for name, notation in part.notations.items()},
            next((part.shapes for part in parts if part.shapes), {}),
        )
        return cls(steps, offsets_of([len(part) for part in parts]), names, taught)

    def run(self, place: int) -> Run:
        steps = self.steps[self.starts[place] : self.starts[place + 1]]
        return run_of(steps if place < self.taught else replace(steps, labels=None), self.names[place])

    def locate(self, case: int) -> tuple[int, int]:
        """A case's run, and its step in that run."""
        place = int(np.searchsorted(self.starts, case, side="right")) - 1
        return place, int(case - self.starts[place])


def _join_columns(names: Sequence[str], parts: Sequence[Steps], exact: set[str]) -> dict[str, Column]:
    expected = _plain(parts[0])
    for name, part in zip(names, parts, strict=True):
        lacking = [key for key in expected if key not in part.columns]
        extra = [key for key in _plain(part) if key not in parts[0].columns]
        if lacking or extra:
            raise other_features(name, lacking, extra, names[0])
    # A run in which no object of some type came into view may lack that set.
    return {
        key: join_labels([_column_or_blank(part, key) for part in parts], key, exact)
        for key in dict.fromkeys(key for part in parts for key in part.columns)
    }


def _column_or_blank(steps: Steps, name: str) -> Column:
    return steps.columns[name] if name in steps.columns else np.full(len(steps), np.nan)


def _join_times(parts: Sequence[Steps]) -> np.ndarray | None:
    if all(part.times is None for part in parts):
        return None
    return np.concatenate([np.full(len(p), np.nan) if p.times is None else p.times for p in parts])


def _plain(steps: Steps) -> list[str]:
    return [name for name, column in steps.columns.items() if not isinstance(column, Objects)]
