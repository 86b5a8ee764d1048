"""Why a clone decided as it did."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

SHOWN_STEPS = 11  # of each past
SHOWN_CASES = 50


@dataclass(frozen=True)
class Pairing:
    """An object of the query and the case's object that it was matched with. None is no match."""

    type: str
    query: dict[str, Any] | None
    case: dict[str, Any] | None


@dataclass(frozen=True)
class Case:
    """A stored step that voted."""

    run: str
    step: int
    action: Any
    similarity: float
    vote: float  # its share of the whole vote
    # Its latest elements, newest first: observation, action, ...
    past: Sequence[Any] = field(repr=False, compare=False)
    cues: dict[str, Any] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Explanation:
    """One decision. Learners that keep no cases, such as `tree`, have a vote but no `cases`."""

    step: int
    action: Any
    vote: dict[Any, float]  # each action's share, largest first
    cases: list[Case]  # the best first, and at most 50
    voters: int  # how many cases voted in all
    past: Sequence[Any] = field(repr=False)  # the query's latest elements, as in `Case.past`
    cues: dict[str, Any]  # each cue in words, with its value at this step
    tie: bool  # equally good cases, or equal votes, disagreed, so the tie rule decided
    novel: bool  # the situation is unlike any stored
    pairings: list[Pairing] = field(default_factory=list, repr=False)  # with the best case's objects
    rule: str | None = None  # the rule that applied, where the clone is a program
    importances: dict[str, float] = field(default_factory=dict)  # each input's share of a kernel's metric
    spread: dict[str, float] = field(default_factory=dict)  # each number's mean error on held-out runs
