"""The local search over laws, at one stage."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from watchlearn.induction.laws.growing import grown, sites_of
from watchlearn.induction.laws.limits import limited
from watchlearn.induction.laws.memory import with_other_memory
from watchlearn.induction.laws.problem import Law, price_of
from watchlearn.induction.laws.pruning import pruned
from watchlearn.induction.laws.regimes import with_regimes
from watchlearn.induction.laws.terms import Vocabulary
from watchlearn.programs.cue import Cue

_FITTED = 5  # of the changes to one law, that get a full fit
_APPROXIMATE = 2.0  # times the usual price of a nat
_PATIENCE = 3  # laws that are changed without a gain, before a stage ends
_GAIN = 0.02  # in price, that counts
_LONGEST = 170  # nats


class Climb:
    """A best-first search. It changes the cheapest law that it has not changed yet, and prunes it."""

    def __init__(self, vocabulary: Vocabulary, explains: Callable[[Law], bool]) -> None:
        self.vocabulary = vocabulary
        self._problem = vocabulary.problem
        self._explains = explains
        self._laws: dict[Cue, Law] = {}  # by shape
        self._changed: set[Cue] = set()
        self._failures = 0

    @property
    def best(self) -> Law:
        return min(self._laws.values(), key=price_of)

    def seeded(self, *groups: Iterable[Cue]) -> list[Law]:
        """The best seed of each group, fitted. Groups after one that explains the rows are left out."""
        laws: list[Law] = []
        for group in groups:
            if not (laws and self._explains(self.best)):
                laws += filter(None, [self.added(group)])
        return laws

    def climb_from(self, starts: Iterable[Law | None], is_forced: bool = False) -> None:
        """Change some laws in turn, for as long as that pays.

        Args:
            is_forced: whether to do so even if another law explains the rows, or is far ahead.
        """
        laws = sorted(filter(None, starts), key=price_of)
        while laws:
            law = laws.pop(0)
            is_rival = law.price > self.best.price and not is_forced
            if not self._may_change(law) or (is_rival and self._is_over()):
                continue
            better = self._changed_from(law)
            gain = law.price - better.price if better else 0
            # A start that is far behind catches up only by large steps.
            if better and gain > _GAIN and (is_forced or better.price - 3 * gain <= self.best.price):
                laws.append(better)

    def _is_over(self) -> bool:
        return self._problem.budget.is_spent() or self._explains(self.best)

    def finished(self, patience: int = _PATIENCE) -> Law:
        """The best law, after the runners-up have had their turn."""
        while self._failures < (0 if self._explains(self.best) else patience):
            best = self.best
            law = min(filter(self._may_change, self._laws.values()), key=price_of, default=None)
            if not law:
                break
            self._changed_from(law)
            self._failures = 0 if self.best.price < best.price - _GAIN else self._failures + 1
        return self.best

    def chosen(self) -> Law:
        """The best law. One that only approximates pays more for its length, as it errs in stretches."""
        if self._explains(best := self.finished()):
            return best
        best = min(self._laws.values(), key=_price_of_approximation)
        while shorter := self._problem.best_of(pruned(best.cue, self._problem), _FITTED):
            rival = min(shorter, key=_price_of_approximation)
            if rival.length >= best.length or _price_of_approximation(rival) >= _price_of_approximation(best):
                break
            best = rival
        return best

    def _may_change(self, law: Law) -> bool:
        is_exact = np.abs(self._problem.residuals(law)).max() <= 1.5 * self._problem.deviations.rounding
        return not (law.sketch.cue in self._changed or self._problem.budget.is_spent() or is_exact)

    def _changed_from(self, law: Law) -> Law | None:
        self._changed.add(law.sketch.cue)
        vocabulary = self.vocabulary
        law = self._problem.scored(law.cue)
        sites = sites_of(law.cue, vocabulary)
        changes = [
            *grown(law, sites, vocabulary),
            *limited(law, sites, vocabulary),
            *with_regimes(law, vocabulary),
        ]
        return self.added([*changes, *with_other_memory(law, vocabulary)])

    def added(self, cues: Iterable[Cue]) -> Law | None:
        """The best of some formulas, fitted and pruned. It and a few others are kept."""
        laws = [each for each in self._problem.best_of(cues, _FITTED) if each.length <= _LONGEST]
        while laws:
            shorter = self._problem.best_of(pruned(laws[0].cue, self._problem), 2)
            if not shorter or shorter[0].price >= laws[0].price or shorter[0].length >= laws[0].length:
                break
            laws[0] = shorter[0]
        for law in laws:
            self._laws[law.sketch.cue] = min(law, self._laws.get(law.sketch.cue, law), key=price_of)
        return laws[0] if laws else None


def _price_of_approximation(law: Law) -> float:
    return law.loss + _APPROXIMATE * law.nat_share * law.length
