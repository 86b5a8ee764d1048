"""The search for what an expert remembers: add a cue only if it helps on runs that it was not fitted on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from watchlearn._base.progress import track
from watchlearn.induction.search.blends import slanted
from watchlearn.induction.search.judge import Judge, Verdict
from watchlearn.induction.search.rounds import Round
from watchlearn.programs.costs import cost, thrift
from watchlearn.programs.cue import Cue

# Work is counted in screened cues, not in seconds, so that a seed gives the same clone on any machine.
_WORK = 300_000
_AMPLE = 2_000  # steps
_MAX_CUES = 10
_DECISIVE = 0.5  # a cue that leaves this share of the loss is taken without looking further
_PLAIN = 16  # the cost up to which a cue is not suspected of standing in for a simpler one
_WARINESS = 0.05  # of cues on actions: about the share of the loss that they must save over other cues
_MOST = 0.8  # of a gain
_PRICE = attrgetter("price")

Choice = Callable[[Verdict, list[Verdict]], Verdict]


@dataclass(frozen=True)
class Findings:
    memoryless: Verdict  # the present alone
    observed: Verdict  # with the best cues on observations
    best: Verdict  # with cues on earlier actions too, where they help
    plain: Verdict  # the cheapest that does most of what the best does
    spare: tuple[Cue, ...]  # cues that showed promise but were not kept


def _boldest(base: Verdict, better: list[Verdict]) -> Verdict:
    return min(better, key=_PRICE)


def _thriftiest(base: Verdict, better: list[Verdict]) -> Verdict:
    """The most gain for its cost, unless something else leaves next to nothing to explain."""
    boldest = _boldest(base, better)
    thriftiest = max(better, key=lambda each: thrift(base.price - each.price, max(each.cost - base.cost, 0)))
    return boldest if boldest.settled or boldest.excess < thriftiest.excess / 3 else thriftiest


class Search:
    """Greedy, in several lanes, since one wrong early cue can hide the right ones. One success ends it."""

    def __init__(self, judge: Judge, budget: float, random: np.random.Generator) -> None:
        self._judge, self._random = judge, random
        # Few steps cannot pay for the elaborate cues that a long search finds.
        self._allowance = budget * _WORK * min(max(len(judge.sample) / _AMPLE, 0.1), 1)
        self._memoryless = slanted(judge(()))
        self._rounds: dict[tuple[Verdict, bool], Round] = {}
        self._spare: dict[Cue, None] = {}
        self._found: list[Verdict] = []

    def run(self, given: Sequence[Cue] = ()) -> Findings:
        start = self._judge((*self._memoryless.cues, *given))
        self._found.append(start)
        for verdict in track(self._lanes(start), "Searching for what the expert remembers", 5):
            self._found.append(verdict)
        observed = _leader(each for each in self._found if each is start or not each.uses_actions)
        best = self._best
        spare = tuple(cue for cue in self._spare if cue not in best.cues)
        most = best.price + (1 - _MOST) * (start.price - best.price)
        is_clear = best.settled and best.cost < _PLAIN * 3 / 4
        near = [each for each in self._found if each.price <= most and not is_clear]
        plain = min(
            [best, *near], key=lambda each: sum(cost(cue) + 3 * cue.uses_actions for cue in each.cues)
        )
        return Findings(self._memoryless, observed, best, plain, spare)

    @property
    def _best(self) -> Verdict:
        return _leader(self._found)

    def _lanes(self, start: Verdict) -> Iterator[Verdict]:
        yield self._grow(start, _thriftiest, actions=True, until=0.5)
        if not self._is_done():
            yield self._grow(start, _boldest, actions=True, until=0.7)
        if not self._is_done():
            yield self._challenge(self._best, until=0.9)
        # A clone that leans on its own actions repeats its mistakes, so observations get their own try.
        if self._best.uses_actions and not self._best.settled:
            yield self._grow(start, _thriftiest, actions=False, until=self._spent + 0.15)
        if not self._is_done():
            joined = self._judge([cue for each in self._found for cue in each.cues])
            yield self._grow(self._polish(self._prune(joined)), _boldest, actions=True, until=1.0)

    def _is_done(self) -> bool:
        best = self._best
        plain = len(best.cues) <= 3 and all(cost(cue) <= _PLAIN for cue in best.cues)
        return self._is_spent() or (plain and (best.settled or best.only_slips))

    @property
    def _spent(self) -> float:
        """The share of the budget that is gone."""
        return self._judge.work / self._allowance if self._allowance else 1.0

    def _is_spent(self, share: float = 1.0) -> bool:
        return self._spent >= share

    def _round(self, base: Verdict, actions: bool) -> Round:
        if (base, actions) not in self._rounds:
            inner = [cue for cue in self._spare if actions or not cue.uses_actions][-2:]
            self._rounds[base, actions] = Round(base, self._memoryless, actions, inner, self._random)
        return self._rounds[base, actions]

    def _grow(self, verdict: Verdict, choose: Choice, actions: bool, until: float) -> Verdict:
        while not verdict.settled and len(verdict.cues) < _MAX_CUES and not self._is_spent(until):
            if not (better := self._additions(verdict, actions, until)):
                return self._polish(verdict, width=128)
            verdict = self._polish(self._prune(slanted(choose(verdict, better))))
        return verdict

    def _additions(self, base: Verdict, actions: bool, until: float) -> list[Verdict]:
        """The verdicts with one more cue, or with one and its companions, that beat the base."""
        round_ = self._round(base, actions)

        def is_decisive(each: Verdict) -> bool:
            return each.beats(base) and (each.settled or each.excess < _DECISIVE * base.excess)

        round_.deepen(lambda: self._is_spent(max(until, 1)) or any(map(is_decisive, round_.tried)))
        self._spare.update(dict.fromkeys(reversed(round_.spare())))
        return [each for each in round_.tried if each.beats(base)]

    def _polish(self, verdict: Verdict, width: int = 32) -> Verdict:
        """A cue that was chosen without the later ones may be a little off."""
        for cue in [cue for cue in verdict.cues if cue.remembers and cue.inputs]:
            wanting = not verdict.settled or cost(cue) > _PLAIN
            if wanting and cue in verdict.cues and not self._is_spent():
                variants = self._round(self._without(verdict, cue), verdict.uses_actions).vary(cue, width)
                rival = min(variants, key=_PRICE, default=verdict)
                verdict = self._prune(rival) if rival.price < verdict.price - 1 else verdict
        return verdict

    def _challenge(self, verdict: Verdict, until: float) -> Verdict:
        """Take out each cue in turn, the dearest first, and see whether the search now finds a better one."""
        for cue in sorted((cue for cue in verdict.cues if cue.remembers), key=cost, reverse=True):
            if cue in verdict.cues and not self._is_spent(until):
                round_ = self._round(self._without(verdict, cue), True)
                round_.deepen(self._is_spent)
                rival = self._prune(min(round_.tried, key=_PRICE, default=verdict))
                verdict = self._polish(rival) if rival.price < verdict.price - 1 else verdict
        return verdict

    def _prune(self, verdict: Verdict) -> Verdict:
        """Drop cues while that lowers the price."""
        while verdict.cues:
            least = min((self._without(verdict, cue) for cue in verdict.cues), key=_PRICE)
            if least.price > verdict.price:
                break
            verdict = least
        return verdict

    def _without(self, verdict: Verdict, cue: Cue) -> Verdict:
        return self._judge([each for each in verdict.cues if each != cue])


def _leader(verdicts: Iterable[Verdict]) -> Verdict:
    """The first verdict, unless others beat it; then the least price among those."""
    first, *others = verdicts
    better = [each for each in others if each.beats(first)]
    return min(
        better, key=lambda each: each.price + _WARINESS * each.uses_actions * (40 + each.loss), default=first
    )
