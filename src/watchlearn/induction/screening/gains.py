"""The screen's kernel: the nats that a signal saves in coding two labels, within cells of like rows."""

import numpy as np

from watchlearn._base.compiled import in_place, inner
from watchlearn.models.likelihood import ALL, EACH

AS_IS, SUBTRACTED, EQUAL = range(3)  # how a signal is set against a present value
_EDGES = 16  # between the bins of a number
BINS = 2 * _EDGES + 2
_LOGS = np.log(np.maximum(np.arange(BINS + 1), 1)).astype(np.float32)
_SPLIT_COST = 1.0  # nats, for using the signal in a cell
FIRST_LABEL = 1 << 16  # one number counts both labels: the first times this, plus the second


@in_place
def add_gains(
    signals: np.ndarray,
    steps: np.ndarray,
    comparison: int,
    present: np.ndarray,
    cells: np.ndarray,
    members: np.ndarray,
    tables: np.ndarray,
    values: np.ndarray,
    scratch: np.ndarray,
    gains: np.ndarray,
) -> None:
    """Add the nats saved to `gains`, of (signals, delays, partitions).

    Args:
        steps: of (delays, rows), where each row's value lies in a signal.
        present: each row's value to compare with.
        cells: of (cells, 2), with each one's partition and the end of its members.
        members: of (members, 2), with each one's row and what it adds to a count.
        tables: from `log_tables`.
        values, scratch: working space, of (rows) and of (2, rows + `BINS`). The second is all 0.
    """
    bins, counts = scratch[0], scratch[1]
    for signal in range(len(gains)):
        for delay in range(len(steps)):
            own, places = signals[signal], steps[delay]
            for row in range(len(values)):
                value = own[places[row]]
                if comparison == SUBTRACTED:
                    value = present[row] - value
                elif comparison == EQUAL:
                    value = np.float64(present[row] == value)
                values[row] = value
            n_bins = _bin(values, bins)
            first = np.uint32(0)
            for cell in range(len(cells) if n_bins else 0):
                total = np.uint32(0)
                for member in range(first, cells[cell, 1]):
                    counts[bins[members[member, 0]]] += members[member, 1]
                    total = np.uint32(total + members[member, 1])
                first = cells[cell, 1]
                gains[signal, delay, cells[cell, 0]] += _gain(counts, n_bins, total, tables)


@inner
def _bin(values: np.ndarray, bins: np.ndarray) -> int:
    """Number the values in their order, with 0 for a missing one. Returns the number of bins used."""
    low = np.float32(np.inf)
    high = -low
    fractions = 0
    for row in range(len(values)):
        value = values[row]
        low = value if value < low else low
        high = value if value > high else high
        fractions += value > np.floor(value)
    if not low <= high:
        return 0
    if not fractions and high - low < 2 * _EDGES:
        for row in range(len(values)):
            bins[row] = np.int32(values[row] - low) + np.int32(1) if values[row] >= low else np.int32(0)
        return int(high - low) + 2
    for row in range(len(values)):
        bins[row] = values[row] >= low
    # Some of the values themselves are the edges, which puts the bins where the values are.
    for each in range(_EDGES):
        edge = values[each * len(values) // _EDGES]
        for row in range(len(values)):
            bins[row] += np.uint32(values[row] > edge)
    return _EDGES + 2


@inner
def _gain(counts: np.ndarray, n_bins: int, total: int, tables: np.ndarray) -> float:
    """The most that one cell's code shrinks, by taking each bin apart or by one threshold.

    The counts are left all zeros.
    """
    together = least = _length(total, tables)
    apart = np.float32(0)
    below = np.uint32(0)
    n_filled = 0
    for place in range(np.uint64(n_bins)):
        count = counts[place]
        counts[place] = 0
        n_filled += count > 0
        below = np.uint32(below + count)
        apart += _length(count, tables)
        length = _length(below, tables) + _length(np.uint32(total - below), tables)
        least = length if length < least else least
    least += _LOGS[n_filled]
    gain = together - (apart if apart < least else least) - _SPLIT_COST
    return gain if gain > 0 else 0.0


@inner
def _length(count: int, tables: np.ndarray) -> float:
    first = np.uint64(count >> 16)
    second = np.uint64(count & (FIRST_LABEL - 1))
    return tables[ALL, first + second] - tables[EACH, first] - tables[EACH, second]
