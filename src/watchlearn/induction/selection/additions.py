"""One round of forward selection, which tries adding one cue to a base: the best result so far."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from watchlearn.induction.conditions import Conditions
from watchlearn.induction.screening import tiers
from watchlearn.induction.screening.pool import GAIN_PER_NAT, Candidate, CandidatePool
from watchlearn.induction.screening.screen import Residual, Screen
from watchlearn.induction.screening.vocabulary import Vocabulary
from watchlearn.induction.selection.cross_validation import CrossValidator, CVResult
from watchlearn.induction.selection.pairs import best_pairs
from watchlearn.induction.selection.sums import with_sums
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import logic
from watchlearn.programs.operators.history import delayed

_FOLLOWED_UP = 2  # this many candidates are also tried with their companions, or in a weighted sum
_VARIANTS = 3  # this many variants of a cue are cross-validated


class Additions:
    """Tries adding cues to a base. It tries one tier of candidates at a time, when `deepen` asks for more.

    Args:
        values: signals to remember besides those that the base uses, the likeliest first.
        memoryless: the result without memory. The tests in its tree are used as events.
        with_actions: whether cues may read earlier actions.
        is_plain: whether to try only plain cues.

    Attributes:
        tried: every result so far.
    """

    def __init__(
        self,
        validator: CrossValidator,
        base: CVResult,
        memoryless: CVResult,
        values: Sequence[Cue],
        with_actions: bool,
        is_plain: bool,
        random: np.random.Generator,
    ) -> None:
        self.base = base
        self.tried: list[CVResult] = []
        self._validator = validator
        self._with_actions = with_actions and validator.settings.reads_actions
        self._is_plain = is_plain
        self._random = random
        self._vocabulary = self._collect_vocabulary(memoryless, values)
        self._screen = screen_of(validator, base, self._dividers(), random)
        self._pool = CandidatePool(self._screen, self._vocabulary, base.cues, is_plain)
        self._tiers = self._try_tiers() if self._screen else iter(())

    def deepen(self, is_enough: Callable[[], bool]) -> None:
        """Try further tiers until none is left, or until `is_enough` returns true."""
        while not is_enough() and next(self._tiers, False):
            pass

    def vary(self, cue: Cue) -> list[CVResult]:
        """Try the best variants of a cue beside the base, and return all results so far."""
        if self._screen:
            self._pool.climb_from(cue)
            self._validate(
                [*self._pool.best(_VARIANTS, per_operator=_VARIANTS), *self._pool.best(1, GAIN_PER_NAT)]
            )
        if not self._vocabulary.is_key(cue):
            # Often it matters only whether a number is above a threshold, so try that test as a cue.
            columns = self._with(cue).columns
            tree = self._validator.fit(columns).tree
            thresholds = tree.thresholds[tree.columns == columns.index(cue)][:_FOLLOWED_UP]
            self.tried += [self._with(self._vocabulary.above(cue, each)) for each in (0.0, *thresholds)]
        return self.tried

    def runners_up(self) -> list[Cue]:
        """The best candidates by the screen, whether or not cross-validation accepted them."""
        return [candidate.cue for candidate in self._pool.best(_VARIANTS, per_operator=1)]

    def _try_tiers(self) -> Iterator[bool]:
        settings = self._validator.settings
        for tier in range(len(settings.tier_events) - self._is_plain):
            self._pool.deepen(tier)
            by_gain = self._pool.best(settings.validated_by_gain)
            self._validate([*by_gain, *self._pool.best(settings.validated_by_ratio, GAIN_PER_NAT)])
            if tier == 0 and not any(each.is_exact for each in self.tried):
                self._try_pairs()
            yield True

    def _validate(self, candidates: Sequence[Candidate]) -> None:
        self.tried += [self._with(each.cue) for each in candidates]
        for candidate in [each for each in candidates if each.partition][:_FOLLOWED_UP]:
            companions = [cue for cue in self._screen.companions[candidate.partition] if cue.remembers]
            self.tried.append(self._with(*companions, candidate.cue))
        if self._is_plain:
            return
        quantities = [each.cue for each in candidates if not self._vocabulary.is_key(each.cue)]
        self.tried += [with_sums(self._validator, self.base, [cue]) for cue in quantities[:_FOLLOWED_UP]]

    def _try_pairs(self) -> None:
        cues = tiers.plainest(self._vocabulary)
        screen = screen_of(self._validator, self.base, [[cue] for cue in cues], self._random)
        self.tried += [self._with(*pair) for pair in best_pairs(screen, cues)]

    def _with(self, *cues: Cue) -> CVResult:
        return self._validator.validate([*self.base.cues, *cues])

    def _collect_vocabulary(self, memoryless: CVResult, values: Sequence[Cue]) -> Vocabulary:
        sample = self._validator.sample
        conditions = Conditions(sample)
        fits = [self._validator.fit(each.columns) for each in (memoryless, self.base)]
        used = [cue for fitted in fits for cue in fitted.used]
        most = sample.settings.most_paths
        paths = [
            path for each in fits for _, path in islice(conditions.branches(each.tree, each.columns), 1, most)
        ]
        actions = self._validator.scored.earlier_actions if self._with_actions else []
        in_use = [*actions, *self.base.cues, *used]
        return Vocabulary(sample, in_use, values, paths, self._salient(conditions), self._validator.budget)

    def _salient(self, conditions: Conditions) -> Iterator[Cue]:
        """Likely resets: the pair of actions that the base confuses most, and the events in its cues."""
        validator = self._validator
        previous = validator.sample.target.previous
        if self._with_actions and previous and validator.n_classes > 2:
            for pair in validator.confusions(self.base)[:1]:
                yield logic.any_of(conditions.equal(previous, validator.classes[label]) for label in pair)
        for cue in self.base.cues:
            yield from (each for each in cue.operands if each.is_event and each.inputs)

    def _dividers(self) -> list[list[Cue]]:
        """Lists of keys that subdivide the screen's cells: all keys shuffled, half of them, and lags."""
        keys = self._vocabulary.keys
        usable = [key for key in keys if not key.uses_actions or key in self.base.cues]
        shuffled = [usable[place] for place in self._random.permutation(len(usable))]
        earlier = [delayed(key, steps) for steps in (1, 2) for key in keys[:2]]
        return [shuffled, shuffled[::-1][: len(usable) // 2], earlier]


def screen_of(
    validator: CrossValidator,
    result: CVResult,
    dividers: Sequence[Sequence[Cue]],
    random: np.random.Generator,
) -> Screen:
    """A screen whose cells are the leaves of a result's tree."""
    residual = Residual(validator.rows, validator.fit(result.columns).leaves, validator.labels)
    return Screen(validator.sample, residual, dividers, validator.budget, random)
