"""How many fresh steps must agree, before two experts are called equivalent."""

from __future__ import annotations

from watchlearn.runs.run import Run

_LEAST = 5_000  # steps, for the two to be called equivalent when a limit is reached
_ENOUGH = 30_000  # steps, at which probing ends
_MARGIN = 2  # times the most steps at which a wrong program has agreed
_TARGET_STEPS = 20  # for each transition of a machine, and each state that it might lead to


class Evidence:
    """The fresh runs in which the present program has agreed with the expert.

    If an earlier program agreed at many steps and was still wrong, the expert has rare behaviour. So the
    present one must agree at more. A large machine must too, since a wrong transition seldom shows.

    Attributes:
        steps: of those runs.
        refuted: the most steps that have agreed before a disagreement.
    """

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.steps = 0
        self.refuted = 0
        self._targets = 0

    def restart(self, targets: int = 0) -> None:
        """Begin again for another program.

        Args:
            targets: the transitions of its machines, times their states.
        """
        self.runs = []
        self.steps = 0
        self._targets = targets

    def add(self, run: Run) -> None:
        self.runs.append(run)
        self.steps += len(run)

    def refute(self) -> None:
        """Note that the program has disagreed."""
        self.refuted = max(self.refuted, self.steps)
        self.restart(self._targets)

    @property
    def least(self) -> int:
        """The steps that must agree."""
        return max(_LEAST, _MARGIN * self.refuted, _TARGET_STEPS * self._targets)

    @property
    def is_enough(self) -> bool:
        """Whether further steps are not worth asking."""
        return self.steps >= max(_ENOUGH, 2 * self.least)
