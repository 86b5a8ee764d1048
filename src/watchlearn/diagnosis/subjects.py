"""What a diagnosis tries to predict: the actions' names and, after them, their parameters."""

from collections.abc import Iterator

import numpy as np

from watchlearn.induction.numbers.binning import binned_target
from watchlearn.induction.target import Target
from watchlearn.runs.arrays import Arrays


def parameter_target(cases: Arrays) -> Target | None:
    """The actions as their parameters divide them, each in words; None if those add nothing to the names."""
    actions = cases.schema.actions
    if not actions.parameters:
        return None
    if len(actions.keys) == 1:
        labels = binned_target(cases).labels
    else:
        # Beside a name, it is a parameter's sign that makes another decision of it: a turn left or right.
        signs = np.column_stack([cases.labels, cases.label_parameters < 0])
        labels = np.unique(signs, axis=0, return_inverse=True)[1].ravel()
        if labels.max() <= cases.labels.max():
            return None
    values = tuple(" ".join(_words(cases, labels == label)) for label in range(labels.max() + 1))
    return Target("parameters", labels, values)


def _words(cases: Arrays, rows: np.ndarray) -> Iterator[str]:
    """The name that some cases share, and the range of each of their parameters."""
    actions = cases.schema.actions
    known = cases.label_parameters[rows]
    yield from map(str, actions.keys[cases.labels[rows][0]])
    for name, low, high in zip(actions.parameters, np.fmin.reduce(known), np.fmax.reduce(known), strict=True):
        if not np.isnan(low):
            yield f"({name} {low:.4g})" if low == high else f"({name} {low:.4g} to {high:.4g})"
