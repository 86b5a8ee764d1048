"""The pairs of actions that a tree confuses, as contrasts for a solver."""

from collections import Counter

import numpy as np

from watchlearn.induction.contrast import Contrast
from watchlearn.induction.selection.cross_validation import CrossValidator, CVResult
from watchlearn.programs.cue import Cue

_LEAST_DISTINCT = 5  # values of a quantity
_LEAST_CONFUSED = 3  # errors between two actions, beyond slips, for which a formula is sought
_ERROR_SHARE = 0.9  # of those errors, that their contrast must hold


def excess_confusions(validator: CrossValidator, result: CVResult) -> list[tuple[int, int]]:
    """Pairs of labels, by how much more often one was taken for the other than slips would explain."""
    taken = np.zeros((validator.n_classes,) * 2)
    np.add.at(taken, (validator.labels, result.answers), 1)
    answered = taken.sum(axis=0)
    rates = (taken / np.maximum(answered, 1))[~np.eye(len(taken), dtype=bool) & (answered > 0)]
    excess = taken - answered * (np.quantile(rates, 0.25) if validator.n_classes > 2 else 0)
    excesses = {pair: excess[pair] + excess[pair[::-1]] for pair in validator.confusions(result)}
    return sorted(
        (pair for pair in excesses if excesses[pair] >= _LEAST_CONFUSED), key=lambda pair: -excesses[pair]
    )


def confused_rows(validator: CrossValidator, result: CVResult, pair: tuple[int, int]) -> np.ndarray:
    """Whether each row is in the part of the tree that has most errors between two labels.

    Only tests of categories and events narrow it, since a threshold may be one step of the boundary itself.
    """
    fitted = validator.fit(result.columns)
    is_error = result.is_wrong & np.isin(validator.labels, pair) & np.isin(result.answers, pair)
    errors = np.bincount(fitted.leaves[is_error], minlength=len(fitted.answers))
    paths = dict(fitted.tree.paths())
    totals: Counter[tuple[int, bool]] = Counter()
    for leaf, path in paths.items():
        totals.update(dict.fromkeys(path, errors[leaf]))
    narrowing = {
        (node, not answer)
        for (node, answer), total in totals.items()
        if total >= _ERROR_SHARE * errors.sum()
        and not is_quantity(validator, fitted.columns[fitted.tree.columns[node]])
    }
    return np.isin(fitted.leaves, [leaf for leaf, path in paths.items() if narrowing.isdisjoint(path)])


def contrast_of(
    validator: CrossValidator, pair: tuple[int, int], among: np.ndarray | bool = True
) -> Contrast:
    rows = np.isin(validator.labels, pair) & among
    return Contrast(validator.rows[rows], validator.labels[rows] == pair[0])


def is_quantity(validator: CrossValidator, cue: Cue) -> bool:
    column = validator.column(cue)
    return column.n_distinct >= _LEAST_DISTINCT and not column.nominal
