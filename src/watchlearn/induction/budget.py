"""The work that a search may do."""

from watchlearn.induction.settings import Settings


class Budget:
    """A count of work against an allowance, which `factor` multiplies."""

    def __init__(self, factor: float, steps: int, settings: Settings) -> None:
        share = min(max(steps / settings.ample_steps, settings.least_work_share), 1)
        self._allowance = factor * share * settings.work
        self._work = 0.0

    def spend(self, work: float) -> None:
        self._work += work

    @property
    def is_empty(self) -> bool:
        """Whether it never allowed any work, as when the user asks for no cues."""
        return not self._allowance

    @property
    def spent(self) -> float:
        """The share of the allowance that is gone."""
        return self._work / self._allowance if self._allowance else float("inf")

    def is_spent(self, share: float = 1.0) -> bool:
        return self.spent >= share
