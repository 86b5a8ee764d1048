"""One round of the search: from thousands of proposals to the few that are worth a verdict."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from watchlearn.memory import proposals
from watchlearn.memory.cue import ALWAYS, Cue, cost, lag
from watchlearn.memory.events import Vocabulary
from watchlearn.memory.judge import Verdict
from watchlearn.memory.mutations import mutants
from watchlearn.memory.screen import Screen

_KEPT = 200  # of each batch
_CHUNK = 1_000
_MAX_COST = 34
_ACTION_DISCOUNT = 0.9


@dataclass(frozen=True)
class Lead:
    cue: Cue
    worth: float  # the nats that it saves on the screen, less its cost
    view: int


class Scout:
    """Keeps the best leads for what one verdict leaves unexplained."""

    def __init__(self, verdict: Verdict, words: Vocabulary, random: np.random.Generator) -> None:
        self.words, self.screened = words, 0
        few = [key for key in words.keys if not key.uses_actions or key in verdict.cues]
        shuffled = [few[i] for i in random.permutation(len(few))]
        delayed = [lag(key, steps) for steps in (1, 2) for key in words.keys[:2]]
        self.screen = Screen(verdict, [shuffled, shuffled[::-1][: len(few) // 2], delayed], random)
        self._leads: dict[Cue, Lead] = {}
        self._climbed: set[Cue] = set()

    def tiers(self) -> Iterator[None]:
        """Look through ever larger families, pausing after each so that the search can stop early."""
        words = self.words
        self.look(proposals.of_one(words))
        yield
        self.look(proposals.of_two(words, self.promising(words.events, 24)), views=2)
        yield
        compounds = words.compounds(self.promising(words.atoms, 16), 400)
        self.look(proposals.of_three(words, self.promising(words.events, 12), compounds), views=2)
        yield

    def look(self, cues: Iterable[Cue], views: int | None = None) -> list[Lead]:
        """Screen some cues, and give the best of them, best first."""
        cues = list(dict.fromkeys(cues))
        if not cues:
            return []
        self.screened += len(cues)
        savings = np.concatenate(
            [self.screen(cues[at : at + _CHUNK], views) for at in range(0, len(cues), _CHUNK)]
        )
        leads = []
        for place in np.argsort(-savings.max(axis=(1, 2)), kind="stable")[:_KEPT].tolist():
            for delay in (0, 1):
                # The screen takes no inputs, so one is offered as `last(input, always)`.
                cue = (
                    cues[place].inputs[0]
                    if cues[place][:1] == ("last",) and cues[place].inputs[1] == ALWAYS
                    else cues[place]
                )
                cue, view = lag(cue) if delay else cue, int(savings[place, delay].argmax())
                saving = savings[place, delay, view] * (_ACTION_DISCOUNT if cue.uses_actions else 1)
                if cost(cue) < min(saving, _MAX_COST):
                    leads.append(Lead(cue, saving - cost(cue), view))
        self._leads.update((lead.cue, lead) for lead in leads if lead.cue not in self._leads)
        return sorted(leads, key=lambda lead: -lead.worth)

    def climb(self, starts: int, steps: int = 4) -> None:
        """Improve the best leads, one change at a time."""
        events = self.promising(self.words.events, 32)
        for lead in self.best(starts, each=1):
            for _ in range(steps):
                if lead.cue in self._climbed:
                    break
                self._climbed.add(lead.cue)
                core = lead.cue.inputs[0] if _is_delayed(lead.cue) else lead.cue
                better = self.look(mutants(core, self.words, events), views=lead.view + 1)
                if not better or better[0].worth <= lead.worth + 0.5:
                    break
                lead = better[0]

    def best(self, count: int, each: int = 2) -> list[Lead]:
        """The best leads that differ as signals, with at most `each` of one operator in one view."""
        chosen: list[Lead] = []
        shapes: list[tuple[str, bool]] = []
        seen = set()
        for lead in sorted(self._leads.values(), key=lambda lead: -lead.worth):
            shape = (lead.cue.inputs[0] if _is_delayed(lead.cue) else lead.cue).operator, lead.view > 0
            if (
                shapes.count(shape) < each
                and (key := self.words.sample.signal(lead.cue).tobytes()) not in seen
            ):
                seen.add(key)
                shapes.append(shape)
                chosen.append(lead)
                if len(chosen) == count:
                    break
        return chosen

    def promising(self, events: Sequence[Cue], count: int) -> list[Cue]:
        """Half of them the plainest events, and half those that take part in the best leads."""
        worth: dict[Cue, float] = {}
        for lead in self._leads.values():
            for part in lead.cue.parts():
                worth[part] = max(worth.get(part, 0), lead.worth)
        proven = sorted((event for event in events if event in worth), key=lambda event: -worth[event])
        return list(dict.fromkeys([*proven[: count // 2], *events]))[:count]


def _is_delayed(cue: Cue) -> bool:
    return cue.operator == "lag" and cue.constants == (1,) and bool(cue.inputs[0].inputs)
