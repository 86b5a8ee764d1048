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
    gain_per_nat: float = 0.0  # favours a plain cue that is one piece of the truth over a patchwork
    partition: int = 0  # of the screen, in which it saves most


Merit = Callable[[Candidate], float]
NET_GAIN: Merit = attrgetter("net_gain")
GAIN_PER_NAT: Merit = attrgetter("gain_per_nat")


class CandidatePool:
    """The best candidates so far for one residual. `cues` are those of the model that left it.

    Args:
        is_plain: whether to keep only plain cues, from the first two tiers.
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

    def deepened(self) -> Iterator[None]:
        """Screen ever larger families, improve the best of each tier, and pause after each."""
        vocabulary = self._vocabulary
        _, second, third = self._settings.tier_events
        self.add(tiers.first_tier(vocabulary))
        self._climb_from_the_best()
        yield
        self.add(tiers.second_tier(vocabulary, self._promising(vocabulary.events, second)), 2)
        self._climb_from_the_best()
        yield
        if self._is_plain:
            return
        self.add(tiers.of_operators(vocabulary, 2, self._promising(vocabulary.events, third)), 2)
        self._climb_from_the_best()
        yield

    def add(self, families: Iterable[Family], n_partitions: int | None = None) -> list[Candidate]:
        """Screen some families, and keep the best of each. Returns those."""
        found = [each for family in families if len(family) for each in self._best_of(family, n_partitions)]
        for candidate in found:
            self._candidates.setdefault(candidate.cue, candidate)
        return found

    def climb(self, candidate: Candidate) -> None:
        """Improve a candidate by one change at a time."""
        events = self._promising(self._vocabulary.events, self._settings.climbing_events)
        for _ in range(self._settings.climbing_steps):
            if candidate.cue in self._climbed:
                return
            self._climbed.add(candidate.cue)
            changed = mutants(undelayed(candidate.cue), self._vocabulary, events)
            affordable = Listed(each for each in changed if cost(each, self._known) < self._greatest_cost)
            better = max(self.add([affordable], candidate.partition + 1), key=NET_GAIN, default=candidate)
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

    def _climb_from_the_best(self) -> None:
        for candidate in (*self.best(2, per_operator=1), *self.best(1, GAIN_PER_NAT)):
            self.climb(candidate)

    def _best_of(self, family: Family, n_partitions: int | None) -> Iterator[Candidate]:
        gains = self._screen.gains(family, n_partitions)
        costs = np.add.outer(family.costs(self._known), (0, history.lag.cost)).ravel()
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

    def _promising(self, events: Sequence[Cue], count: int) -> list[Cue]:
        """Some of the events: the salient ones, those in the best candidates, and then the first."""
        ranked = sorted(self._candidates.values(), key=GAIN_PER_NAT, reverse=True)[:_CONSULTED]
        offered = set(events)
        proven = list(dict.fromkeys(part for each in ranked for part in each.cue.parts() if part in offered))
        return list(dict.fromkeys([*self._vocabulary.salient[: count // 4], *proven[: count // 2], *events]))[
            :count
        ]
