"""How a column that may tell the time moves from row to row, over all the logs that have it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from watchlearn.formats.log import words_of
from watchlearn.formats.tables.grouped import GroupedLog
from watchlearn.formats.tables.timelines import Form, Timeline
from watchlearn.runs.stamps import DAY

ENOUGH = 10  # moves, before the values alone can prove anything
MOSTLY = 4  # moves one way for each move the other way, in a column that is in order


@dataclass(frozen=True)
class Trend:
    """A column's moves within runs. Each log counts in its own main direction."""

    name: str
    parts: list[tuple[GroupedLog, Timeline]]
    along: int
    against: int
    level: int
    resets: int  # falls that go more than half the way to the column's least value
    falls: bool  # some log mostly falls

    @classmethod
    def of(cls, logs: Sequence[GroupedLog], name: str) -> Trend:
        parts = [(each, each.timelines[name]) for each in logs if name in each.timelines]
        up, down, level, resets = np.array([_count_moves(*part) for part in parts]).T
        return cls(
            name,
            parts,
            along=int(np.maximum(up, down).sum()),
            against=int(np.minimum(up, down).sum()),
            level=int(level.sum()),
            resets=int(resets.sum()),
            falls=bool((down > MOSTLY * up).any()),
        )

    @property
    def words(self) -> str:
        return words_of(self.name)

    @property
    def form(self) -> Form:
        return self.parts[0][1].form

    @property
    def moves(self) -> int:
        return self.along + self.against + self.level

    @property
    def is_ordered(self) -> bool:
        """Whether it mostly goes one way."""
        return self.along > MOSTLY * self.against

    @property
    def is_rising(self) -> bool:
        """Whether it mostly goes up."""
        return self.is_ordered and not self.falls

    @property
    def is_declared(self) -> bool:
        """Whether the user or the format has said that it is a feature."""
        return any(self.name in each.roles.declared(each.log) for each, _ in self.parts)

    @property
    def is_whole_days(self) -> bool:
        """Whether it holds dates without a time of day."""
        return all(line.is_absolute and not (line.seconds % DAY > 0).any() for _, line in self.parts)

    def first_values(self) -> np.ndarray:
        """Its value on each run's first row."""
        return np.concatenate([timeline.seconds[each.starts] for each, timeline in self.parts])

    def last_values(self) -> np.ndarray:
        """Its value on each run's last row."""
        return np.concatenate([timeline.seconds[each.ends] for each, timeline in self.parts])

    def counts_rows(self) -> bool:
        """Whether it goes up by one from 0 or 1, perhaps starting again now and then."""
        start = self.parts[0][1].seconds[0]
        ones = 0
        restarts = 0
        for each, timeline in self.parts:
            ones += int(np.count_nonzero(each.moves(timeline.seconds) == 1))
            restarts += int(np.count_nonzero(timeline.seconds[1:][each.continues] == start))
        return start in (0, 1) and self.moves >= ENOUGH and ones + restarts == self.moves > ENOUGH * restarts

    def never_repeats(self) -> bool:
        """Whether no value comes twice in a run."""
        gaps = self._gaps()
        return len(gaps) > 0 and bool(gaps.min() > 0)

    def is_spaced_like_a_clock(self) -> bool:
        """Whether its sorted values keep their distance. Measured durations would tie, or nearly."""
        gaps = self._gaps()
        if len(gaps) < ENOUGH or gaps.min() <= 0:
            return False
        # Among n random values, the least gap is about 1/n of the usual one.
        return bool(gaps.min() / np.median(gaps) > min(ENOUGH / len(gaps), 0.9))

    def _gaps(self) -> np.ndarray:
        """The distances between each run's values once they are sorted."""
        by_log = []
        for each, timeline in self.parts:
            order = np.lexsort((timeline.seconds, np.cumsum(each.starts)))
            by_log.append(each.moves(timeline.seconds[order]))
        gaps = np.concatenate(by_log)
        return gaps[~np.isnan(gaps)]


def _count_moves(grouped: GroupedLog, timeline: Timeline) -> list[int]:
    """How often one log's column rises, falls, stays level and is reset."""
    positions = timeline.across_midnight().positions
    moves = grouped.moves(positions)
    height = positions[:-1] - np.fmin.reduce(positions)
    kinds = (moves > 0, moves < 0, moves == 0, -moves > height / 2)
    return [int(np.count_nonzero(each)) for each in kinds]
