"""Elements as symbols, for the similarities that count or edit them."""

import numpy as np

from watchlearn.retrieval.casebase import CaseBase
from watchlearn.runs.action_schema import NO_ACTION
from watchlearn.runs.arrays import Moment

CODEBOOK = 64
NO_SYMBOL = -1


class Alphabet:
    """A symbol for each action's name, and one for each distinct observation.

    Where observations do not repeat (there are over CODEBOOK, and over a quarter as many as cases), a seeded
    codebook of stored observations stands in, and an observation's symbol is the most similar of those.

    Attributes:
        stream: two symbols a case: the action before it (NO_SYMBOL at a run's start), and its observation.
    """

    def __init__(self, base: CaseBase, seed: int, codebook: np.ndarray | None = None) -> None:
        self.base, self._first = base, len(base.arrays.schema.actions.names)
        exact = 0 < len(base.firsts) <= max(len(base) // 4, CODEBOOK)
        self.codebook = (
            np.empty(0, np.int64) if exact else _codebook(base, seed) if codebook is None else codebook
        )
        self._entries = base.distinct[self.codebook] if len(base.distinct) else self.codebook
        self.size = self._first + (len(base.firsts) if exact else len(self.codebook))
        self.stream = np.empty(2 * len(base), np.int32)
        self.stream[0::2] = base.arrays.previous if base.action_unit else NO_SYMBOL
        self.stream[1::2] = self._first + (base.distinct if exact else base.per_case(self._nearest_entries()))

    def _nearest_entries(self) -> np.ndarray:
        symbols, best = np.zeros(self.base.codes.shape[1], np.int32), np.full(self.base.codes.shape[1], -1)
        for symbol, case in enumerate(self.codebook):
            scores = self.base.case_scores(case)
            symbols[scores > best] = symbol
            best = np.maximum(best, scores)
        return symbols

    def spell(self, moment: Moment, unseen: dict[object, int]) -> tuple[int, int]:
        """A step's two symbols. What training never saw gets new ones, which `unseen` keeps for the episode."""
        base, action = self.base, moment.previous
        if action == NO_ACTION or not base.action_unit:
            action = NO_SYMBOL
        elif action < 0:
            action = unseen.setdefault(repr(moment.past[1]), self.size + len(unseen))
        scores = base.scores(moment.values, moment.objects, moment)
        if len(self.codebook):
            return action, self._first + int(scores[self._entries].argmax())
        nearest = int(scores.argmax())
        if scores[nearest] == base.unit:
            return action, self._first + nearest
        # Observations that are equal under the similarity have equal codes and equal scores.
        key = base.query(moment.values).tobytes(), hash(scores.tobytes())
        return action, unseen.setdefault(key, self.size + len(unseen))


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
