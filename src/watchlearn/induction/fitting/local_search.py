"""Improving one setting of a sketch's holes, by changes to one hole or to a few."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from watchlearn.induction.fitting.candidates import Candidates, Domain
from watchlearn.induction.fitting.descent import descended, movable
from watchlearn.induction.fitting.problem import Outcome, Problem
from watchlearn.induction.fitting.rounding import is_odd, rounded

SLIPS = 0.03  # the share of the steps at which a sketch may err, and still explain a log

_LANES = 64  # settings that are tried at once
_FIRST_DRAWS = 3  # of so many settings, at the start of a try
_MOST_ROUNDS = 12  # over all holes, in one try
_GAIN = 0.5  # nats, the least that counts as an improvement


class LocalSearch:
    """Improves settings on one problem, until the problem's count of work passes `most_work`."""

    def __init__(
        self,
        problem: Problem,
        domains: Sequence[Domain],
        random: np.random.Generator,
        most_work: float = np.inf,
    ) -> None:
        self._most_work = most_work
        self.problem = problem
        self._domains = domains
        self._random = random
        self._candidates = Candidates(problem.signals, problem.sites, domains, random)
        self._places = range(len(domains))
        self._smooth = movable(problem, domains, self._places)

    def leaves_slips(self, outcome: Outcome) -> bool:
        return bool(len(outcome.wrong) <= SLIPS * self.problem.n_rows)

    def drawn(self) -> np.ndarray:
        """The best of some random settings. Each draw takes the cues' values from the best so far."""
        best = self.problem.outcome(np.array([each.within(np.ones(1))[0] for each in self._domains]))
        for draw in range(_FIRST_DRAWS):
            self._candidates.look_at(best.setting, best.wrong)
            settings = np.column_stack([self._candidates.anew(place, _LANES) for place in self._places])
            best = self._best(settings, best if draw else None)
        return best.setting

    def shaken(self, setting: np.ndarray) -> np.ndarray:
        """A setting with about a third of its holes drawn again."""
        self._candidates.look_at(setting)
        settings = np.tile(setting, (_LANES, 1))
        for place in self._random.permutation(len(setting))[: 1 + len(setting) // 3].tolist():
            settings[:, place] = self._candidates.anew(place, _LANES)
        return settings[self._random.choice(np.argsort(self.problem.losses(settings))[: _LANES // 4])]

    def improved(self, setting: np.ndarray) -> Outcome:
        """A setting that no change of one hole, or of the smooth ones together, or of a few, improves."""
        best = self.problem.outcome(setting)
        for _ in range(_MOST_ROUNDS):
            before = best
            for move in (self._swept, self._descended, self._paired):
                best = best if best.is_exact or self.problem.work > self._most_work else move(best)
            if best.is_exact or best.loss > before.loss - _GAIN:
                break
        return best

    def plainest(self, best: Outcome) -> Outcome:
        """A setting with round values. A hole that stays odd is held at 0 or 1, if others can make up for it.

        Thresholds hide such freedom from `rounded`: a count from 40.3 by 0.1 to 40.6 is one from 0 to 3.
        """
        limit = best.loss + self.problem.allowance(best)
        best = rounded(self.problem, self._domains, best)
        odd = [place for place in self._places if is_odd(best.setting[place])]
        if not (odd and self.problem.is_for_names and self.leaves_slips(best)):
            return best
        domains = list(self._domains)
        for value in domains[odd[0]].within(np.array([0.0, 1.0])):
            domains[odd[0]] = replace(domains[odd[0]], least=value, most=value)
            held = LocalSearch(self.problem, domains, self._random)
            found = held.improved(np.where(np.arange(len(domains)) == odd[0], value, best.setting))
            if found.loss <= limit and not is_odd(value):
                return held.plainest(found)
        return best

    def _swept(self, best: Outcome) -> Outcome:
        """Each hole in turn takes the best of many values."""
        for place in self._random.permutation(len(self._domains)).tolist():
            self._candidates.look_at(best.setting, best.wrong)
            settings = np.tile(best.setting, (_LANES, 1))
            settings[:, place] = self._candidates.around(place, best.setting[place], _LANES)
            best = self._best(settings, best)
            if best.is_exact:
                break
        return best

    def _descended(self, best: Outcome) -> Outcome:
        return descended(self.problem, self._domains, best, self._smooth) if self._smooth else best

    def _paired(self, best: Outcome) -> Outcome:
        """Two holes change at once, which gets past a setting in which each makes up for the other."""
        if len(self._domains) < 2:
            return best
        count = 2 * _LANES
        settings = np.tile(best.setting, (count, 1))
        chosen = np.argsort(self._random.random(settings.shape), axis=1) < 2
        for place in self._places:
            values = self._candidates.around(place, best.setting[place], count)
            settings[:, place] = np.where(chosen[:, place], values, settings[:, place])
        return self._best(settings, best)

    def _best(self, settings: np.ndarray, known: Outcome | None) -> Outcome:
        """The best of some settings. One that ties with the known one wins, so that plateaus are crossed."""
        losses = self.problem.losses(settings)
        if known and losses.min() > known.loss:
            return known
        return self.problem.outcome(settings[losses.argmin()])
