"""Two recorded steps that look the same and got different actions."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from watchlearn.diagnosis.result import Example, LookAlikes
from watchlearn.induction.selection.cross_validation import CrossValidator, FittedTree
from watchlearn.models.trees.trees import ABSENT
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.logic import NEVER
from watchlearn.programs.wording import phrase, words
from watchlearn.runs.archive import Archive

_TRIED = 150  # rows, for which the nearest with another action is sought
_SHOWN = 8  # features
_USED_WEIGHT = 20  # how much more a feature counts if the action depends on it


def look_alikes(validator: CrossValidator, fitted: FittedTree, archive: Archive) -> LookAlikes | None:
    """The nearest such pair. Where there are cues, both follow the tree, and a cue parts them."""
    remembers = any(cue.remembers for cue in fitted.used)
    follows_tree = fitted.answers[fitted.leaves] == validator.labels
    paths = dict(fitted.tree.paths())
    for distance, *pair in sorted(
        _near_pairs(validator, fitted, np.flatnonzero(follows_tree | (not remembers)))
    ):
        first_path, second_path = (paths[fitted.leaves[row]] for row in pair)
        forks = (a[0] for a, b in zip(first_path, second_path, strict=False) if a != b)
        cue = next((fitted.columns[fitted.tree.columns[fork]] for fork in forks), NEVER)
        if distance < np.inf and cue.remembers == remembers:
            first, second = (_example(validator, archive, cue, step) for step in validator.rows[pair])
            observation = _observation(validator, fitted, validator.rows[pair[0]])
            return LookAlikes(
                first, second, observation, bool(distance == 0), phrase(cue) if remembers else None
            )
    return None


def _near_pairs(
    validator: CrossValidator, fitted: FittedTree, rows: np.ndarray
) -> Iterator[tuple[float, int, int]]:
    """Distances and pairs: the rows that the present explains worst, and the nearest of another action."""
    scaled = np.array([_scaled(validator.column(cue).values)[rows] for cue in validator.present])
    nominal = np.array([validator.column(cue).nominal for cue in validator.present])
    weights = np.array([_USED_WEIGHT if cue in fitted.used else 1 for cue in validator.present])
    labels = validator.labels[rows]
    for place in np.argsort(-validator.validate(()).losses[rows], kind="stable")[:_TRIED]:
        gaps = np.abs(scaled - scaled[:, place, None])
        gaps[nominal] = gaps[nominal] > 0
        distances = np.where(labels == labels[place], np.inf, weights @ gaps)
        first, second = sorted((rows[place], rows[distances.argmin()]))
        yield distances.min(), first, second


def _scaled(values: np.ndarray) -> np.ndarray:
    """Filled values from 0 to 1, with a missing one at -1."""
    known = values[values != ABSENT]
    if not len(known):
        return np.zeros(len(values))
    return np.where(values == ABSENT, -1, (values - known.min()) / (np.ptp(known) or 1))


def _observation(validator: CrossValidator, fitted: FittedTree, step: int) -> dict[str, object]:
    """A step's features, those that the tree uses first."""
    sample = validator.sample
    shown = sorted((cue for cue in validator.present if cue != NEVER), key=lambda cue: cue not in fitted.used)
    return {
        words(cue): sample.meanings.decode(cue, float(sample.signals[cue][step])) for cue in shown[:_SHOWN]
    }


def _example(validator: CrossValidator, archive: Archive, cue: Cue, step: int) -> Example:
    sample = validator.sample
    run, place = archive.locate(sample.steps[step])
    value = sample.meanings.decode(cue, float(sample.signals[cue][step])) if cue.remembers else None
    return Example(archive.names[run], place, sample.target.name_of(sample.labels[step]), value)
