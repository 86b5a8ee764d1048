"""The screen's kernel: the nats that a signal saves in coding labels, within cells of like rows."""

from typing import NamedTuple

import numpy as np

from watchlearn._base.compiled import in_place, kernel
from watchlearn.models.likelihood import ALL, EACH

MOST_LABELS = 6  # in one cell; the rarer ones are merged
_EDGES = 16  # between the bins of a number
_BINS = 2 * _EDGES + 2
_LOGS = np.log(np.maximum(np.arange(_BINS + 1), 1))
_SPLIT_COST = 1.0  # nats, for using the signal in a cell


class Partitions(NamedTuple):
    """Several partitions of some rows into cells, without the cells that hold one label only."""

    first_cells: np.ndarray  # where each partition's cells begin, and where the last's end
    first_members: np.ndarray  # the same for each cell's members
    members: np.ndarray  # rows
    labels: np.ndarray  # each member's, numbered within its cell
    tables: np.ndarray  # from `log_tables`


@kernel
def gains_of(values: np.ndarray, partitions: Partitions, n_partitions: int) -> np.ndarray:
    """The nats saved, as (signals, partitions), from values of (signals, rows)."""
    gains = np.zeros((len(values), n_partitions))
    bins = np.empty(values.shape[1], np.uint32)
    counts = np.zeros((MOST_LABELS + 1, _BINS), np.uint32)
    sums = np.empty((2, MOST_LABELS), np.uint32)
    first_cells, first_members, members, labels, tables = partitions
    for signal in range(len(values)):
        n_bins = _bin(values[signal], bins)
        for partition in range(n_partitions if n_bins else 0):
            for cell in range(first_cells[partition], first_cells[partition + 1]):
                last_label = np.uint32(0)
                for place in range(np.uint64(first_members[cell]), np.uint64(first_members[cell + 1])):
                    member_bin = bins[members[place]]
                    last_label = max(last_label, labels[place])
                    counts[labels[place], member_bin] += 1
                    counts[MOST_LABELS, member_bin] += 1
                gains[signal, partition] += _gain(counts, n_bins, int(last_label) + 1, tables, sums)
    return gains


@in_place
def _bin(values: np.ndarray, bins: np.ndarray) -> int:
    """Number the values in their order, with 0 for a missing one. Returns the number of bins used."""
    low = np.inf
    high = -np.inf
    is_whole = True
    for value in values:
        low = value if value < low else low
        high = value if value > high else high
        is_whole &= not value > np.floor(value)
    if not low <= high:
        return 0
    if is_whole and high - low < 2 * _EDGES:
        for row in range(len(values)):
            bins[row] = np.int32(values[row] - low + 1 if values[row] >= low else 0)
        return int(high - low) + 2
    for row in range(len(values)):
        bins[row] = values[row] >= low
    # Some of the values themselves are the edges, which puts the bins where the values are.
    for each in range(_EDGES):
        edge = values[each * len(values) // _EDGES]
        for row in range(len(values)):
            bins[row] += values[row] > edge
    return _EDGES + 2


@in_place
def _gain(counts: np.ndarray, n_bins: int, n_classes: int, tables: np.ndarray, sums: np.ndarray) -> float:
    """The most that one cell's code shrinks, by taking each bin apart or by one threshold.

    `counts` is (labels, bins), with the bins' sizes in its last row. It is left all zeros.
    """
    each = tables[EACH]
    whole = tables[ALL]
    sizes = counts[MOST_LABELS]
    totals = sums[0]
    below = sums[1]
    n_filled = 0
    n_rows = np.uint32(0)
    apart = 0.0
    for label in range(n_classes):
        totals[label] = below[label] = 0
    for place in range(n_bins):
        if sizes[place]:
            n_filled += 1
            n_rows += sizes[place]
            apart += whole[sizes[place]]
            for label in range(n_classes):
                totals[label] += counts[label, place]
                apart -= each[counts[label, place]]
    together = whole[n_rows]
    for label in range(n_classes):
        together -= each[totals[label]]
    least = apart
    n_below = np.uint32(0)
    for place in range(n_bins):
        if sizes[place]:
            n_below += sizes[place]
            sizes[place] = 0
            length = _LOGS[n_filled] + whole[n_below] + whole[n_rows - n_below]
            for label in range(n_classes):
                below[label] += counts[label, place]
                counts[label, place] = 0
                length -= each[below[label]] + each[totals[label] - below[label]]
            least = min(least, length)
    return max(together - least - _SPLIT_COST, 0.0)
