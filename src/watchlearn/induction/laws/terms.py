"""The values, events and terms that laws are made of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, permutations

import numpy as np

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.laws.problem import CONSTANT_NATS, LawProblem, length_of, sketch_of
from watchlearn.induction.regression.robust import sparse_fit
from watchlearn.induction.rounding import roundest
from watchlearn.programs.blocks import library
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import LONG_AGO
from watchlearn.programs.operators import arithmetic, counters, history, logic, timers
from watchlearn.programs.operators.arithmetic import ONE, linear, max_, min_, minus, number, product, ratio
from watchlearn.programs.operators.logic import NEVER
from watchlearn.programs.scope import Scope

_MOST_NUMBERS = 8  # that are bent, paired and remembered. The others only stand as they are
_MOST_DIFFERENCES = 5
_MOST_EVENTS = 24
MOST_LABELS = 24  # of a category that may have a constant for each
_REMEMBERED_EVENTS = 6
_KNOTS = (0.08, 0.2, 0.35, 0.5, 0.65, 0.8, 0.92)  # the quantiles at which a number may bend or step
_ALIKE = 3.0  # two numbers may share a unit if their means are within so many standard deviations
_AT_A_LEVEL = 0.02  # the share of the rows that must have one value, for that to be a limit or a setting
_RATES = (0.02, 0.07, 0.2, 0.5)
_WINDOWS = (3, 5, 10, 25)
_LAGS = (1, 2, 3, 5, 8)
_TERM_WORK = 90
ZERO = number(0.0)


class Terms:
    """Some cues with their values at a problem's rows. A missing value counts as the cue's mean.

    Attributes:
        values, squares: as (terms, rows).
        prices: what each adds to a law's price, with its factor.
    """

    def __init__(self, problem: LawProblem, cues: Sequence[Cue], values: np.ndarray | None = None) -> None:
        problem.budget.spend(_TERM_WORK * len(cues))
        self.cues = list(cues)
        if values is None:
            values = np.array([problem.values(cue) for cue in cues]).reshape(len(cues), len(problem))
        is_known = np.abs(values) < 1e20
        is_known &= values != LONG_AGO
        means = np.where(is_known, values, 0).sum(axis=1) / np.maximum(is_known.sum(axis=1), 1)
        self.values = np.where(is_known, values, means[:, None])
        self.squares = np.square(self.values)
        lengths = [length_of(cue) + CONSTANT_NATS * len(sketch_of(cue)[1]) for cue in cues]
        self.prices = problem.nat_share * (np.array(lengths) + CONSTANT_NATS + 4)
        self._problem = problem

    def fit(self, wanted: np.ndarray, is_used: np.ndarray, most: int) -> Cue:
        """A short sum of them that fits some numbers at some of the rows."""
        return linear((factor, term) for term, factor in self.factors(wanted, is_used, most).items())

    def factors(self, wanted: np.ndarray, is_used: np.ndarray, most: int) -> dict[Cue, float]:
        """The factor of each term of that sum."""
        problem = self._problem
        values = self.values[:, is_used]
        problem.budget.spend(most * (3_000 + 0.004 * values.size))
        constant, factors = sparse_fit(
            values, self.prices, wanted[is_used], problem.deviations.rounding, most
        )
        return {self.cues[place]: factor for place, factor in factors.items()} | {ONE: constant}


class Vocabulary:
    """What the laws of one stage of the search may read.

    Args:
        variables: the features and cues that laws may read.
        remembers: whether laws may also remember those.

    Attributes:
        numbers: the variables that have an order, the most promising first.
        keys: those that have a few labels.
        low, high: the limits that the number often stands at; infinite where it has none.
        levels: all the values that it often stands at.
        is_free: whether the number stands at no limit or setting, at each row.
    """

    def __init__(
        self, problem: LawProblem, conditions: Conditions, variables: Sequence[Cue], remembers: bool
    ) -> None:
        self.problem = problem
        self.remembers = remembers
        self.is_uneven = conditions.is_uneven
        self.has_time = not np.isnan(conditions.sample.cases.times).any()
        self._conditions = conditions
        self.variables = [cue for cue in variables if len(conditions.levels(cue)) > 1]
        levels, which, counts = np.unique(problem.wanted, return_inverse=True, return_counts=True)
        is_level = counts >= max(_AT_A_LEVEL * len(problem), 3 * np.median(counts), 3)
        self.is_free = ~is_level[which] if counts[~is_level].sum() > 20 else np.ones(len(problem), bool)
        self.low, self.high = _limits(levels, counts, is_level)
        self.numbers = sorted(filter(self._is_number, self.variables), key=self._promise, reverse=True)
        self.keys = [
            cue
            for cue in self.variables
            if conditions.is_key(cue) and 2 < len(conditions.levels(cue)) <= MOST_LABELS
        ]
        self.levels = levels[is_level]

    @cached_property
    def differences(self) -> list[Cue]:
        """The differences of numbers that may share a unit, the closest first."""
        closeness = {}
        for pair in combinations(self.numbers[: 2 * _MOST_NUMBERS], 2):
            left, right = (_known(self.problem.values(each)) for each in pair)
            apart = _known(self.problem.values(minus(*pair)))
            closeness[minus(*pair)] = np.sqrt(np.square(apart).mean()) / (left.std() + right.std() + 1e-300)
        close = sorted((cue for cue in closeness if closeness[cue] < _ALIKE), key=closeness.__getitem__)
        return close[:_MOST_DIFFERENCES]

    @property
    def bases(self) -> list[Cue]:
        """The numbers and differences that are bent and remembered."""
        return [*self.numbers[:_MOST_NUMBERS], *self.differences]

    @cached_property
    def events(self) -> list[Cue]:
        """The tests that have no threshold to fit."""
        conditions = self._conditions
        found = []
        for cue in self.variables:
            values = self.problem.values(cue)
            if conditions.is_key(cue):
                tests = conditions.tests(cue)
                found += tests[-1:] if len(tests) == 2 and not cue.is_event else tests
            else:
                found += [logic.missing(cue)] * bool(np.isnan(values).mean() > _AT_A_LEVEL)
                found += [logic.above(cue, 0.0)] * bool(_AT_A_LEVEL < np.mean(values <= 0) < 1)
        found = sorted(dict.fromkeys(found), key=self._promise, reverse=True)
        found = sorted(found, key=lambda event: any(each in self.numbers for each in event.inputs))[
            :_MOST_EVENTS
        ]
        return found + [logic.above(cue, 0.0) for cue in self.differences]

    @cached_property
    def tests(self) -> Terms:
        """The events, thresholds on the numbers and, with memory, events of the recent past."""
        steps = [logic.above(cue, knot) for cue in self.bases for knot in self.knots(cue)]
        recent = [history.START] if self.remembers else []
        for event in self.switches if self.remembers else ():
            recent += [history.begins(event), *(logic.at_most(timers.since(event), n + 0.5) for n in _LAGS)]
        return Terms(self.problem, list(dict.fromkeys([*self.events, *steps, *recent])))

    @cached_property
    def switches(self) -> list[Cue]:
        """The likeliest events to start or stop a memory, with their opposites."""
        events = [each for each in self.events if not each.uses_actions][:_REMEMBERED_EVENTS]
        return list(dict.fromkeys(each for event in events for each in (event, self.opposite(event))))

    @cached_property
    def terms(self) -> Terms:
        """All that may be added to a part of a law, or may multiply one."""
        remembered = self._remembered() if self.remembers else ()
        cues = [ONE, *self.numbers, *self.differences, *self.events, *self._of_the_present(), *remembered]
        return Terms(self.problem, list(dict.fromkeys(cues)))

    @cached_property
    def plain(self) -> Terms:
        """The terms of a linear law."""
        return Terms(self.problem, [*self.numbers, *self.differences, *self.events])

    def opposite(self, event: Cue) -> Cue:
        return self._conditions.opposite(event)

    def labels(self, key: Cue) -> dict[object, np.ndarray]:
        """Each of a key's labels, and whether each row has it."""
        decode = self.problem.meanings.feature(key).decode
        return {
            decode(code): self.problem.values(key) == code for code in self._conditions.levels(key).tolist()
        }

    def is_positive(self, cue: Cue) -> bool:
        return bool(self._conditions.levels(cue)[0] > 0)

    def knots(self, cue: Cue) -> list[float]:
        """Round values that spread over a cue's. None is 0 or 1, which would not be fitted."""
        knots = np.quantile(_known(self.problem.values(cue)), _KNOTS)
        leeway = 0.01 * float(np.ptp(knots)) + 1e-9
        rounds = (roundest(each, each + leeway) for each in knots.tolist())
        return list(
            dict.fromkeys(
                each if each not in (0, 1) else roundest(each + leeway / 9, each + leeway) for each in rounds
            )
        )

    def slope(self, cue: Cue) -> Cue:
        """A value's change in a step or, where the steps are uneven, in a second."""
        change = call("change", x=cue)
        return arithmetic.default(ratio(change, timers.ELAPSED), 0.0) if self.is_uneven else change

    def added(self, cue: Cue) -> list[Cue]:
        """What an integrator of a value may add in a step."""
        return [cue, product(cue, timers.ELAPSED)] if self.is_uneven else [cue]

    def _is_number(self, cue: Cue) -> bool:
        """Whether a cue is more than a flag or a name. A set point may have only two values."""
        return not self._conditions.is_nominal(cue) and self._conditions.levels(cue).tolist() != [0, 1]

    def _of_the_present(self) -> Iterator[Cue]:
        numbers = self.numbers[:_MOST_NUMBERS]
        for cue in self.bases:
            lowest = self._conditions.levels(cue)[:1]
            yield arithmetic.power(cue, number(2.0))
            yield arithmetic.power(cue, number(3.0))
            yield arithmetic.abs_(cue) if (lowest < 0).all() else arithmetic.sqrt(cue)
            if (lowest > 0).all():
                yield from (ratio(ONE, cue), arithmetic.log(cue))
            knots = self.knots(cue)
            for knot in [*knots, *([0.0] if knots[0] < 0 < knots[-1] else [])]:
                yield max_(linear([(1, cue), (-knot, ONE)]), ZERO)
                yield max_(linear([(knot, ONE), (-1, cue)]), ZERO)
                yield logic.above(cue, knot)
            middle = 0.0 if knots[0] < 0 < knots[-1] else knots[len(knots) // 2]
            for share in (0.1, 0.3):
                width = number(share * (knots[-1] - knots[0]))
                yield call("dead_band", x=linear([(1, cue), (-middle, ONE)]), width=width)
        yield from (product(*pair) for pair in combinations(self.bases, 2))
        yield from (ratio(*pair) for pair in permutations(numbers, 2) if self.is_positive(pair[1]))
        for difference in self.differences:
            yield from (join(*difference.inputs) for join in (min_, max_, arithmetic.plus))

    def _remembered(self) -> Iterator[Cue]:
        for cue in self.bases:
            if cue.uses_actions:
                continue
            yield from (call("change", x=cue), self.slope(cue), call("change", x=self.slope(cue)))
            yield from (counters.total(each, NEVER) for each in self.added(cue))
            yield from (product(cue, timers.ELAPSED) for _ in range(self.is_uneven))
            yield from (history.lag(cue, steps) for steps in _LAGS)
            yield from (history.smooth(cue, rate) for rate in _RATES)
            yield from (each(cue, steps) for each in (history.mean, history.maximum) for steps in _WINDOWS)
            yield from (call("minimum", x=cue, steps=number(float(steps))) for steps in _WINDOWS)
            yield from (extreme(cue, NEVER) for extreme in (history.highest, history.lowest))
        for event in self.switches:
            yield from (timers.held(event), counters.count(event, NEVER), history.begins(event))
            yield from (timers.seconds_held(event) for _ in range(self.is_uneven))
            for cue in self.numbers[:3]:
                yield from (history.last(cue, event), counters.total(cue, event))
        yield counters.count(logic.ALWAYS, NEVER)

    def _promise(self, cue: Cue) -> float:
        """How much a cue goes with the number, or its changes with the number's."""
        rows = self.problem.rows
        both = np.vstack([self.problem.signals[cue], self.problem.numbers])
        tables = both[:, rows], both[:, rows] - both[:, rows - 1]
        return max(_correlation(each[:, (np.abs(each) < 1e20).all(axis=0)]) for each in tables)


def call(name: str, **arguments: Cue) -> Cue:
    """A call of one of the library's blocks."""
    return library()[name].called(arguments, Scope())


def _limits(levels: np.ndarray, counts: np.ndarray, is_level: np.ndarray) -> tuple[float, float]:
    """The outermost values that are common, if only a few overrides lie beyond them."""
    below = np.cumsum(counts) - counts
    above = counts.sum() - below - counts
    is_common = is_level | ((counts >= max(3, 3 * np.median(counts))) & ((below == 0) | (above == 0)))
    few = _AT_A_LEVEL * counts.sum()
    lows, highs = levels[is_common & (below <= few)], levels[is_common & (above <= few)]
    return float(lows.min()) if len(lows) else -np.inf, float(highs.max()) if len(highs) else np.inf


def _known(values: np.ndarray) -> np.ndarray:
    known = values[np.abs(values) < 1e20]
    return known if len(known) else np.zeros(1)


def _correlation(pair: np.ndarray) -> float:
    if pair.shape[1] < 2 or not pair.std(axis=1).all():
        return 0.0
    return float(abs(np.corrcoef(pair)[0, 1]))
