"""The screen's kernel, against coding the labels of each group one by one."""

import math

import numpy as np
import pytest
from searching import saving

from watchlearn.induction.screening import gains
from watchlearn.models.likelihood import log_tables

ROWS = 160
EDGES = 16
SIGNALS = {
    "flags": lambda random, size: random.integers(2, size=size),
    "whole numbers": lambda random, size: random.integers(-4, 9, size),
    "wide counts": lambda random, size: random.integers(500, size=size),
    "fractions": lambda random, size: random.integers(-40, 40, size) / 8,
    "gaps": lambda random, size: random.choice([math.nan, 1, 2, 5], size),
    "fractions with gaps": lambda random, size: random.choice([math.nan, 0.25, 0.5, 1.5, 7], size),
    "infinities": lambda random, size: random.choice([-math.inf, 0, 1, math.inf], size),
}
COMPARISONS = {
    gains.AS_IS: lambda present, values: values,
    gains.SUBTRACTED: np.subtract,
    gains.EQUAL: lambda present, values: (present == values).astype(float),
}


def binned(values):
    """A few whole numbers each have a bin. Others are cut at evenly spaced rows. Missing ones come first."""
    known = values[~np.isnan(values)]
    is_few = (known == np.floor(known)).all() and np.ptp(known) < 2 * EDGES
    edges = np.unique(known) if is_few else values[:: len(values) // EDGES]
    return np.array([-1 if math.isnan(value) else np.count_nonzero(value > edges) for value in values])


def kernel_gains(signals, steps, comparison, present, partitions, labels):
    groups = [
        (place, np.flatnonzero(cells == cell))
        for place, cells in enumerate(partitions)
        for cell in np.unique(cells)
    ]
    ends = np.cumsum([len(rows) for _, rows in groups])
    cells = np.column_stack([[place for place, _ in groups], ends]).astype(np.uint32)
    rows = np.concatenate([rows for _, rows in groups])
    members = np.column_stack([rows, np.where(labels[rows], gains.FIRST_LABEL, 1)]).astype(np.uint32)
    tables = log_tables(ROWS, 2).astype(np.float32)
    space = np.empty(ROWS, np.float32), np.zeros((2, ROWS + gains.BINS), np.uint32)
    found = np.zeros((len(signals), len(steps), len(partitions)))
    gains.add_gains(signals, steps, comparison, present, cells, members, tables, *space, found)
    return found


@pytest.mark.parametrize("comparison", COMPARISONS)
@pytest.mark.parametrize("kind", SIGNALS)
def test_a_signal_saves_what_its_best_split_of_each_cell_does(kind, comparison):
    random = np.random.default_rng(0)
    signals = SIGNALS[kind](random, (2, 3 * ROWS)).astype(float)
    own = np.sort(random.choice(np.arange(1, 3 * ROWS), ROWS, replace=False))
    steps = np.array([own, own - 1], np.uint32)
    present = np.where(random.random(ROWS) < 0.4, np.nan_to_num(signals[0, own], posinf=0, neginf=0), 1.0)
    compared = COMPARISONS[comparison](present, signals[:, steps])
    telling = binned(compared[0, 0])
    labels = (telling > telling.mean()) ^ (random.random(ROWS) < 0.1)
    partitions = [np.zeros(ROWS), random.integers(4, size=ROWS)]

    found = kernel_gains(signals, steps, comparison, present, partitions, labels)
    assert found[0, 0].min() > 10
    for signal, delay, place in np.ndindex(found.shape):
        bins = binned(compared[signal, delay])
        cells = [partitions[place] == cell for cell in np.unique(partitions[place])]
        expected = sum(saving(bins[cell], labels[cell]) for cell in cells)
        assert found[signal, delay, place] == pytest.approx(expected, abs=0.01)


def test_a_signal_that_is_always_missing_saves_nothing():
    steps = np.arange(ROWS, dtype=np.uint32)[None]
    signals = np.full((1, ROWS), np.nan)
    assert not kernel_gains(signals, steps, gains.AS_IS, signals[0], [np.zeros(ROWS)], steps[0] < 50).any()
