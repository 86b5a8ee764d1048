"""Several runs stored end to end, so that a case is one index."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from watchlearn.runs.action import Actions, join_actions
from watchlearn.runs.columns import Column, Objects, offsets_of
from watchlearn.runs.labels import join_columns
from watchlearn.runs.notation import check_unit
from watchlearn.runs.run import EXACT, Run, Steps, run_names, run_of, steps_of
from watchlearn.runs.schema import other_features


@dataclass(frozen=True, eq=False)
class Archive:
    """Several runs as one sequence of steps, with their bounds and names."""

    steps: Steps
    starts: np.ndarray  # run r is the cases starts[r] to starts[r + 1]
    names: tuple[str, ...]
    taught: int  # how many of the first runs have labels of their own

    @classmethod
    def of(cls, runs: Sequence[Run]) -> Archive:
        """The runs joined, taught ones first: the earlier case wins a tie, and so a taught one does."""
        named = zip(run_names(runs), map(steps_of, runs), strict=True)
        names, parts = zip(*sorted(named, key=lambda pair: pair[1].labels is None), strict=True)
        taught = sum(part.labels is not None for part in parts)
        return cls(_join_steps(names, parts), offsets_of([len(part) for part in parts]), names, taught)

    def run(self, place: int) -> Run:
        """One of the runs, counted from 0."""
        steps = self.steps[self.starts[place] : self.starts[place + 1]]
        return run_of(steps if place < self.taught else replace(steps, labels=None), self.names[place])

    def locate(self, case: int) -> tuple[int, int]:
        """A case's run, and its step in that run."""
        place = int(np.searchsorted(self.starts, case, side="right")) - 1
        return place, int(case - self.starts[place])


def _join_steps(names: Sequence[str], parts: Sequence[Steps]) -> Steps:
    kinds = {name: kind for part in parts for name, kind in part.kinds.items()}
    exact = {name for name, kind in kinds.items() if kind == EXACT}
    return Steps(
        _join_columns(names, parts, exact),
        join_actions([part.actions for part in parts], exact),
        labels=_join_labels(parts, exact),
        weights=_join_weights(parts),
        kinds=kinds,
        reading=next((part.reading for part in parts if part.reading), {}),
        times=_join_times(parts),
        notations=_join_notations(names, parts),
        shapes=next((part.shapes for part in parts if part.shapes), {}),
    )


def _join_labels(parts: Sequence[Steps], exact: set[str]) -> Actions | None:
    if all(part.labels is None for part in parts):
        return None
    return join_actions([part.actions if part.labels is None else part.labels for part in parts], exact)


def _join_weights(parts: Sequence[Steps]) -> np.ndarray | None:
    if all(part.weights is None for part in parts):
        return None
    return np.concatenate([np.ones(len(p), np.float32) if p.weights is None else p.weights for p in parts])


def _join_notations(names: Sequence[str], parts: Sequence[Steps]) -> dict[str, dict[str, Any]]:
    """How each feature was written in any of the runs. Two units for one feature are refused."""
    joined: dict[str, dict[str, Any]] = {}
    for where, part in zip(names, parts, strict=True):
        for name, notation in part.notations.items():
            known = joined.get(name, {})
            check_unit(where, name, notation.get("unit", ""), known.get("unit", ""))
            missing = sorted({*known.get("missing", ()), *notation.get("missing", ())})
            joined[name] = {**notation, **known, "missing": missing}
    return joined


def _join_columns(names: Sequence[str], parts: Sequence[Steps], exact: set[str]) -> dict[str, Column]:
    expected = _plain(parts[0])
    for name, part in zip(names, parts, strict=True):
        lacking = [key for key in expected if key not in part.columns]
        extra = [key for key in _plain(part) if key not in parts[0].columns]
        if lacking or extra:
            raise other_features(name, lacking, extra, names[0])
    # A run in which no object of some type came into view may lack that set.
    return {
        key: join_columns([_column_or_blank(part, key) for part in parts], key, exact)
        for key in dict.fromkeys(key for part in parts for key in part.columns)
    }


def _column_or_blank(steps: Steps, name: str) -> Column:
    return steps.columns[name] if name in steps.columns else np.full(len(steps), np.nan)


def _join_times(parts: Sequence[Steps]) -> np.ndarray | None:
    if all(part.times is None for part in parts):
        return None
    return np.concatenate([np.full(len(p), np.nan) if p.times is None else p.times for p in parts])


def _plain(steps: Steps) -> list[str]:
    """The names of the features, without the object sets."""
    return [name for name, column in steps.columns.items() if not isinstance(column, Objects)]
