"""The best program for the answers so far, and which search to try next for a better one."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise, zip_longest
from typing import TypeVar

import numpy as np

from watchlearn.clone.fitted import cases_of
from watchlearn.probing.mending import Outputs, errors_by_run, repaired, searched
from watchlearn.programs.cue import Cue
from watchlearn.programs.naming import size_of_rules
from watchlearn.programs.program import RuleList
from watchlearn.runs.archive import Archive
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.run import Run

T = TypeVar("T")

_SEARCHED_STEPS = 9_000
_AFRESH_STEPS = 6_000  # of a search that starts without cues, after the first
_REPAIRED_STEPS = 15_000
_MOST_SEARCHES = 12
_PATIENCE = 5  # searches in a row that do not help
_HELPING_SHARE = 0.75  # of the best program's loss, that a search which helps may leave
_MOST_GIVEN = 14  # cues of earlier programs, that a search starts from


class Learning:
    """Keeps every program that was found, and judges each by all the answers.

    A search that starts from the best program's cues often completes it. If it does not, the next starts
    afresh on other runs, and the one after that gets the cues of both.

    Attributes:
        best: the program that errs least, or else the shortest.
    """

    def __init__(self, budget: float, seed: int) -> None:
        self.best: Outputs = ()
        self._budget = budget
        self._seed = seed
        self._programs: list[Outputs] = []
        self._latest: Outputs = ()  # of the latest search
        self._of_logs: Sequence[Run] = ()
        self._drawn: Sequence[Run] = ()
        self._hard: list[Run] = []  # the runs in which some program erred, the latest first
        self._searches = 0
        self._in_vain = 0  # the searches since one has helped

    @property
    def is_stuck(self) -> bool:
        return self._searches >= _MOST_SEARCHES or self._in_vain >= _PATIENCE

    @property
    def earlier(self) -> list[RuleList]:
        """The rules of all the programs."""
        return [rules for outputs in self._programs for rules in outputs]

    def begin(self, of_logs: Sequence[Run], drawn: Sequence[Run]) -> None:
        """Take the first answers, which are to the logged inputs and to drawn ones."""
        self._of_logs, self._drawn = of_logs, drawn

    def note(self, failures: Sequence[Run]) -> None:
        """Have the next repairs and searches see some runs in which the best program errs."""
        self._hard = [*failures, *self._hard]

    def offer(self, outputs: Outputs, runs: Sequence[Run]) -> None:
        """Add a program, and choose the best anew."""
        self._choose([outputs], _cases(runs))

    def mend(self, runs: Sequence[Run], features: Sequence[str]) -> None:
        """Repair the best program. If that leaves errors, search once more."""
        cases = _cases(runs)
        first = _alternating(self._of_logs, self._drawn)
        ordered = list(dict.fromkeys(chain(_alternating(self._hard, first), runs[::-1])))
        for_repairs = _cases(ordered, _REPAIRED_STEPS)
        if self._searches:
            before = self.best
            self._choose([repaired(before, for_repairs)], cases)
            if self.is_stuck or (self.best != before and not _loss(self.best, cases)):
                return
        loss = _loss(self.best, cases) if self.best else np.inf
        sample, given = self._next_search(ordered)
        found = searched(sample, features, given, self._budget, (self._seed + self._searches) % 2**32)
        self._latest = repaired(found, for_repairs)
        self._choose([found, self._latest], cases)
        self._searches += 1
        self._in_vain = 0 if _loss(self.best, cases) < _HELPING_SHARE * loss else self._in_vain + 1

    def _next_search(self, ordered: Sequence[Run]) -> tuple[Arrays, list[Cue]]:
        """The cases of the next search, and the cues that it starts from."""
        if self._in_vain % 2:
            # The logs often lack the odd cases that hide the main rules.
            runs = self._of_logs if self._in_vain == 1 and self._of_logs else _eventful_first(ordered)
            return _cases(runs, _AFRESH_STEPS), []
        best, latest = (
            [cue for rules in each for cue in rules.tested()] for each in (self.best, self._latest)
        )
        given = [cue for cue in dict.fromkeys(_alternating(best, latest)) if cue.is_derived]
        return _cases(ordered, _SEARCHED_STEPS), given[:_MOST_GIVEN] if self._searches else []

    def _choose(self, new: Iterable[Outputs], cases: Arrays) -> None:
        self._programs = list(dict.fromkeys([*self._programs, *new]))
        self.best = min(self._programs, key=lambda each: (_loss(each, cases), size_of_rules(each)))


def _loss(outputs: Outputs, cases: Arrays) -> float:
    """A measure of errors in which a run's later ones count less, since they may follow from its first."""
    return float(np.log1p(errors_by_run(outputs, cases)).sum())


def _eventful_first(runs: Sequence[Run]) -> list[Run]:
    """Some runs, sorted by how rare their pairs of consecutive actions are."""
    pairs = {run: list(pairwise(map(repr, run.actions))) for run in runs}
    counts = Counter(chain.from_iterable(pairs.values()))
    return sorted(runs, key=lambda run: -sum(1 / counts[each] ** 0.5 for each in pairs[run]) / len(run))


def _cases(runs: Sequence[Run], steps: float = np.inf) -> Arrays:
    """The first of some runs, up to about so many steps."""
    count = int(np.cumsum([len(each) for each in runs]).searchsorted(steps)) + 1
    return cases_of(Archive.of(runs[:count]))


def _alternating(first: Sequence[T], second: Sequence[T]) -> list[T]:
    return [each for pair in zip_longest(first, second) for each in pair if each is not None]
