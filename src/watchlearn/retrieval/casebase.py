"""The training cases as codes, and one element of a query scored against them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import xxhash

from watchlearn.retrieval import grouping, scan
from watchlearn.retrieval.codes import query_codes, store_codes
from watchlearn.retrieval.lookup import Lookup
from watchlearn.retrieval.sets import NO_VOTES, Sets
from watchlearn.runs.action import NAME
from watchlearn.runs.action_schema import NO_ACTION, UNKNOWN
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.runs.schema import PERIODS, Feature
from watchlearn.similarity.elements import Elements
from watchlearn.similarity.scale import NUMBER, ONE

_ENCODED = {"scales": np.float64, "codes": np.uint16, "distinct": np.int32, "firsts": np.int32}


@dataclass(frozen=True, eq=False)
class _Chosen:
    """A feature with a similarity of the user's choice."""

    place: int
    feature: Feature
    weight: int
    lookup: Lookup
    pointers: np.ndarray  # each distinct observation's entry in the lookup's table


class CaseBase:
    """Cases under one similarity of elements. Observations score out of `unit`, actions of `action_unit`.

    Attributes:
        codes: (features, distinct observations), 16 bits each.
        distinct: each case's place among the distinct observations; empty where each case has its own and
            plain features alone are compared, so that the recurrences can scan the codes directly.
        votes: the cases' weights; empty where all are 1.
    """

    def __init__(
        self, arrays: Arrays, elements: Elements, encoded: dict[str, np.ndarray] | None = None
    ) -> None:
        self.arrays = arrays
        self.elements = elements
        self.votes = NO_VOTES if arrays.steps.weights is None else arrays.weights
        weights = elements.whole_weights(arrays.schema)
        features = arrays.schema.features
        self.unit = max(sum(weights.values()), 1) * ONE
        self.action_unit = round(self.unit * elements.action_weight)
        used = [place for place, each in enumerate(features) if each.name in weights]
        self._places = np.array([f for f in used if features[f].name not in elements.compare], np.int64)
        self._chosen = [self._choose(f, weights) for f in used if features[f].name in elements.compare]
        has_sets = any(each.name in weights for each in arrays.schema.sets)
        self.sets = Sets(arrays, weights, elements) if has_sets else None
        self.encoded = self._checked(encoded) if encoded else self._encode()
        self.scales, self.codes, self.distinct, self.firsts = (self.encoded[key] for key in _ENCODED)
        self._coding = self._places, self.scales, elements.format_1
        self.repeats = 0 < len(self.firsts) < len(arrays)
        if self.repeats:
            self._keep_distinct()
        plain = (self.scales[:, 0] == NUMBER) & (self.codes.max(axis=1, initial=0) <= ONE)
        whole = [weights[features[f].name] for f in self._places]
        self.terms = np.column_stack([self.scales[:, 0], whole, plain]).astype(np.int32)
        self.action_probe = self._action_prober()

    def __len__(self) -> int:
        return len(self.arrays)

    @property
    def lenient(self) -> bool:
        """Whether observations that differ can be wholly similar."""
        return bool(self._chosen or (self.sets and not self.elements.matching.penalty))

    @property
    def plain(self) -> bool:
        """Whether the codes alone say how alike two observations are."""
        return not (self._chosen or self.sets)

    @property
    def discrete(self) -> bool:
        """Whether observations repeat, and only equal elements are wholly similar."""
        return (
            self.plain and len(self.firsts) > 0 and self.action_unit > 0 and NAME not in self.elements.compare
        )

    @cached_property
    def voters(self) -> int:
        """How many cases have a weight."""
        return int(np.count_nonzero(self.votes)) if len(self.votes) else len(self)

    @cached_property
    def longest_run(self) -> int:
        """The steps of the longest run."""
        return int(np.diff(self.arrays.starts).max())

    @property
    def probe_widths(self) -> tuple[int, int]:
        """The lengths of `probe` and of `action_probe`."""
        names = len(self.arrays.schema.actions.keys) if NAME in self.elements.compare else 0
        return len(self.firsts) or len(self.terms), 2 + names

    def whole(self, elements: int) -> int:
        """What the latest elements of two equal pasts score."""
        return (elements + 1) // 2 * self.unit + elements // 2 * self.action_unit

    def probe(self, moment: Moment) -> np.ndarray:
        """The present observation in the form that `scan.score_observations` takes."""
        if len(self.distinct):
            return self.scores(moment.values, moment.objects, moment)
        return self.query(moment.values)

    def query(self, values: np.ndarray) -> np.ndarray:
        """The codes of an observation's plain features."""
        return query_codes(values, *self._coding)

    def scores(
        self,
        values: np.ndarray,
        objects: Sequence[np.ndarray],
        moment: Moment | None = None,
        keep: int = 0,
        votes: np.ndarray = NO_VOTES,
    ) -> np.ndarray:
        """Each distinct observation's similarity. With `keep`, those not among that many best may be -1."""
        scores = scan.score_features(self.codes, self.terms, self.unit, values, *self._coding)
        for each in self._chosen:
            code = values[each.place]
            unseen = moment is not None and each.feature.kind == "category" and code < 0
            # An unseen category has no value to decode, so it is read as it was given.
            value = moment.past[0].get(each.feature.name) if moment and unseen else each.feature.decode(code)
            scores -= (each.weight * (ONE - each.lookup(value)))[each.pointers]
        if self.sets:
            self.sets.subtract(objects, scores, keep, votes)
        return scores

    def identity(self, moment: Moment) -> str:
        """A hash that two observations share if they are equal in all that is compared."""
        chosen = moment.values[[each.place for each in self._chosen]]
        objects = self.sets.identity(moment.objects) if self.sets else None
        parts = self.query(moment.values).tobytes(), chosen.tobytes(), objects
        return xxhash.xxh3_128_hexdigest(repr(parts).encode())

    def case_scores(self, case: int) -> np.ndarray:
        """Each distinct observation's similarity to a stored case's."""
        return self.scores(self.arrays.values(case), self.arrays.objects(case))

    def per_case(self, values: np.ndarray) -> np.ndarray:
        """Each case's value, given one for each distinct observation."""
        return values[self.distinct] if self.repeats else values

    def _choose(self, place: int, weights: dict[str, int]) -> _Chosen:
        """The table of the user's similarity for one feature."""
        feature = self.arrays.schema.features[place]
        column = self.arrays.columns[place]
        values = np.unique(column[~np.isnan(column)]).astype(np.float64)
        stored = [feature.decode(code) for code in values] if feature.kind == "category" else values
        lookup = Lookup(feature.name, self.elements.compare[feature.name], stored, PERIODS.get(feature.kind))
        # NaN sorts last, where the table has the missing value.
        return _Chosen(place, feature, weights[feature.name], lookup, np.searchsorted(values, column))

    def _encode(self) -> dict[str, np.ndarray]:
        """The arrays named in _ENCODED."""
        scales = np.empty((len(self._places), 3))
        codes = np.empty((len(self._places), len(self)), np.uint16)
        digests = np.zeros(len(self), np.uint64)
        for row, place in enumerate(self._places):
            feature = self.arrays.schema.features[place]
            values = self.arrays.columns[place]
            scales[row] = self.elements.scale_of(feature, (feature.name,), values)
            store_codes(np.asarray(values, np.float64), scales[row], self.elements.format_1, codes[row])
            grouping.digest_column(codes[row], digests)
        for each in self._chosen:
            grouping.digest_column(each.pointers, digests)
        if self.sets:
            grouping.digest_objects(self.sets.points, self.sets.bounds, digests)
        # Pointers cost more than they save unless observations repeat, or comparing one is slow.
        slow = bool(self.sets or self._chosen)
        distinct, firsts = grouping.group(digests, len(self) if slow else max(len(self) // 4, 64))
        codes = codes.take(firsts, axis=1) if len(firsts) else codes
        return {"scales": scales, "codes": codes, "distinct": distinct, "firsts": firsts}

    def _checked(self, encoded: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """The arrays from a file, if they fit the cases. Kernels do not check their bounds."""
        scales, codes, distinct, firsts = (encoded[key] for key in _ENCODED)
        pointed = (
            distinct.shape == (len(self),) and _within(distinct, len(firsts)) and _within(firsts, len(self))
        )
        rows = len(self._places)
        direct = not (len(distinct) or len(firsts) or self.sets or self._chosen)
        shaped = (scales.shape, codes.shape) == ((rows, 3), (rows, len(firsts) or len(self)))
        typed = all(encoded[key].dtype == dtype for key, dtype in _ENCODED.items())
        sound = shaped and typed and np.isfinite(scales).all()
        if not ((pointed or direct) and sound and firsts.ndim == 1 and len(firsts) <= len(self)):
            raise ValueError("the encoded cases do not fit the runs")
        return encoded

    def _keep_distinct(self) -> None:
        """Drop what is stored for an observation that an earlier case has too."""
        self._chosen = [replace(each, pointers=each.pointers[self.firsts]) for each in self._chosen]
        if self.sets:
            self.sets.keep(self.firsts)

    def _action_prober(self) -> Callable[[Moment], np.ndarray]:
        """A function that gives the action before a moment in the form that `scan.add_actions` takes."""
        actions = self.arrays.schema.actions
        names = actions.names
        # Negative codes index the last two, which match no case.
        probes = [
            np.array([code, self.action_unit], np.int32) for code in (*range(len(names)), UNKNOWN, UNKNOWN)
        ]
        if NAME not in self.elements.compare:
            return lambda moment: probes[moment.previous]
        lookup = Lookup(NAME, self.elements.compare[NAME], names)

        def table(moment: Moment) -> np.ndarray:
            if moment.previous == NO_ACTION:
                return np.zeros(2 + len(names), np.int32)
            name = names[moment.previous] if moment.previous >= 0 else actions.name_of(moment.past[1])
            worth = lookup(name)[:-1].astype(np.int64) * self.action_unit // ONE
            return np.concatenate([[0, 0], worth]).astype(np.int32)

        return table


def _within(places: np.ndarray, length: int) -> bool:
    return bool(places.min() >= 0 and places.max() < length)
