"""The cases' object sets as codes, ready for matching."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from watchlearn.retrieval import by_count, matching
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.columns import gather, offsets_of
from watchlearn.runs.schema import PERIODS, ObjectSet
from watchlearn.similarity.elements import Elements
from watchlearn.similarity.objects import MATCHERS
from watchlearn.similarity.scale import CATEGORY, LARGEST, NUMBER, ONE, UNUSED

_QUANTILES = 1024
_FARTHEST = 1e300  # infinity times a sine of 0 would be a missing value
# Objects in a mean set. Larger ones cost less if most cases are first ruled out.
_SMALL_FIRST = 6.5  # where only the counts could rule any out
_SMALL = 2
NO_VOTES = np.empty(0, np.float32)


class _Coordinates:
    """Turns one type's attributes into the columns that are compared; the first orders the objects."""

    def __init__(self, described: ObjectSet, rows: np.ndarray, elements: Elements) -> None:
        attributes = described.attributes
        how = elements.matching
        keys = [(described.name, each.name) for each in attributes]
        used = [j for j, each in enumerate(attributes) if how.labels or each.kind != "category"]
        self.order = sorted(used, key=lambda j: (attributes[j].kind == "category", j != described.nearness))
        scales = [elements.scale_of(attributes[j], keys[j], rows[:, j]) for j in self.order]
        self.kinds = [scale[0] for scale in scales]
        self._format_1 = elements.format_1
        self.quantiles: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self.bearing = described.bearing if how.distance == "plane" else None
        if self.bearing is not None:
            self.turn = PERIODS.get(attributes[self.bearing].kind, PERIODS["angle"])
            reach = max(map(abs, elements.range_of(keys[self.order[0]], rows[:, self.order[0]]))) or 1.0
            self.kinds[0] = self.kinds[self.order.index(self.bearing)] = UNUSED
            self.kinds += [matching.PLANE, UNUSED]
            scales += [(NUMBER, 0.0, reach)] * 2
            self._reach = reach
        if how.distance == "ranked":
            for place, j in enumerate(self.order):
                if self.kinds[place] != CATEGORY and np.isfinite(rows[:, j]).any():
                    self.quantiles[place] = _quantiles(rows[:, j], PERIODS.get(attributes[j].kind))
                    scales[place] = (self.kinds[place], 0.0, 1.0)
        self.periods = [PERIODS.get(attributes[j].kind) for j in self.order]
        self.scales = np.array(scales, np.float64).reshape(-1, 3)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        columns = rows.take(self.order, axis=1)
        for place, (values, shares) in self.quantiles.items():
            period = self.periods[place]
            column = columns[:, place] if period is None else _turned(columns[:, place], period)
            # With a single knot, `interp` would give a missing value that knot's share.
            columns[:, place] = np.where(np.isnan(column), np.nan, np.interp(column, values, shares))
        if self.bearing is None:
            return columns
        angle = _turned(rows[:, self.bearing], self.turn) * (2 * np.pi / self.turn)
        distance = columns[:, 0].clip(-_FARTHEST, _FARTHEST)
        if not self._format_1:
            distance = np.where(np.abs(distance) >= LARGEST, np.copysign(self._reach, distance), distance)
        return np.column_stack([columns, distance * np.cos(angle), distance * np.sin(angle)])


def _turned(angles: np.ndarray, period: float) -> np.ndarray:
    """Angles within one turn; an infinite one is missing."""
    return np.where(np.isfinite(angles), angles, np.nan) % period


