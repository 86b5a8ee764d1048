"""Finding copies of a run and snapshots of one growing log, which must stay on one side of a split.

Equal steps do not make a copy: short sessions are equal by chance, and a deterministic expert repeats itself.
A copy is a shared stretch that is too surprising to have come twice. A stretch may cross from one run into
the next, so a copied file of short runs is found by their order.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from watchlearn.runs.arrays import Arrays
from watchlearn.runs.columns import offsets_of
from watchlearn.runs.run import Run, Steps, steps_of
from watchlearn.validation.hashing import mixed, step_hashes, stretch_hashes

_WHOLE = 0.9  # the share of the shorter of two runs that puts them in one group
_OVERLAP = 0.2  # a smaller share that does, if it is twice as surprising as needed
_MOST_EQUALS = 3  # of a run, itself included; more are a habit of the expert
_LONG = 100  # steps, from which two equal runs are copies
_LEAST_STEPS = 20  # in a stretch that is too surprising to come twice
_LEAST_MEASURED_STEPS = 4  # the same, where the steps are rare and hold measurements
_RARE = 0.05  # the share of all steps that the equals of a rare step stay below
_CONTEXT = 64  # steps; a step that an earlier run had after the same ones is not counted again
_DISCOUNT = 2  # times that a transition may be seen, in a run and its copy, and still be surprising
_UNITS = 2**20  # in the surprise that a stretch needs; whole numbers add up alike in every copy


class Copies(NamedTuple):
    """Which runs, and which of their steps, are the same recording."""

    groups: np.ndarray  # a number for each run, from 0 in order of first appearance; copies share one
    originals: np.ndarray  # for each step of the runs end to end, the earliest step that it copies, or itself

    @property
    def is_original(self) -> np.ndarray:
        """Whether each step is no copy of an earlier one."""
        return self.originals == np.arange(len(self.originals))


def find_copies(runs: Sequence[Run] | Arrays) -> Copies:
    """The copies among some runs, in O(n log n) for n steps. Names, weights and labels play no part."""
    if isinstance(runs, Arrays):
        return _find([runs.steps], runs.starts)
    return _find([steps_of(run) for run in runs], offsets_of([len(run) for run in runs]))


def connected(count: int, links: np.ndarray) -> np.ndarray:
    """A group for each of `count` things, from 0 in order of appearance. A row of `links` joins two."""
    parents = list(range(count))

    def root(member: int) -> int:
        while parents[member] != member:
            parents[member] = parents[parents[member]]
            member = parents[member]
        return member

    for one, other in links.tolist():
        low, high = sorted((root(one), root(other)))
        parents[high] = low
    return np.unique([root(member) for member in range(count)], return_inverse=True)[1]


def _find(parts: Sequence[Steps], starts: np.ndarray) -> Copies:
    sizes = np.diff(starts)
    places = np.arange(starts[-1])
    if len(sizes) == 1:
        return Copies(np.zeros(1, np.intp), places)
    hashes, measured = step_hashes(parts)
    surprises = _surprises(hashes, measured, starts)
    sources = _sources(hashes, surprises)
    for copy, original in _equal_runs(hashes, starts):
        sources[starts[copy] : starts[copy + 1]] = places[starts[original] : starts[original + 1]]
    runs = np.repeat(np.arange(len(sizes)), sizes)
    groups = connected(len(sizes), _overlapping(runs, sources, surprises, sizes))
    is_copy = (runs != runs[sources]) & (groups[runs] == groups[runs[sources]])
    originals = np.where(is_copy, sources, places)
    while not np.array_equal(originals, earlier := originals[originals]):
        originals = earlier
    return Copies(groups, originals)


def _surprises(hashes: np.ndarray, measured: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each step's surprise after the step before it, in parts of `_UNITS`.

    The model is a Markov chain with absolute discounting, counted so that copies add little to it.
    """
    count = len(hashes)
    contexts = stretch_hashes(hashes, np.maximum(np.arange(count) - _CONTEXT, 0))
    _, firsts, which = np.unique(contexts, return_index=True, return_inverse=True)
    is_counted = firsts[which] >= np.repeat(starts[:-1], np.diff(starts))

    def frequency(codes: np.ndarray) -> np.ndarray:
        return np.maximum(np.bincount(codes, is_counted), 1)[codes]

    symbols = np.unique(hashes, return_inverse=True)[1]
    previous = np.roll(symbols, 1) + 1
    previous[starts[:-1]] = 0
    transitions = np.unique(previous * count + symbols, return_inverse=True)[1]
    share = frequency(symbols) / is_counted.sum()
    seen = np.maximum(frequency(transitions) - _DISCOUNT, 0)
    chance = np.minimum((seen + _DISCOUNT * share) / frequency(previous), 1)
    # There are count**2 pairs of stretches, and the model is only roughly right.
    needed = 3 * np.log(count) + 5
    surprises = np.minimum(-np.log(chance) / needed, 1 / _LEAST_STEPS)
    surprises[measured & (share < _RARE) & (previous != symbols + 1)] = 1 / _LEAST_MEASURED_STEPS
    return np.ceil(surprises * _UNITS).astype(np.int64)


