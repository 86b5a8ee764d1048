"""The interface of a proposer."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import ClassVar, NamedTuple

from watchlearn.induction.round import Round
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.programs.cue import Cue


class Proposal(NamedTuple):
    """Something for the loop to try. The loop finds the tests and their thresholds itself.

    Attributes:
        cues: new cues that the rules may test. A batch of 5 to 30 is usual.
        rules: a list to start from, in place of the best so far.
        barred: cues that the rules may not test in this try.
    """

    cues: Sequence[Cue] = ()
    rules: DecisionList | None = None
    barred: Collection[Cue] = ()


class Proposer(ABC):
    """One source of proposals. Each search has its own instance, which may remember what it has tried.

    Attributes:
        name: under which its work and its wins are counted.
        work: about what one call costs, in the units of `Budget`. The loop asks the cheapest first.
        needs_memory: whether it is left out of a search for rules that remember nothing.
        kinds: the classes that the files in `proposers/` define, by name.
    """

    name: ClassVar[str]
    work: ClassVar[float]
    needs_memory: ClassVar[bool] = True
    kinds: ClassVar[dict[str, Callable[[], Proposer]]] = {}

    def __init_subclass__(cls) -> None:
        if cls.__module__.startswith(f"{__package__}.proposers."):
            Proposer.kinds[cls.name] = cls

    @property
    def is_promising(self) -> bool:
        """Whether its failures came close. Only a quarter of their work then counts against it."""
        return False

    def is_needed(self, now: Round) -> bool:
        """Whether a round's rules may lack what it proposes. If not, the loop passes it over."""
        return True

    def has_more(self, now: Round) -> bool:
        """Whether it is worth asking again about the same rules, as one that searches at random may be."""
        return False

    @abstractmethod
    def propose(self, now: Round) -> Iterator[Proposal]:
        """Proposals for a round's rules, the likeliest first. The loop stops taking them after a large gain.

        Any work beyond the screen's and the rules' own is to be charged to `now.budget`.
        """
