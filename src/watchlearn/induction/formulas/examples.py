"""The steps that a formula is fitted on, and the values that it may use there."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from watchlearn.induction.formulas.terms import origin_of, variables_of
from watchlearn.induction.rounding import roundest
from watchlearn.induction.sample import Sample
from watchlearn.programs.costs import Known, cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.kinds import LARGEST
from watchlearn.programs.operators import arithmetic, logic

_MOST_CATEGORIES = 12  # a category with more values does not get a constant for each
_MOST_PAIRED = 10  # only this many of the best numbers are combined in pairs
_RANKED_ROWS = 1_000  # the rows on which the numbers are ranked
_BINS = 8  # the quantiles into which a number is cut to rank it
_CENTRE_LEEWAY = 0.1  # standard deviations by which rounding may move a centre
_FACTOR_COST = 5.0  # nats for a term's sign and factor, before the factor's digits are known
_ORIGIN_COST = 4.0  # nats for a constant inside a term, such as the 50 in `(x - 50) ** 2`
_VARIABLE_COST = 1.0  # nats added for each variable, because many variables are tried


@dataclass(frozen=True, eq=False)
class Examples:
    """Some steps of a sample, with the answer that is wanted at each.

    Attributes:
        values: the features and cues that terms are made of.
        spend: is called with the amount of any work that is done on the rows.
    """

    sample: Sample
    steps: np.ndarray
    wanted: np.ndarray
    values: tuple[Cue, ...]
    spend: Callable[[float], None]
    _columns: dict[Cue, np.ndarray] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return len(self.steps)

    def where(self, is_kept: np.ndarray) -> Examples:
        return replace(self, steps=self.steps[is_kept], wanted=self.wanted[is_kept])

    def signal(self, cue: Cue) -> np.ndarray:
        return self.sample.signals[cue][self.steps]

    def column(self, cue: Cue) -> np.ndarray:
        """A cue's signal with only finite values: 0 for a missing one, and an extreme for an infinite one."""
        if cue not in self._columns:
            signal = self.signal(cue)
            is_usable = np.abs(signal) < LARGEST
            if not is_usable.all():
                extreme = np.abs(signal[is_usable]).max(initial=1)
                signal = np.nan_to_num(np.clip(signal, -extreme, extreme))
            self._columns[cue] = signal
        return self._columns[cue]

    def columns(self, cues: Sequence[Cue], places: np.ndarray | slice = slice(None)) -> np.ndarray:
        """An array of (cues, rows)."""
        if not cues:
            return np.empty((0, len(self.steps[places])))
        return np.array([self.column(cue)[places] for cue in cues])

    def cost(self, term: Cue) -> float:
        """The nats that a term adds to a formula."""
        return _cost(term, self._known)

    def numbers_in(self, terms: Sequence[Cue]) -> list[Cue]:
        used = {each for term in terms for each in variables_of(term)}
        return [cue for cue in self.numbers if used.issuperset(variables_of(cue))]

    @cached_property
    def numbers(self) -> list[Cue]:
        """The values that are quantities, with 0 where one is missing. The most informative come first."""
        ordered = [cue for cue in self.values if not self.sample.meanings.is_nominal(cue)]
        places = self.balanced(_RANKED_ROWS)[0]
        numbers = [cue for cue in ordered if len(np.unique(self.column(cue)[places])) > 2]
        numbers.sort(key=lambda cue: -_dependence(self.column(cue)[places], self.wanted[places]))
        return [arithmetic.default(cue, 0.0) if cue in self.gapped else cue for cue in numbers]

    @property
    def paired(self) -> list[Cue]:
        return self.numbers[:_MOST_PAIRED]

    @cached_property
    def gapped(self) -> list[Cue]:
        return [cue for cue in self.values if np.isnan(self.signal(cue)).any()]

    @cached_property
    def moments(self) -> dict[Cue, tuple[float, float]]:
        """The mean and the standard deviation of each number."""
        return {cue: (self.column(cue).mean(), self.column(cue).std()) for cue in self.numbers}

    @cached_property
    def centres(self) -> dict[Cue, float]:
        """For each paired number, a round value near its mean on the rows of the answer with less spread."""
        centres = {}
        for cue in self.paired:
            closer = min(self.column(cue)[self.wanted], self.column(cue)[~self.wanted], key=np.std)
            leeway = _CENTRE_LEEWAY * closer.std()
            centres[cue] = roundest(float(closer.mean() - leeway), float(closer.mean() + leeway))
        return centres

    @cached_property
    def divisors(self) -> list[Cue]:
        return [cue for cue in self.numbers if self.column(cue).min() > 0]

    @cached_property
    def events(self) -> list[Cue]:
        """A test for each value of each category. A category with two values gets only one test."""
        events = []
        for cue in self.values:
            if cue in self.numbers or arithmetic.default(cue, 0.0) in self.numbers:
                continue
            levels = np.unique(self.signal(cue))
            levels = levels[~np.isnan(levels)]
            if 2 <= len(levels) <= _MOST_CATEGORIES:
                decode = self.sample.meanings.feature(cue).decode
                codes = levels[1:] if len(levels) == 2 else levels
                events += [cue if cue.is_event else logic.is_(cue, decode(code)) for code in codes]
        return events

    def balanced(self, size: int) -> tuple[np.ndarray, np.ndarray]:
        """The places and weights of a subsample in which both answers are about equally common."""
        share = self.wanted.mean()
        # A systematic sample in the order of time could miss an answer that recurs periodically.
        order = np.argsort(self.wanted, kind="stable")
        places, weights = subsample(np.where(self.wanted[order], 1 - share, share) + 1e-9, size)
        return order[places], weights

    @cached_property
    def _known(self) -> Known:
        return frozenset(self.values)


@lru_cache(1 << 14)
def _cost(term: Cue, known: Known) -> float:
    n_variables = len(list(variables_of(term)))
    n_origins = sum(bool(origin_of(part)[1]) for part in term.parts())
    return cost(term, known) + _FACTOR_COST + _VARIABLE_COST * n_variables + _ORIGIN_COST * n_origins


def subsample(priorities: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """A systematic sample in proportion to priorities: its places, and how many rows each stands for."""
    if len(priorities) <= size:
        return np.arange(len(priorities)), np.ones(len(priorities))
    chances = priorities + 1e-12
    for _ in range(4):
        chances = np.minimum(chances * (size / chances.sum()), 1)
    places = np.flatnonzero(np.diff(np.floor(np.cumsum(chances) + 0.5), prepend=0))
    return places, 1 / chances[places]


def _dependence(values: np.ndarray, wanted: np.ndarray) -> float:
    """The variance of the answers that a number's quantiles explain."""
    edges = np.sort(values)[np.arange(1, _BINS) * len(values) // _BINS]
    bins = np.searchsorted(edges, values)
    sums = np.bincount(bins, wanted - wanted.mean())
    return float((sums**2 / np.maximum(np.bincount(bins), 1)).sum())
