"""What a diagnosis tries to predict: the actions' names and, after them, their parameters."""

from collections.abc import Iterator

import numpy as np

from watchlearn.learners.auto.regression import graded_labels
from watchlearn.runs.arrays import Arrays


def subjects(cases: Arrays) -> Iterator[tuple[str, np.ndarray, list[str]]]:
    """A subject, each case's label, and each label in words."""
    actions = cases.schema.actions
    if len(actions.keys) > 1 or not actions.parameters:
        yield "names", cases.labels, [" ".join(map(str, key)) for key in actions.keys]
    if not actions.parameters:
        return
    # Beside a name, it is a parameter's sign that makes another decision of it: a turn left or right.
    signs = np.column_stack([cases.labels, cases.label_parameters < 0])
    labels = np.unique(signs, axis=0, return_inverse=True)[1].ravel()
    labels = graded_labels(cases) if len(actions.keys) == 1 else labels
    if len(actions.keys) == 1 or labels.max() > cases.labels.max():
        yield "parameters", labels, [_words(cases, labels == label) for label in range(labels.max() + 1)]


def _words(cases: Arrays, rows: np.ndarray) -> str:
    actions, known = cases.schema.actions, cases.label_parameters[rows]
    words = [*map(str, actions.keys[cases.labels[rows][0]])]
    for name, low, high in zip(actions.parameters, np.fmin.reduce(known), np.fmax.reduce(known), strict=True):
        if not np.isnan(low):
            words.append(f"({name} {low:.4g})" if low == high else f"({name} {low:.4g} to {high:.4g})")
    return " ".join(words)
