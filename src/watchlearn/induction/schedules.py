"""What only follows a schedule, such as a fan that starts a few steps after the occupancy flag.

Whatever the fan causes, such as a pressure, follows the schedule too. It may tell the very step at which the
fan starts better than the schedule does, and yet it is no cause. So we take the schedule.
"""

from __future__ import annotations

import numpy as np

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.rows import Rows
from watchlearn.programs.cue import Cue

_LEAST_CHANGES = 4
_LONGEST_DELAY = 10  # steps
_DELAY_SHARE = 0.05  # of the steps for which the schedule usually keeps a value
_SOON = 0.9  # the share of the disagreements that must come within that delay


def schedule_of(rows: Rows, labels: np.ndarray) -> Cue | None:
    """The feature with a few values that some labels of the sample's steps follow, a little late."""
    conditions = Conditions(rows.sample)
    keys = (cue for cue in rows.present if conditions.is_key(cue))
    return next((key for key in keys if _follows(labels, rows.sample.signals[key])), None)


def echoes(rows: Rows) -> list[Cue]:
    """The readings that are high or low as a flag is, a little late."""
    conditions = Conditions(rows.sample)
    signals = rows.sample.signals
    flags = [
        signals[cue] == conditions.levels(cue)[0] for cue in rows.present if len(conditions.levels(cue)) == 2
    ]

    def is_echo(reading: np.ndarray, flag: np.ndarray) -> bool:
        middle = (np.median(reading[flag]) + np.median(reading[~flag])) / 2
        return _follows((reading > middle) * 1, flag * 1.0)

    readings = (cue for cue in rows.present if not conditions.is_key(cue))
    return [cue for cue in readings if any(is_echo(signals[cue], each) for each in flags)]


def _follows(labels: np.ndarray, key: np.ndarray) -> bool:
    """Whether the commonest label for each of a key's values errs, and only soon after the key changes."""
    codes = np.unique(key, return_inverse=True)[1]
    changes = np.flatnonzero(np.diff(codes, prepend=-1))
    if len(changes) <= _LEAST_CHANGES:
        return False
    longest = min(_LONGEST_DELAY, _DELAY_SHARE * np.median(np.diff(changes)))
    if longest < 2:
        return False  # the key changes too often to be a schedule
    counts = np.zeros((codes.max() + 1, labels.max() + 1))
    np.add.at(counts, (codes, labels), 1)
    usual = counts.argmax(axis=1)
    wrong = np.flatnonzero(usual[codes] != labels)
    delays = wrong - changes[changes.searchsorted(wrong, side="right") - 1]
    return bool(np.ptp(usual) and len(wrong) and np.mean(delays < longest) >= _SOON)
