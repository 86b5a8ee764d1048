"""The search for what an expert remembers: add a cue only if it helps on runs that it was not fitted on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from watchlearn._base.progress import track
from watchlearn.memory import machines
from watchlearn.memory.blends import blends
from watchlearn.memory.cue import Cue
from watchlearn.memory.events import Vocabulary
from watchlearn.memory.judge import Judge, Verdict
from watchlearn.memory.scouting import Scout

# Work is counted in screened cues, not in seconds, so that a seed gives the same clone on any machine.
_WORK = 160_000
_VERDICT_WORK = 120
_MAX_CUES = 10
_DECISIVE = 0.5  # a cue that leaves this share of the loss is taken without looking further


@dataclass(frozen=True)
class Findings:
    memoryless: Verdict  # the present alone
    observed: Verdict  # with the best cues on observations
    best: Verdict  # with cues on earlier actions too, where they help
    spare: tuple[Cue, ...]  # cues that showed promise but were not kept


class Search:
    """Greedy, with ways back: needless cues are dropped, and each is challenged by what could replace it."""

    def __init__(self, judge: Judge, budget: float, random: np.random.Generator) -> None:
        self._judge, self._random = judge, random
        self._allowance, self._screened = budget * _WORK, 0
        self._machines: dict[bool, list[Cue]] = {}
        self._spare: dict[Cue, None] = {}
        self._memoryless = judge(())

    def run(self, given: Sequence[Cue] = ()) -> Findings:
        stages = self._stages(given)
        memoryless, observed, *_, best = track(stages, "Searching for what the expert remembers", 5)
        return Findings(memoryless, observed, best, tuple(cue for cue in self._spare if cue not in best.cues))

    def _stages(self, given: Sequence[Cue]) -> Iterator[Verdict]:
        """Cues on observations get the first try: a clone that leans on its own actions repeats its mistakes."""
        self._memoryless = self._slant(self._memoryless)
        yield self._memoryless
        start = self._judge((*self._memoryless.cues, *given))
        observed = self._grow(start, actions=False, until=0.4)
        yield observed
        best = self._grow(observed, actions=True, until=0.7)
        yield best
        if best is not observed and best.mistakes and observed is not start:
            best = min(best, self._grow(start, actions=True, until=0.9), key=lambda verdict: verdict.price)
        yield best
        best = self._challenge(best)
        yield best

    def _spent(self, share: float = 1.0) -> bool:
        return self._screened + self._judge.calls * _VERDICT_WORK >= share * self._allowance

    def _grow(self, verdict: Verdict, actions: bool, until: float) -> Verdict:
        while verdict.mistakes and len(verdict.cues) < _MAX_CUES and not self._spent(until):
            better = self._round(verdict, actions)
            if not better.beats(verdict):
                break
            verdict = self._prune(better)
        return verdict

    def _challenge(self, verdict: Verdict) -> Verdict:
        """Take out each cue in turn, and see whether the search now finds a better one."""
        waiting = [cue for cue in reversed(verdict.cues) if cue.remembers]
        while waiting and len(verdict.cues) > 1 and not self._spent():
            cue = waiting.pop(0)
            if cue in verdict.cues:
                rest = self._judge([each for each in verdict.cues if each != cue])
                rival = self._prune(
                    self._round(rest, any(each.uses_actions for each in verdict.cues), bar=verdict)
                )
                verdict = rival if rival.price < verdict.price - 1 else verdict
        return verdict

    def _round(self, verdict: Verdict, actions: bool, bar: Verdict | None = None) -> Verdict:
        """The best verdict with one more cue, or with one that needs a companion."""
        words = Vocabulary(self._judge.sample, [self._memoryless, verdict], actions, list(self._spare)[-2:])
        scout, best = Scout(verdict, words, self._random), verdict
        if not scout.screen:
            return verdict
        for _ in scout.tiers():
            scout.climb(3)
            leads = scout.best(8)
            tried = [self._judge((*verdict.cues, lead.cue)) for lead in leads]
            for lead in [lead for lead in leads if lead.view][:2]:
                companions = [cue for cue in scout.screen.companions[lead.view] if cue.remembers]
                tried.append(self._judge((*verdict.cues, *companions, lead.cue)))
            numbers = [lead.cue for lead in leads if len(words.levels(lead.cue)) > 2 * 12]
            tried += [self._slant(verdict, [cue]) for cue in numbers[:3]]
            best = min(best, *tried, key=lambda each: each.price) if tried else best
            if not best.mistakes or best.loss < _DECISIVE * (bar or verdict).loss:
                break
        else:
            tried = [
                self._judge((*base.cues, cue)) for cue in self._machines_for(actions) for base in (verdict,)
            ]
            best = min([best, *tried], key=lambda each: each.price)
        self._screened += scout.screened
        self._spare.update((lead.cue, None) for lead in reversed(scout.best(3, each=1)))
        return self._slant(best)

    def _machines_for(self, actions: bool) -> list[Cue]:
        """A machine is to explain all that the present does not, so it is inferred once, and not in each round."""
        if actions not in self._machines:
            words = Vocabulary(self._judge.sample, [self._memoryless], actions)
            keys, found = [key for key in words.keys if not key.remembers], []
            for events in machines.alphabets(words, actions):
                found += machines.machines(events, self._memoryless, keys, self._random)
                self._screened += machines.MOVES
            self._machines[actions] = sorted(set(found), key=lambda cue: self._judge((cue,)).price)[:2]
        return self._machines[actions]

    def _slant(self, verdict: Verdict, more: Sequence[Cue] = ()) -> Verdict:
        """The verdict with blends of its numbers and some more, where they help."""
        columns = [*more, *(verdict.columns[f] for f in verdict.fitted[0].used()), *verdict.columns]
        columns = [part for cue in columns for part in (cue.inputs if cue.operator == "blend" else [cue])]
        numbers = [
            c for c in columns if (sorted := self._judge.column(c)).distinct > 4 and not sorted.nominal
        ]
        for blend in blends(verdict, numbers, 1 if more else 3) if verdict.mistakes else ():
            better = self._judge((*verdict.cues, blend))
            verdict = better if better.beats(verdict) else verdict
        return verdict

    def _prune(self, verdict: Verdict) -> Verdict:
        """Drop cues while that lowers the price."""
        while verdict.cues:
            fewer = [self._judge([c for c in verdict.cues if c != cue]) for cue in verdict.cues]
            least = min(fewer, key=lambda each: each.price)
            if least.price > verdict.price:
                break
            verdict = least
        return verdict
