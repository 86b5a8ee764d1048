"""The work that a search may do."""

from __future__ import annotations

from copy import copy

from watchlearn.induction.settings import Settings


class Budget:
    """A count of work against an allowance, which `factor` multiplies.

    A unit of work takes roughly a microsecond. Work is counted, and not timed, so that a seed gives the same
    result on a busy machine.
    """

    def __init__(self, factor: float, steps: int, settings: Settings) -> None:
        share = min(max((steps / settings.ample_steps) ** 2, settings.least_work_share), 1)
        self.allowance = factor * share * settings.work
        self._whole: Budget | None = None
        self.work = 0.0

    def spend(self, work: float) -> None:
        self.work += work
        if self._whole:
            self._whole.spend(work)

    def part(self, share: float) -> Budget:
        """A budget with a share of this one's allowance. Its work is charged to this one too."""
        part = copy(self)
        part.allowance *= share
        part._whole = self
        part.work = 0.0
        return part

    @property
    def is_empty(self) -> bool:
        """Whether it never allowed any work, as when the user asks for no cues."""
        return not self.allowance

    @property
    def left(self) -> float:
        return self.allowance - self.work

    @property
    def spent(self) -> float:
        """The share of the allowance that is gone."""
        return self.work / self.allowance if self.allowance else float("inf")

    def is_spent(self, share: float = 1.0) -> bool:
        return self.spent >= share