def _sources(hashes: np.ndarray, surprises: np.ndarray) -> np.ndarray:
    """For each step in a surprising stretch that came before, its place in the first. Else its own place."""
    places = np.arange(len(hashes))
    totals = offsets_of(surprises)
    firsts = np.searchsorted(totals, totals[1:] - _UNITS, side="right") - 1
    stretches = stretch_hashes(mixed(hashes), np.maximum(firsts, 0))
    order = np.argsort(stretches, kind="stable")
    is_new = np.append(True, stretches[order[1:]] != stretches[order[:-1]])
    earliest = np.empty_like(places)
    earliest[order] = order[is_new][np.cumsum(is_new) - 1]
    latest = np.empty_like(places)
    latest[order] = np.roll(order, 1)
    # A stretch that overlaps its last occurrence is a short cycle, such as one short run done many times.
    ends = np.flatnonzero((earliest < places) & (latest < firsts))
    if not len(ends):
        return places
    next_end = ends[np.minimum(np.searchsorted(ends, places), len(ends) - 1)]
    is_covered = (firsts[next_end] <= places) & (places <= next_end)
    return np.where(is_covered, places - next_end + earliest[next_end], places)


def _equal_runs(hashes: np.ndarray, starts: np.ndarray) -> Iterator[tuple[int, int]]:
    """Each long run that equals an earlier one, with that one, however dull they are."""
    equals: dict[bytes, list[int]] = {}
    for run in np.flatnonzero(np.diff(starts) >= _LONG).tolist():
        equals.setdefault(hashes[starts[run] : starts[run + 1]].tobytes(), []).append(run)
    for original, *copies in equals.values():
        if len(copies) < _MOST_EQUALS:
            yield from ((copy, original) for copy in copies)


def _overlapping(
    runs: np.ndarray, sources: np.ndarray, surprises: np.ndarray, sizes: np.ndarray
) -> np.ndarray:
    """Pairs of runs that share much of the shorter one, given each step's run, source and surprise."""
    shared = np.flatnonzero(runs != runs[sources])
    codes, pair_of = np.unique(runs[shared] * len(sizes) + runs[sources[shared]], return_inverse=True)
    pairs = np.column_stack(np.divmod(codes, len(sizes)))
    shares = np.bincount(pair_of) / sizes[pairs].min(axis=1)
    # A loop that two runs have in common is surprising only the first time round.
    firsts = np.unique(pair_of * len(runs) + sources[shared], return_index=True)[1]
    is_sure = np.bincount(pair_of[firsts], surprises[shared[firsts]]) >= 2 * _UNITS
    return pairs[shares >= np.where(is_sure, _OVERLAP, _WHOLE)]
