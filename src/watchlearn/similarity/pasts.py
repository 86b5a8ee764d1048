"""How alike two pasts are. A past is a run's elements, newest first: observation, action, observation, ..."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from watchlearn._base.options import check_number, check_whole
from watchlearn.runs.past import Past

MAX_K = 10_000


@dataclass(frozen=True)
class Similarity:
    """How two pasts are compared. Its fields are options of a learner, and it says what it supports.

    Attributes:
        neighbours: how many cases vote by default.
        symbolic: whether it compares symbols, from an alphabet of all the cases, and not values.
        reads_pasts: whether it is handed each `Past` as it was given, and chooses what to read of it.
    """

    neighbours: ClassVar[int] = 5
    symbolic: ClassVar[bool] = False
    reads_pasts: ClassVar[bool] = False

    @property
    def reach(self) -> int | None:
        """How many steps before the present it reads; None for all."""
        return None

    @property
    def shardable(self) -> bool:
        """Whether a case scores the same among a part of the cases, given the ranges of all."""
        return not (self.symbolic or self.reads_pasts)

    def steps_replayed(self, longest_run: int) -> int:
        """How many of the latest steps bring a new retriever to where another stood.

        By default a step is compared only with a stored one, so none further back than a run is long counts.
        """
        return 1 + (longest_run if self.reach is None else self.reach)

    def loses_ties(self, similarities: np.ndarray, case_steps: np.ndarray, steps: np.ndarray) -> np.ndarray:
        """Which of some cases rank after others that are as similar, given their steps and the query's."""
        return np.zeros(len(similarities), bool)


@dataclass(frozen=True)
class Reactive(Similarity):
    """Compare the present observations alone."""

    neighbours: ClassVar[int] = 1

    @property
    def reach(self) -> int:
        return 0


@dataclass(frozen=True)
class Backtracking(Similarity):
    """Temporal backtracking: the case whose past matches the query's for longest, with no vote.

    Two elements match if they are equal, or more similar than their threshold. Among the longest matches, the
    most similar element at the first mismatch wins; a past that has run out there loses.
    """

    threshold: float = 0.99
    action_threshold: float = 0.99
    neighbours: ClassVar[int] = 1

    def __post_init__(self) -> None:
        check_number("threshold", self.threshold, 0, 1)
        check_number("action_threshold", self.action_threshold, 0, 1)

    def loses_ties(self, similarities: np.ndarray, case_steps: np.ndarray, steps: np.ndarray) -> np.ndarray:
        # A past that has run out shows the same similarity as one that wholly mismatches.
        return similarities >= (2 * np.minimum(case_steps, steps) + 1) / (2 * steps + 1)


@dataclass(frozen=True)
class Windowed(Similarity):
    """A similarity of the latest `k` elements. They alternate, so k=11 spans six observations."""

    k: int = 11

    def __post_init__(self) -> None:
        check_whole("k", self.k, 1, MAX_K)

    @property
    def reach(self) -> int:
        return self.k // 2


@dataclass(frozen=True)
class KOrdered(Windowed):
    """Compare the latest `k` elements position by position, and divide the sum by `k`."""


@dataclass(frozen=True)
class Ordered(Similarity):
    """Compare whole pasts position by position, and divide the sum by the longer length."""


@dataclass(frozen=True)
class Weighted(Similarity):
    """Compare whole pasts position by position, the element at depth i weighing 1 + 20 / e^i.

    The sum is divided by the shorter length + 20 / (1 - 1/e) + 10. The paper divides by the shorter length
    alone, which lets the first step of any run beat every real match.
    """


@dataclass(frozen=True)
class KUnordered(Windowed):
    """Count the symbols among the latest `k` elements of each past.

    A symbol scores its lesser count over its greater; the sum is divided by the number of different symbols.
    """

    symbolic: ClassVar[bool] = True


@dataclass(frozen=True)
class Unordered(Similarity):
    """`KUnordered` over whole pasts."""

    symbolic: ClassVar[bool] = True

    def steps_replayed(self, longest_run: int) -> int:
        return 1  # its retriever saves its counts


@dataclass(frozen=True)
class Edit(Windowed):
    """1 - the Levenshtein distance between the latest `k` symbols of each past / the longer length."""

    symbolic: ClassVar[bool] = True


@dataclass(frozen=True)
class Compression(Windowed):
    """1 - the normalised compression distance between the latest `k` symbols of each past."""

    symbolic: ClassVar[bool] = True


@dataclass(frozen=True)
class Own(Similarity):
    """The user's function of the query's past and a case's, giving 0 or more."""

    similarity: Callable[[Past, Past], float]
    reads_pasts: ClassVar[bool] = True

    def steps_replayed(self, longest_run: int) -> int:
        return 1  # each step comes with its whole past
