"""From tens of thousands of proposals to the few candidates that are worth cross-validating."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from watchlearn.induction.screening import tiers
from watchlearn.induction.screening.families import Family, Listed
from watchlearn.induction.screening.mutations import mutants
from watchlearn.induction.screening.screen import Screen
from watchlearn.induction.screening.vocabulary import Vocabulary
from watchlearn.programs.costs import cost, parts_of
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import history
from watchlearn.programs.operators.history import undelayed

_LEAST_PROGRESS = 0.5  # nats, for local search to go on
_CONSULTED = 200  # candidates whose events count as promising


class Candidate(NamedTuple):
    cue: Cue
    net_gain: float = 0.0  # the nats that it saves on the screen, less its description length
    gain_per_nat: float = (
        0.0  # favours a cheap cue that is one piece of the truth over a dear one that imitates it
    )
    partition: int = 0  # of the screen, in which it saves most


Merit = Callable[[Candidate], float]
NET_GAIN: Merit = attrgetter("net_gain")
GAIN_PER_NAT: Merit = attrgetter("gain_per_nat")


class CandidatePool:
    """The best candidates so far for one residual. `cues` are those of the model that left it.

    Args:
        is_plain: whether to keep only cues that are cheap to describe, even without the model's.
    """

    def __init__(
        self, screen: Screen, vocabulary: Vocabulary, cues: Sequence[Cue], is_plain: bool = False
    ) -> None:
        self._screen = screen
        self._vocabulary = vocabulary
        self._settings = vocabulary.settings
        self._is_plain = is_plain
        self._known = frozenset() if is_plain else parts_of(cues)
        self._greatest_cost = self._settings.plain_cost if is_plain else self._settings.greatest_cost
        self._candidates: dict[Cue, Candidate] = {}
        self._climbed: set[Cue] = set()
        self._listed: set[Cue] = set()
        self._n_tiers = 0

    def deepen(self, tier: int) -> None:
        """Screen the tiers up to one, unless that is done, and improve the best candidates of each."""
        vocabulary = self._vocabulary
        for own in range(self._n_tiers, tier + 1):
            self._n_tiers += 1
            if own == 0:
                self.add(tiers.first_tier(vocabulary))
            else:
                events = self.promising(vocabulary.events, self._settings.tier_events[own])
                self.add(
                    tiers.second_tier(vocabulary, events)
                    if own == 1
                    else tiers.of_operators(vocabulary, own, events),
                    2,
                )
            for candidate in (*self.best(2, per_operator=1), *self.best(1, GAIN_PER_NAT)):
                self.climb(candidate)

    def finalists(self) -> list[Cue]:
        """The cues that gain most, and those that gain most for their cost."""
        by_gain, by_ratio = self._settings.finalists
        found = (*self.best(by_gain, per_operator=3), *self.best(by_ratio, GAIN_PER_NAT))
        return [each.cue for each in found]

    def add(self, families: Iterable[Family], n_partitions: int | None = None) -> list[Candidate]:
        """Screen some families, and keep the best of each. Returns those."""
        found = [each for family in families if len(family) for each in self._best_of(family, n_partitions)]
        for candidate in found:
            self._candidates.setdefault(candidate.cue, candidate)
        return found

    def climb(self, candidate: Candidate) -> None:
        """Improve a candidate by one change at a time."""
        events = self.promising(self._vocabulary.events, self._settings.climbing_events)
        # A long part has thousands of mutants, and none of them is known.
        kept = {part for part in self._known if cost(part) > self._settings.plain_cost}
        for _ in range(self._settings.climbing_steps):
            if candidate.cue in self._climbed:
                return
            self._climbed.add(candidate.cue)
            changed = mutants(undelayed(candidate.cue), self._vocabulary, events, kept)
            new = Listed(each for each in dict.fromkeys(changed) if each not in self._listed)
            self._listed.update(new._cues)
            better = max(self.add([new], candidate.partition + 1), key=NET_GAIN, default=candidate)
            if better.net_gain <= candidate.net_gain + _LEAST_PROGRESS:
                return
            candidate = better

    def climb_from(self, cue: Cue) -> None:
        """The same from any cue, whether or not it gains anything as it stands."""
        screened = max(self.add([Listed([cue])]), key=NET_GAIN, default=Candidate(cue))
        self.climb(screened._replace(cue=cue))

    def best(
        self, count: int, merit: Merit = NET_GAIN, per_operator: int = 2, greatest_cost: float = np.inf
    ) -> list[Candidate]:
        """The best candidates whose signals differ, with few of any one operator."""
        chosen: dict[bytes, Candidate] = {}
        shapes: Counter[object] = Counter()
        for candidate in sorted(self._candidates.values(), key=merit, reverse=True):
            if len(chosen) == count or candidate.net_gain <= 0:
                break
            shape = undelayed(candidate.cue).operator, candidate.partition > 0
            if shapes[shape] < per_operator and cost(candidate.cue, self._known) <= greatest_cost:
                content = self._vocabulary.sample.signals[candidate.cue].tobytes()
                shapes[shape] += content not in chosen
                chosen.setdefault(content, candidate)
        return list(chosen.values())

    def _best_of(self, family: Family, n_partitions: int | None) -> Iterator[Candidate]:
        costs = family.costs(self._known)
        gains = self._screen.best_gains(
            family, np.where(costs < self._greatest_cost, costs, np.inf), n_partitions
        )
        costs = np.add.outer(costs, (0, history.lag.cost)).ravel()
        net_gains = np.where(costs < self._greatest_cost, gains.max(axis=2).ravel() - costs, 0)
        gaining = np.flatnonzero(net_gains > 0)
        kept = []
        for merits in (net_gains, net_gains / (costs + self._settings.fixed_cost)):
            kept += gaining[
                np.argsort(-merits[gaining], kind="stable")[: self._settings.kept_per_family]
            ].tolist()
        for place in dict.fromkeys(kept):
            index, delay = divmod(place, 2)
            cue = family.cue(index, bool(delay))
            length = cost(cue, self._known)
            net_gain = gains[index, delay].max() - length
            per_nat = net_gain / (length + self._settings.fixed_cost)
            yield Candidate(cue, net_gain, per_nat, int(gains[index, delay].argmax()))

    def promising(self, events: Sequence[Cue], count: int) -> list[Cue]:
        """Some of the events: the salient ones, those in the best candidates, and then the first."""
        ranked = sorted(self._candidates.values(), key=GAIN_PER_NAT, reverse=True)[:_CONSULTED]
        offered = set(events)
        proven = list(dict.fromkeys(part for each in ranked for part in each.cue.parts() if part in offered))
        return list(dict.fromkeys([*self._vocabulary.salient[: count // 4], *proven[: count // 2], *events]))[
            :count
        ]
