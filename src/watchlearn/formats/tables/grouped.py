"""A log whose rows are grouped into runs."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from watchlearn.formats.log import Log
from watchlearn.formats.tables.roles import Roles
from watchlearn.formats.tables.timelines import Timeline


@dataclass(eq=False)
class GroupedLog:
    """A log in which the rows of each run stand together."""

    log: Log
    roles: Roles
    runs: np.ndarray  # a number for each row's run
    timelines: dict[str, Timeline] = field(default_factory=dict)  # the columns that may tell the time
    names: list[str] = field(default_factory=list)  # of the runs, by their numbers

    @property
    def continues(self) -> np.ndarray:
        """For each row but the first, whether it is in the same run as the one above."""
        return self.runs[1:] == self.runs[:-1]

    @property
    def starts(self) -> np.ndarray:
        """For each row, whether it is the first of its run."""
        return np.append(True, ~self.continues)

    @property
    def ends(self) -> np.ndarray:
        """For each row, whether it is the last of its run."""
        return np.append(~self.continues, True)

    def take(self, rows: np.ndarray) -> GroupedLog:
        """These rows, in this order."""
        timelines = {name: timeline[rows] for name, timeline in self.timelines.items()}
        return replace(self, log=self.log[rows], runs=self.runs[rows], timelines=timelines)

    def where(self, chosen: np.ndarray) -> GroupedLog:
        """The rows at which `chosen` is true."""
        return self if chosen.all() else self.take(np.flatnonzero(chosen))

    def split_at(self, starts: np.ndarray) -> GroupedLog:
        """The same rows, with further runs that start where `starts` is true, all numbered from 0."""
        return replace(self, runs=np.cumsum(self.starts | starts, dtype=np.int32) - 1)

    def moves(self, values: np.ndarray) -> np.ndarray:
        """The change from each row to the next, with NaN across the start of a run."""
        return np.where(self.continues, np.diff(values), np.nan)
