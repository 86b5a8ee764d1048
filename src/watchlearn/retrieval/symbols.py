"""Elements as symbols, for the similarities that count or edit them."""

from collections.abc import Sequence

import numpy as np

from watchlearn.retrieval.casebase import CaseBase
from watchlearn.runs.action_schema import NO_ACTION
from watchlearn.runs.arrays import Moment
from watchlearn.runs.columns import spelling

CODEBOOK = 64  # entries
NO_SYMBOL = -1

Unseen = dict[str, int]  # one episode's symbols for what training never saw, in the order of their coming


class Alphabet:
    """A symbol for each action's name, and one for each distinct observation.

    Where observations do not repeat (there are over CODEBOOK, and over a quarter as many as cases), a seeded
    codebook of stored observations stands in, and an observation's symbol is the most similar of those.

    Attributes:
        stream: two symbols a case: the action before it (NO_SYMBOL at a run's start), and its observation.
    """

    def __init__(self, base: CaseBase, seed: int, codebook: np.ndarray | None = None) -> None:
        self.base = base
        self.first_observation = len(base.arrays.schema.actions.names)
        if 0 < len(base.firsts) <= max(len(base) // 4, CODEBOOK):
            self.codebook = np.empty(0, np.int64)
            self._entries, symbols = _equals(base)
        else:
            self.codebook = _codebook(base, seed) if codebook is None else codebook
            self._entries = base.distinct[self.codebook] if len(base.distinct) else self.codebook
            symbols = _nearest_entries(base, self.codebook)
        self.size = self.first_observation + len(self._entries)
        self.stream = np.empty(2 * len(base), np.int32)
        self.stream[0::2] = base.arrays.previous if base.action_unit else NO_SYMBOL
        self.stream[1::2] = self.first_observation + base.per_case(symbols)

    def spell(self, moment: Moment, unseen: Unseen) -> tuple[int, int]:
        """A step's two symbols. What training never saw gets new ones, kept in `unseen` for the episode."""
        base = self.base
        action = moment.previous
        if action == NO_ACTION or not base.action_unit:
            action = NO_SYMBOL
        elif action < 0:
            name = base.arrays.schema.actions.name_of(moment.past[1])
            action = unseen.setdefault(f"action {spelling(name)}", self.size + len(unseen))
        scores = base.scores(moment.values, moment.objects, moment)[self._entries]
        nearest = int(scores.argmax())
        if len(self.codebook) or scores[nearest] == base.unit:
            return action, self.first_observation + nearest
        return action, unseen.setdefault(base.identity(moment), self.size + len(unseen))

    def unseen(self, keys: Sequence[str]) -> Unseen:
        """An episode's own symbols again, from their keys in order."""
        return {key: self.size + place for place, key in enumerate(dict.fromkeys(keys))}


def _equals(base: CaseBase) -> tuple[np.ndarray, np.ndarray]:
    """The distinct observations that stand for a symbol, and every distinct observation's symbol.

    An observation takes the symbol of the first such entry that it is wholly similar to, as a query will.
    """
    symbols = np.arange(len(base.firsts))
    if not base.lenient:
        return symbols, symbols
    entries: list[int] = []
    left = np.ones(len(symbols), bool)
    for place, case in enumerate(base.firsts.tolist()):
        if left[place]:
            alike = left & (base.case_scores(case) == base.unit)
            alike[place] = True
            symbols[alike] = len(entries)
            left[alike] = False
            entries.append(place)
    return np.array(entries), symbols


def _nearest_entries(base: CaseBase, codebook: np.ndarray) -> np.ndarray:
    """For each distinct observation, the place in the codebook of the most similar case."""
    symbols = np.zeros(base.codes.shape[1], np.int32)
    best = np.full(base.codes.shape[1], -1)
    for symbol, case in enumerate(codebook.tolist()):
        scores = base.case_scores(case)
        symbols[scores > best] = symbol
        best = np.maximum(best, scores)
    return symbols


def _codebook(base: CaseBase, seed: int) -> np.ndarray:
    """Cases spread over the observations, each drawn by its distance from those before it (k-means++)."""
    random = np.random.default_rng(seed)
    cases = [int(random.integers(len(base)))]
    distances = np.full(len(base), np.inf)
    while len(cases) < CODEBOOK:
        distances = np.minimum(distances, base.per_case(base.unit - base.case_scores(cases[-1])))
        chances = np.cumsum(distances**2)
        if not chances[-1]:
            break
        cases.append(int(chances.searchsorted(random.random() * chances[-1], side="right")))
    return np.array(cases)
