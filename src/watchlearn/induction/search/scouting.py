"""From thousands of proposals to the few that are worth a verdict."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from watchlearn.induction.search import proposals
from watchlearn.induction.search.events import Vocabulary
from watchlearn.induction.search.families import Listed, Proposals
from watchlearn.induction.search.judge import Verdict
from watchlearn.induction.search.mutations import mutants
from watchlearn.induction.search.screen import Screen
from watchlearn.programs.costs import cost, named_by, thrift
from watchlearn.programs.cue import NEVER, Cue, lag, undelayed

_KEPT = 4  # of each family, by each of the two merits
_TALLIES = 6  # that are climbed from, since half of a tally screens no better than many a chance one
_MAX_COST = 36
_ACTION_DISCOUNT = 0.9
_LISTED_WORK = 2  # of making one cue in Python


class Lead(NamedTuple):
    cue: Cue
    worth: float  # the nats that it saves on the screen, less its cost
    thrift: float
    view: int


Merit = Callable[[Lead], float]
WORTH: Merit = attrgetter("worth")
THRIFT: Merit = attrgetter("thrift")


class Scout:
    """Keeps the best leads for what one verdict leaves unexplained."""

    def __init__(self, verdict: Verdict, words: Vocabulary, random: np.random.Generator) -> None:
        self.words, self._judge, self._cues, self._named = (
            words,
            verdict.judge,
            verdict.cues,
            named_by(verdict.cues),
        )
        few = [key for key in words.keys if not key.uses_actions or key in verdict.cues]
        shuffled = [few[i] for i in random.permutation(len(few))]
        delayed = [lag(key, steps) for steps in (1, 2) for key in words.keys[:2]]
        self.screen = Screen(verdict, [shuffled, shuffled[::-1][: len(few) // 2], delayed], random)
        self._leads: dict[Cue, Lead] = {}
        self._climbed: set[tuple[Cue, int]] = set()

    def tiers(self) -> Iterator[int]:
        """Look through ever larger families. After each, say how many events a climb should try."""
        words = self.words
        self.look([*proposals.of_values(words), *proposals.of_one(words)])
        self.look(proposals.siblings(self._cues, self.promising(words.events, 24), words.keys[:5]), views=1)
        yield 32
        self.look(proposals.of_two(words, self.promising(words.events, 24)), views=2)
        yield 32
        compounds = words.compounds(self.promising(words.atoms, 16), 400)
        self.look(proposals.of_three(words, self.promising(words.events, 12), compounds), views=2)
        yield 32
        tallies = self.look(proposals.of_many(words.sights, [NEVER, *words.minded[:2]]), views=1)
        for lead in sorted(tallies, key=WORTH, reverse=True)[:_TALLIES]:
            self.climb(lead, 128, steps=2)
        yield 128

    def look(self, families: Iterable[Proposals], views: int | None = None) -> list[Lead]:
        """Screen some proposals, and give the best of each family."""
        families = [family for family in families if len(family)]
        if not families:
            return []
        self._judge.work += _LISTED_WORK * sum(len(each) for each in families if isinstance(each, Listed))
        savings = np.split(self.screen(families, views), np.cumsum([len(each) for each in families[:-1]]))
        leads = [lead for pair in zip(families, savings, strict=True) for lead in self._best_of(*pair)]
        self._leads.update((lead.cue, lead) for lead in leads if lead.cue not in self._leads)
        return leads

    def _best_of(self, family: Proposals, savings: np.ndarray) -> Iterator[Lead]:
        costs = np.add.outer(family.costs(self._named), (0, 1)).ravel()
        worths = np.where(costs < _MAX_COST, savings.max(axis=2).ravel() - costs, 0)
        hopeful = np.flatnonzero(worths > 0)
        merits = worths[hopeful], thrift(worths[hopeful], costs[hopeful])
        for place in {
            int(at) for merit in merits for at in hopeful[np.argsort(-merit, kind="stable")[:_KEPT]]
        }:
            index, delay = divmod(place, 2)
            cue = family.cue(index, bool(delay))
            price = cost(cue, self._named)
            worth = savings[index, delay].max() * (_ACTION_DISCOUNT if cue.uses_actions else 1) - price
            yield Lead(cue, worth, thrift(worth, price), int(savings[index, delay].argmax()))

    def climb(self, lead: Lead, width: int, steps: int = 3) -> None:
        """Improve a lead, one change at a time."""
        events = self.promising(self.words.events, min(width, 32))
        events = list(dict.fromkeys([*events, *self.words.sights])) if width > 32 else events
        for _ in range(steps):
            if (lead.cue, width) in self._climbed:
                break
            self._climbed.add((lead.cue, width))
            found = self.look([Listed(mutants(undelayed(lead.cue), self.words, events))], views=lead.view + 1)
            better = max(found, key=WORTH, default=lead)
            if better.worth <= lead.worth + 0.5:
                break
            lead = better

    def best(self, count: int, merit: Merit = WORTH, each: int = 2) -> list[Lead]:
        """The best leads that differ as signals, with at most `each` of one operator in one view."""
        chosen: list[Lead] = []
        shapes: list[tuple[str, bool]] = []
        seen = set()
        for lead in sorted(self._leads.values(), key=merit, reverse=True):
            if len(chosen) == count or lead.worth <= 0:
                break
            shape = undelayed(lead.cue).operator, lead.view > 0
            if (
                shapes.count(shape) < each
                and (key := self.words.sample.signal(lead.cue).tobytes()) not in seen
            ):
                seen.add(key)
                shapes.append(shape)
                chosen.append(lead)
        return chosen

    def promising(self, events: Sequence[Cue], count: int) -> list[Cue]:
        """The minded events, then those that take part in the best leads, then the plainest."""
        worth: dict[Cue, float] = {}
        for lead in sorted(self._leads.values(), key=THRIFT, reverse=True)[:200]:
            for part in lead.cue.parts():
                worth.setdefault(part, lead.thrift)
        proven = sorted((event for event in events if event in worth), key=lambda event: -worth[event])
        return list(dict.fromkeys([*self.words.minded[: count // 4], *proven[: count // 2], *events]))[:count]
