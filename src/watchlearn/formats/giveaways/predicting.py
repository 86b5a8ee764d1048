"""How well some columns predict another, by the simplest means. Keys and targets are codes from 0."""

from collections.abc import Sequence

import numpy as np

from watchlearn.formats.giveaways.sample import Signal, codes_of

_LEAST_GAIN = 6  # rows, so that a short log gives no evidence by luck
_LEAST_LEAF = 3
_FOLDS = 5


def counts(keys: np.ndarray, target: np.ndarray) -> np.ndarray:
    """How often each key (a row) comes with each value of the target (a column)."""
    width = int(target.max()) + 1
    return np.bincount(keys * width + target, minlength=(keys.max() + 1) * width).reshape(-1, width)


def paired(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """A key for each pair of codes."""
    return one * (other.max() + 1) + other


def lookup(keys: np.ndarray, target: np.ndarray) -> np.ndarray:
    """For each row, the commonest target among the rows with its key."""
    return counts(keys, target).argmax(axis=1)[keys]


def lookup_errors(keys: np.ndarray, target: np.ndarray) -> int:
    """The rows that `lookup` gets wrong, and those that it gets right only by counting the row itself."""
    table = counts(keys, target)
    best = table.max(axis=1)
    return int(len(keys) - best[best > 1].sum())


def best_threshold(values: np.ndarray, flags: np.ndarray) -> tuple[float, int]:
    """The threshold that best parts the flagged rows from the others, either way round, and its errors."""
    order = np.argsort(values)
    ascending = values[order]
    errors = np.cumsum(np.where(flags[order], 1, -1)) + np.count_nonzero(~flags)
    errors = np.minimum(errors, len(flags) - errors)
    errors[:-1][ascending[:-1] == ascending[1:]] = len(flags)
    return float(ascending[errors.argmin()]), int(errors.min())


def nearly_explain_flags(others: Sequence[Signal], flags: np.ndarray, action: Signal) -> bool:
    """Whether a small tree on the other columns predicts the flags well, but not exactly.

    Well is with half of the errors of the action before alone. If they do so exactly, the flags add nothing.
    """
    if not others:
        return False
    from sklearn.model_selection import KFold, cross_val_predict
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=12, min_samples_leaf=_LEAST_LEAF, random_state=0
    )
    present = np.column_stack([each.codes for each in sorted(others, key=lambda each: each.name)])
    if tree.fit(present, flags).score(present, flags) == 1:
        return False
    with_past = np.column_stack([present, action.codes_before])
    errors = np.count_nonzero(cross_val_predict(tree, with_past, flags, cv=KFold(_FOLDS)) != flags)
    baseline = lookup_errors(action.codes_before, flags)
    return bool(errors <= min(baseline / 2, baseline - _LEAST_GAIN))


def nearly_explain_number(others: Sequence[Signal], action: Signal) -> bool:
    """The same for a numeric action, by least squares on the rows where it is not at a limit."""
    rows = (np.nanmin(action.now) < action.now) & (action.now < np.nanmax(action.now))
    rows &= ~np.isnan(action.before)
    present = [np.nan_to_num(each.now[rows]) for each in others if each.categories is None]
    if not present or rows.sum() < 10 * (len(present) + 2):
        return False
    target = action.now[rows]
    past = action.before[rows]
    if unexplained(present, target) < 1e-3:
        return False
    return unexplained([*present, past], target) < unexplained([past], target) / 4


def unexplained(columns: Sequence[np.ndarray], target: np.ndarray) -> float:
    """The share of the target's variance that a linear fit leaves, on the rows where all is known."""
    table = np.column_stack([*columns, target])
    table = table[~np.isnan(table).any(axis=1)]
    if len(table) <= len(columns) + 1:
        return 1.0
    table = table - table.mean(axis=0)
    table /= np.maximum(np.abs(table).max(axis=0), np.finfo(float).tiny)
    inputs = table[:, :-1]
    wanted = table[:, -1]
    if not wanted.any():
        return 1.0
    residuals = wanted - inputs @ np.linalg.lstsq(inputs, wanted, rcond=None)[0]
    return float(residuals @ residuals / (wanted @ wanted))


def ranks(values: np.ndarray) -> np.ndarray:
    """Each value's rank among the distinct ones; NaN stays NaN."""
    return np.where(np.isnan(values), np.nan, codes_of(values))
