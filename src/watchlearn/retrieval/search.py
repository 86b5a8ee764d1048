"""What every way of finding the best cases provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from watchlearn.runs.arrays import Moment


class Search(ABC):
    """The retrieval of one episode. It sees every step, and can name the best cases at the latest."""

    @abstractmethod
    def advance(self, moment: Moment) -> None: ...

    @abstractmethod
    def best(self, count: int, all_ties: bool) -> tuple[np.ndarray, np.ndarray]:
        """The best cases, best first, and their similarities."""


# Built once from a case base and shared between threads; each call starts an episode.
Index = Callable[[], Search]
