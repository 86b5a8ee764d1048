"""What probing found."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from watchlearn._base.messages import counted, listing
from watchlearn.clone.clone import Clone
from watchlearn.programs.constants import literal_text
from watchlearn.runs.run import Run

_SHOWN = 12  # steps of a counterexample


@dataclass(frozen=True)
class Counterexample:
    """Inputs from a run's start, at the last of which the expert and the other differ."""

    observations: list[dict[str, Any]]
    times: list[float] | None
    expert: Any
    other: Any

    def __str__(self) -> str:
        first = max(len(self.observations) - _SHOWN, 0)
        lines = [f"  ({counted(first, 'earlier step')})"] * bool(first)
        for step, observation in list(enumerate(self.observations))[first:]:
            when = f"at {self.times[step] - self.times[0]:g} s: " if self.times else ""
            lines.append(
                f"  {when}"
                + ", ".join(f"{name} = {literal_text(value)}" for name, value in observation.items())
            )
        return "\n".join([f"The expert gives {self.expert!r} and the other {self.other!r}, after:", *lines])


@dataclass(frozen=True)
class Probed:
    """What `probe` gives.

    Attributes:
        clone: the program that was found, or the clone that was checked; None for a second expert.
        runs: all that the expert answered, in `steps` steps.
        equivalent: whether the two agreed at `agreed` fresh steps in a row, which missed no rule or bound.
        needed: the fresh steps that must agree.
        ranges: what each input was drawn from. Nothing is known outside them.
        ignored: the inputs that never changed an answer.
        missed: the rules, and the sides of bounds, that those fresh steps did not reach.
        tests: a few short runs that reach all the others, to keep as a regression test.
        stop: "equivalent", "differs", "steps", "time", "stuck" or "interrupted".
    """

    clone: Clone | None
    runs: list[Run]
    counterexamples: list[Counterexample]
    equivalent: bool
    steps: int
    agreed: int
    needed: int
    ranges: dict[str, str]
    ignored: list[str]
    missed: list[str]
    tests: list[Run]
    stop: str

    @property
    def summary(self) -> str:
        agreed = f"the two agreed at the last {counted(self.agreed, 'fresh step')}"
        if self.equivalent:
            return f"Equivalent: {agreed}, of {self.steps:,} that were asked."
        if self.counterexamples:
            return f"Not equivalent: the two differ, after {counted(self.steps, 'step')}."
        why = f"none reached {self.missed[0]}" if self.missed else f"{self.needed:,} are needed"
        return f"Not shown to be equivalent: {agreed}, but {why}."

    def to_dict(self) -> dict[str, Any]:
        plain = ("equivalent", "summary", "stop", "steps", "agreed", "needed", "ranges", "ignored", "missed")
        return {name: getattr(self, name) for name in plain} | {
            "program": self.clone and self.clone.program,
            "counterexamples": [vars(each) for each in self.counterexamples],
        }

    def __str__(self) -> str:
        ranges = "\n".join(
            [
                "The inputs came from these ranges:",
                *(f"  {name}: {each}" for name, each in self.ranges.items()),
            ]
        )
        ignored = f"The expert never read {listing(self.ignored)}." * bool(self.ignored)
        program = (self.clone and self.clone.program) or ""
        return "\n\n".join(
            filter(None, [self.summary, program.rstrip(), *map(str, self.counterexamples), ranges, ignored])
        )
