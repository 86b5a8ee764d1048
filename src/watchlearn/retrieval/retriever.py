"""What every way of finding the best cases provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from watchlearn.runs.action_schema import NO_ACTION
from watchlearn.runs.arrays import Moment

Best = tuple[np.ndarray, np.ndarray]  # cases, the best first, and their similarities

# Under this many cases a scan is about as fast as an index, which would have to be compiled and built.
INDEX_FROM = 30_000


class Retriever(ABC):
    """The retrieval of one episode. It sees every step, and can name the best cases at the latest."""

    @property
    def method(self) -> str:
        """How it finds them now. Every method gives the answers of a scan of all the cases."""
        return "scan"

    @abstractmethod
    def advance(self, moment: Moment) -> None:
        """Take in the next step."""

    @abstractmethod
    def best(self, count: int, all_ties: bool) -> Best:
        """The best `count` cases and, with `all_ties`, every other that is as good as the last."""

    def stream(self, moments: Iterable[Moment], count: int) -> Iterator[Best]:
        """The best cases at each step of a whole run. It may read ahead, to take several at once."""
        for moment in moments:
            self.advance(moment)
            yield self.best(count, False)

    def state(self) -> dict[str, Any]:
        """What it remembers besides the latest `Similarity.steps_replayed` steps, as plain values."""
        return {}

    def resume(self, state: dict[str, Any], latest: Sequence[Moment]) -> None:
        """Go to where another stood, given its state and its latest steps, oldest first."""
        # The action before the oldest step is out of reach, so the steps can be taken for a whole episode.
        self.advance(replace(latest[0], previous=NO_ACTION))
        for moment in latest[1:]:
            self.advance(moment)


# Built once from a case base and shared between threads; each call starts an episode.
Index = Callable[[], Retriever]
