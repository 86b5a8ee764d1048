"""The steps whose label can be trusted to show the expert's mode."""

from collections.abc import Sequence

import numpy as np

from watchlearn.induction.modes.chart import NO_LABEL
from watchlearn.induction.rules.table import Table
from watchlearn.programs.cue import Cue


def shown_labels(table: Table, events: Sequence[Cue]) -> np.ndarray:
    """Each step's label, or `NO_LABEL` where it only interrupts another.

    A label that lasts one step between two equal ones may be a slip. One that an event dictates, as an open
    door does a pause, says nothing of the mode either.
    """
    labels = np.full(len(table.sample), NO_LABEL)
    labels[table.rows.steps] = table.rows.labels
    before, after = np.roll(labels, 1), np.roll(labels, -1)
    shown = np.where((before == after) & (labels != before), NO_LABEL, labels)
    for event in events:
        if _interrupts(table, event):
            shown[table.sample.signals[event] > 0] = NO_LABEL
    return shown


def _interrupts(table: Table, event: Cue) -> bool:
    """Whether an event dictates one label, after which the expert mostly goes on with what it was doing."""
    rows = table.test(event).holds
    if not rows:
        return False
    label = table.commonest(rows)[0]
    if (rows & ~table.labelled[label]).bit_count() > 2 * table.slip_rate * rows.bit_count():
        return False
    others = table.places(table.everywhere ^ rows)
    gaps = np.flatnonzero(np.diff(others) > 1)
    before, after = table.rows.labels[others[gaps]], table.rows.labels[others[gaps + 1]]
    goes_on = (before == after)[before != label]
    return bool(2 * goes_on.sum() > len(goes_on))