def _quantiles(values: np.ndarray, period: float | None) -> tuple[np.ndarray, np.ndarray]:
    """Values, and the share of the training values below each, counting half of those equal to it."""
    known = values[np.isfinite(values)]
    ordered = np.sort(known if period is None else known % period)
    knots = np.unique(ordered[:: max(len(ordered) // _QUANTILES, 1)])
    shares = (ordered.searchsorted(knots) + ordered.searchsorted(knots, "right")) / (2 * len(ordered))
    if period is None:
        return knots, shares
    # One knot more at each end closes the circle.
    return np.r_[knots[-1] - period, knots, knots[0] + period], np.r_[shares[-1] - 1, shares, shares[0] + 1]


@dataclass(frozen=True)
class Points:
    """Some observations' objects, laid out as `matching` describes."""

    points: np.ndarray
    bounds: np.ndarray
    sources: np.ndarray  # each row's place in its set as the log listed it


class Sets:
    """The object sets that have weight, smallest first, so that cheap ones can rule a case out."""

    def __init__(self, arrays: Arrays, weights: dict[str, int], elements: Elements) -> None:
        described = arrays.schema.sets
        how = elements.matching
        weighed = [t for t, each in enumerate(described) if each.name in weights]
        self.places = sorted(weighed, key=lambda t: len(arrays.sets[t][1]))
        self._coordinates = [_Coordinates(described[t], arrays.sets[t][1], elements) for t in self.places]
        self._matcher = MATCHERS.index(how.matcher)
        self._penalty = round(how.penalty * ONE)
        self._format_1 = elements.format_1
        width = max(len(each.kinds) for each in self._coordinates)
        self._kinds = np.full((len(self.places), width), UNUSED, np.int32)
        self._types = np.empty((len(self.places), 2), np.int64)
        for row, (t, each) in enumerate(zip(self.places, self._coordinates, strict=True)):
            self._kinds[row, : len(each.kinds)] = each.kinds
            terms = sum(kind not in (CATEGORY, UNUSED) for kind in each.kinds)
            self._types[row] = weights[described[t].name], max(terms, 1)
        stored = self._place([arrays.sets[t] for t in self.places])
        self.points = stored.points
        self.bounds = stored.bounds
        self._most = int(np.diff(self.bounds).max())
        # So many of the first types can be matched side by side, and so many are small.
        fits = how.matcher != "optimal" and self._types[:, matching.TERMS].max() <= by_count.MOST_TERMS
        self._side_by_side = len(self.places) if fits else 0
        sizes = [len(arrays.sets[t][1]) / max(len(arrays), 1) for t in self.places]
        self._small = max(sum(size <= _SMALL for size in sizes), int(sizes[0] <= _SMALL_FIRST))

    def keep(self, observations: np.ndarray) -> None:
        """Store only these observations, in this order."""
        count = len(self.places)
        self.bounds, rows = gather(self.bounds, (observations[:, None] * count + np.arange(count)).ravel())
        self.points = self.points[rows]

    def subtract(
        self, objects: Sequence[np.ndarray], scores: np.ndarray, keep: int = 0, votes: np.ndarray = NO_VOTES
    ) -> None:
        """Take the sets' distances from each observation's score, as `matching.subtract_sets` does."""
        query = self._place_one(objects)
        described = (self._penalty, self._types, self._kinds, query.points, query.bounds)
        together = min(self._side_by_side, self._small) if keep else self._side_by_side
        if together:
            table, owners, codes = self._blocks
            blocks = table[: table[:, 0].searchsorted(together)], owners, codes
            scratch = by_count.scratch(max(self._most, len(query.points)))
            by_count.subtract_blocks(self._matcher == matching.SORTED, *described, *blocks, *scratch, scores)
        if together < len(self.places):
            stored = self.points, self.bounds, self._most
            matching.subtract_sets(self._matcher, together, *described, *stored, votes, keep, scores)

    def identity(self, objects: Sequence[np.ndarray]) -> bytes:
        """Bytes that two observations share if their objects have equal codes."""
        placed = self._place_one(objects)
        return placed.bounds.tobytes() + placed.points.tobytes()

    def pairs(
        self, query: Sequence[np.ndarray], case: Sequence[np.ndarray]
    ) -> Iterator[tuple[int, int | None, int | None]]:
        """Each pair and each unmatched object, as its set and its places in the query and the case."""
        ours = self._place_one(query)
        theirs = self._place_one(case)
        for t, place in enumerate(self.places):
            a = ours.bounds[t]
            b = theirs.bounds[t]
            n = len(query[place])
            m = len(case[place])
            costs = np.empty((n, max(n, m)), np.int64)
            work = np.empty((6, max(n, m) + 1), np.int64)
            whole = self._types[t, matching.TERMS] * ONE
            both = ours.points, a, n, theirs.points, b, m
            matching.match(self._matcher, self._kinds, t, whole, *both, costs, work, matching.NO_LIMIT)
            for j, partner in enumerate(work[0, 1:].tolist()):
                i, k = (partner - 1, j) if n <= m else (j, partner - 1)
                yield (
                    place,
                    int(ours.sources[a + i]) if i >= 0 else None,
                    int(theirs.sources[b + k]) if k >= 0 else None,
                )

    @cached_property
    def _blocks(self) -> by_count.Blocks:
        return by_count.Blocks.of(self.points, self.bounds, len(self.places))

    def _place_one(self, objects: Sequence[np.ndarray]) -> Points:
        """One observation's objects as codes."""
        return self._place([(np.array([0, len(objects[t])]), objects[t]) for t in self.places])

    def _place(self, sets: Sequence[tuple[np.ndarray, np.ndarray]]) -> Points:
        """Some observations' objects as codes, from each set's offsets and rows."""
        counts = np.array([offsets[1:] - offsets[:-1] for offsets, _ in sets])
        bounds = offsets_of(counts.T.ravel())
        points = np.zeros((bounds[-1], self._kinds.shape[1]), np.int32)
        sources = np.empty(bounds[-1], np.int32)
        for t, ((offsets, rows), each) in enumerate(zip(sets, self._coordinates, strict=True)):
            if len(rows):
                firsts = bounds[t : -1 : len(sets)].copy()
                matching.place_objects(
                    offsets, each(rows), each.scales, self._format_1, firsts, points, sources
                )
        return Points(points, bounds, sources)
