"""How alike two pasts are. A past is a run's elements, newest first: observation, action, observation, ..."""

from collections.abc import Callable
from dataclasses import dataclass

from watchlearn._base.options import check_number, check_whole
from watchlearn.runs.past import Past

MAX_K = 10_000


@dataclass(frozen=True)
class Reactive:
    """Compare the present observations alone."""


@dataclass(frozen=True)
class Backtracking:
    """Temporal backtracking: the case whose past matches the query's for longest, with no vote.

    Two elements match if they are equal, or more similar than their threshold. Among the longest matches, the
    most similar element at the first mismatch wins; a past that has run out there loses.
    """

    threshold: float = 0.99
    action_threshold: float = 0.99

    def __post_init__(self) -> None:
        check_number("threshold", self.threshold, 0, 1)
        check_number("action_threshold", self.action_threshold, 0, 1)


@dataclass(frozen=True)
class Windowed:
    """A similarity of the latest `k` elements. They alternate, so k=11 spans six observations."""

    k: int = 11

    def __post_init__(self) -> None:
        check_whole("k", self.k, 1, MAX_K)


@dataclass(frozen=True)
class KOrdered(Windowed):
    """Compare the latest `k` elements position by position, and divide the sum by `k`."""


@dataclass(frozen=True)
class Ordered:
    """Compare whole pasts position by position, and divide the sum by the longer length."""


@dataclass(frozen=True)
class Weighted:
    """Compare whole pasts position by position, the element at depth i weighing 1 + 20 / e^i.

    The sum is divided by the shorter length + 20 / (1 - 1/e) + 10. The paper divides by the shorter length
    alone, which lets the first step of any run beat every real match.
    """


@dataclass(frozen=True)
class KUnordered(Windowed):
    """Count the symbols among the latest `k` elements of each past.

    A symbol scores its lesser count over its greater; the sum is divided by the number of different symbols.
    """


@dataclass(frozen=True)
class Unordered:
    """`KUnordered` over whole pasts."""


@dataclass(frozen=True)
class Edit(Windowed):
    """1 - the Levenshtein distance between the latest `k` symbols of each past / the longer length."""


@dataclass(frozen=True)
class Compression(Windowed):
    """1 - the normalised compression distance between the latest `k` symbols of each past."""


@dataclass(frozen=True)
class Own:
    """The user's function of the query's past and a case's, giving 0 or more."""

    similarity: Callable[[Past, Past], float]
