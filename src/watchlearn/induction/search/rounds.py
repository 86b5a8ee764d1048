"""One round of the search: the verdicts with one more cue than some base."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from watchlearn.induction.search import machines, proposals
from watchlearn.induction.search.blends import slanted
from watchlearn.induction.search.conditions import FEW
from watchlearn.induction.search.events import Vocabulary
from watchlearn.induction.search.families import Listed
from watchlearn.induction.search.judge import Verdict
from watchlearn.induction.search.pairs import pairs
from watchlearn.induction.search.scouting import THRIFT, WORTH, Lead, Scout
from watchlearn.programs.cue import Cue

_SETUP_WORK = 1_000
_BEFORE_A_MACHINE = 2  # the most cues; a machine tends to make them needless


class Round:
    """It looks deeper only when asked to, and keeps what it tried for whoever asks next.

    Attributes:
        tried: every verdict so far.
    """

    def __init__(
        self,
        base: Verdict,
        memoryless: Verdict,
        actions: bool,
        inner: Sequence[Cue],
        random: np.random.Generator,
    ) -> None:
        self.base, self._judge, self._actions, self._random = base, base.judge, actions, random
        self._judge.work += _SETUP_WORK
        self._words = Vocabulary(base.judge.sample, [memoryless, base], actions, inner)
        self._scout = Scout(base, self._words, random)
        self._depths = self._descent() if self._scout.screen else iter(())
        self.tried: list[Verdict] = []

    def deepen(self, enough: Callable[[], bool]) -> None:
        while not enough() and next(self._depths, False):
            pass

    def vary(self, cue: Cue, width: int) -> list[Verdict]:
        """The base with the best variants of a cue."""
        scout = self._scout
        if scout.screen:
            found = scout.look([Listed([cue])])
            scout.climb(max(found, key=WORTH, default=Lead(cue, 0, 0, 0))._replace(cue=cue), width)
            self._judge_leads([*scout.best(3, each=3), *scout.best(1, THRIFT)])
        if len(self._words.levels(cue)) > FEW and not self._judge.column(cue).nominal:
            # Often only one side of a number is remembered, and a tree does better when told so.
            tree, _ = (whole := self._with(cue)).fitted
            bounds = [0.0, *tree.thresholds[tree.columns == whole.columns.index(cue)][:2]]
            self.tried += [self._with(self._words.above(cue, bound)) for bound in bounds]
        return self.tried

    def spare(self) -> list[Cue]:
        """The best leads, whatever became of them."""
        return [lead.cue for lead in self._scout.best(3, each=1)]

    def _descent(self) -> Iterator[bool]:
        scout = self._scout
        for tier, width in enumerate(scout.tiers()):
            for lead in (*scout.best(2, each=1), *scout.best(1, THRIFT)):
                scout.climb(lead, width)
            self._judge_leads([*scout.best(6), *scout.best(4, THRIFT)])
            if tier == 0 and not any(each.settled for each in self.tried):
                self._try_wholes()
            yield True

    def _try_wholes(self) -> None:
        """What cannot be built up one cue at a time."""
        base, words = self.base, self._words
        self.tried += [self._with(*pair) for pair in pairs(base, proposals.plainest(words), self._random)]
        memory = [cue for cue in base.cues if cue.remembers]
        if not memory or (len(memory) <= _BEFORE_A_MACHINE and not base.only_slips):
            self.tried += map(self._with, machines.inferred(base, words, self._actions, self._random))

    def _judge_leads(self, leads: Sequence[Lead]) -> None:
        self.tried += [self._with(lead.cue) for lead in leads]
        for lead in [lead for lead in leads if lead.view][:2]:
            companions = [cue for cue in self._scout.screen.companions[lead.view] if cue.remembers]
            self.tried.append(self._with(*companions, lead.cue))
        numbers = [lead.cue for lead in leads if len(self._words.levels(lead.cue)) > 2 * FEW]
        self.tried += [slanted(self.base, [cue]) for cue in numbers[:2]]

    def _with(self, *cues: Cue) -> Verdict:
        return self._judge((*self.base.cues, *cues))
