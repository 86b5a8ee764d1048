"""Warnings of a score that comes from repeating the last action.

Such a clone does well on logs, and stalls when it acts, since the last action is then its own.
"""

import numpy as np

from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.learners.auto.model_selection import ModelSelection
from watchlearn.models.trees.growing import Grower
from watchlearn.programs.wording import words
from watchlearn.validation.metrics import accuracy

_COPY = 0.97  # the share of steps at which a column gives the previous action
_LEAST_CHANGES = 5
_AT_CHANGES = 0.75  # of its accuracy, that a model which does more than repeat keeps where the action changes


def repeat_warnings(selection: ModelSelection) -> list[str]:
    if selection.induced.is_well_founded:
        return []
    validator = selection.validator
    sample = validator.sample
    previous = np.roll(sample.labels, 1)[validator.rows]
    has_previous = ~np.isin(validator.rows, sample.starts)
    weights = selection.weights * (has_previous & ~np.isnan(selection.winner.losses))
    is_change = sample.labels[validator.rows] != previous
    if np.count_nonzero(weights * is_change) < _LEAST_CHANGES:
        return []
    is_right = selection.winner.probabilities.argmax(axis=1) == validator.labels
    blind = np.bincount(validator.labels, weights).max() / weights.sum()
    repeat = np.average(~is_change, weights=weights)
    overall = np.average(is_right, weights=weights)
    at_changes = np.average(is_right, weights=weights * is_change)
    if not (repeat - blind > (overall - blind) / 2 > 0 and at_changes < _AT_CHANGES * overall):
        return []
    copies = _copies(validator, previous, has_previous)
    return [
        f"The score comes mostly from repeating the last action, which alone is right at {repeat:.0%} of the "
        f"steps. Where the action changes, accuracy is {at_changes:.3f}. Judge the clone by how it acts.",
        *(
            f"{name!r} copies the previous action. To see what is left without it, ignore it."
            for name in copies
        ),
    ]


def _copies(validator: CrossValidator, previous: np.ndarray, rows: np.ndarray) -> list[str]:
    """The features that the previous action can be read from, at the rows where `rows` is true."""
    classes, labels = np.unique(previous, return_inverse=True)
    found = []
    for cue in validator.present:
        grower = Grower([validator.column(cue)], labels, len(classes))
        tree, probabilities = grower.tree(rows)
        answers = probabilities.argmax(axis=1)[tree.leaves(grower.values)]
        if accuracy(labels[rows], answers[rows]) >= _COPY:
            found.append(words(cue))
    return found
