"""Student's t, for a few independent repeats, such as episodes."""

from collections.abc import Sequence

import numpy as np


def mean_interval(values: Sequence[float] | np.ndarray) -> tuple[float, float] | None:
    """The 95% confidence interval of the mean. One value gives none."""
    from scipy.special import stdtrit

    if len(values) < 2:
        return None
    mean = np.mean(values)
    half = stdtrit(len(values) - 1, 0.975) * _standard_error(values)
    return float(mean - half), float(mean + half)


def paired_p_value(differences: np.ndarray) -> float | None:
    """The two-sided p of a paired t-test, or None if the differences do not vary."""
    from scipy.special import stdtr

    if np.ptp(differences) <= 1e-9:
        return None
    t = np.mean(differences) / _standard_error(differences)
    return float(2 * stdtr(len(differences) - 1, -abs(t)))


def _standard_error(values: Sequence[float] | np.ndarray) -> float:
    return float(np.std(values, ddof=1) / np.sqrt(len(values)))
