"""Whether the whole numbers in an action's column are codes, which must never be averaged, or a quantity."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from watchlearn.runs.action_schema import FEW_NAMES, MAX_NAMES
from watchlearn.runs.rounding import all_values_seen

SAMPLE = 20_000  # rows; more add nothing to the test of order
_CODE_NAME = re.compile(r"(^|[\W_])(id|code|opcode|keycode|key|token|class|mode|type)$", re.IGNORECASE)
_LEAST_REPEATS = 3  # codes recur; a value that comes less often, on average, is a measurement
_SMALL_SPAN = 10  # numbers that lie this close together count off choices
_ROUND = 5  # people set levels to multiples of this
_WIDE_GAP = 10  # times the usual gap between neighbouring values
_LEAST_FAMILIES = 4  # of codes, as in 101, 102, 201, 202, ...
_SIGNIFICANT = 3.0  # standard deviations
_LAGS = (0, 1, 2)


def are_few_codes(name: str, values: np.ndarray) -> bool:
    """Whether a column with few whole values, beside others of the action, holds codes."""
    levels = np.unique(values)
    if len(levels) < 2:
        return False
    if _CODE_NAME.search(name) or levels[-1] - levels[0] < _SMALL_SPAN:
        return True
    return bool((levels % _ROUND).any()) and all_values_seen(values) and len(levels) <= FEW_NAMES


def are_many_codes(name: str, values: np.ndarray, features: Iterable[np.ndarray]) -> bool:
    """Whether a column with many whole values holds codes.

    Args:
        features: the features as numbers, on the first SAMPLE rows of `values`.
    """
    levels = np.unique(values)
    if len(levels) > MAX_NAMES:
        return False
    if _CODE_NAME.search(name):
        return True
    if len(values) < _LEAST_REPEATS * len(levels):
        return False
    return _come_in_families(levels, values) or not _order_matters(values[:SAMPLE], features)


def _come_in_families(levels: np.ndarray, values: np.ndarray) -> bool:
    """Whether wide gaps part the middle of the values. The tails of a quantity have gaps too."""
    low, high = np.quantile(values, [0.05, 0.95])
    gaps = np.diff(levels[(levels >= low) & (levels <= high)])
    if not len(gaps) or not all_values_seen(values):
        return False
    return int(np.sum(gaps >= _WIDE_GAP * np.median(gaps))) + 1 >= _LEAST_FAMILIES


def _order_matters(values: np.ndarray, features: Iterable[np.ndarray]) -> bool:
    """Whether neighbouring values are used in like situations, as a quantity's are and codes are not.

    Each value gets the mean of some signal over its steps. If the values are arbitrary codes, those means
    come in random order, and their serial correlation is about normal with a variance of 1 / their number.
    """
    _, ranks, counts = np.unique(values, return_inverse=True, return_counts=True)
    if _serial_z(np.log(counts)) > _SIGNIFICANT:
        return True
    return any(_serial_z(_means(ranks, signal)) > _SIGNIFICANT for signal in _signals(ranks, features))


def _signals(ranks: np.ndarray, features: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """What a quantity may follow: its own last value, and the features' recent values and changes."""
    before = np.roll(ranks, 1)
    yield np.where(before == ranks, np.nan, before)
    for feature in features:
        finite = np.where(np.isfinite(feature), feature, np.nan)
        if np.isnan(finite).all():
            continue
        yield from (np.roll(finite, lag) for lag in _LAGS)
        yield np.abs(finite - np.nanmedian(finite))
        yield finite - np.roll(finite, 1)


def _means(ranks: np.ndarray, signal: np.ndarray) -> np.ndarray:
    """The signal's mean for each value that has one, in the order of the values."""
    known = ~np.isnan(signal)
    counts = np.bincount(ranks[known])
    return np.bincount(ranks[known], signal[known])[counts > 0] / counts[counts > 0]


def _serial_z(series: np.ndarray) -> float:
    """The rank correlation of each item with the next, in standard deviations of a random order."""
    if len(series) < 2:
        return 0.0
    ranks = np.unique(series, return_inverse=True)[1]
    centred = ranks - ranks.mean()
    spread = centred @ centred
    return float(centred[1:] @ centred[:-1] / spread * np.sqrt(len(series))) if spread else 0.0
