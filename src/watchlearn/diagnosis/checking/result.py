"""What `check` gives back."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from math import isfinite
from typing import Any, NamedTuple

from watchlearn._base.messages import counted, listing
from watchlearn.clone.explanation import Case
from watchlearn.runs.times import time_text

FALSE_ALARMS = 1e-4  # departures a step, by default

# The kinds of departure.
UNLIKELY = "unlikely"
STUCK = "stuck"
NEW_ACTION = "new action"
FAILED_SENSOR = "failed sensor"
BROKEN_RULE = "broken rule"
_COMPARED = 20  # departures, whose rules tell whether they share a cause


def kind_of(has_failed: bool, is_new: bool, is_stuck: bool) -> str:
    """The kind of a departure, which is the first of its causes."""
    return FAILED_SENSOR if has_failed else NEW_ACTION if is_new else STUCK if is_stuck else UNLIKELY


class Reasons(NamedTuple):
    rule: str | None
    cases: list[Case]


@dataclass(frozen=True)
class Stretch:
    """Some steps of a run, from `start` to just before `stop`. Its times are of its first and last step."""

    run: str
    start: int
    stop: int
    times: tuple[float, float] | None

    @property
    def when(self) -> str:
        """Its steps in words, and its times where the log has them."""
        last = self.stop - 1
        steps = f"step {last:,}" if last == self.start else f"steps {self.start:,} to {last:,}"
        if self.times is None:
            return steps
        return f"{' to '.join(dict.fromkeys(map(time_text, self.times)))} ({steps})"


@dataclass(frozen=True)
class Novelty(Stretch):
    """A stretch in which some features have values that training never showed."""

    features: list[str]


@dataclass(frozen=True)
class Departure(Stretch):
    """A stretch that the clone finds too unlikely.

    Attributes:
        kind: "unlikely", "stuck", "new action" or "failed sensor"; in a strict check, "broken rule".
        sensors: the features that were missing or frozen for too long.
        surprise: in nats, over its unlikely steps.
        unlikely: how many of its steps are.
        outputs: those that depart, the most surprising first.
        step: where that output first departs. `expected`, `happened`, `rule` and `cases` are of that step.
        novel: whether it began in a situation that training never showed, so that the clone may be at fault.
        phase: the steps by which a clone that counts steps was set ahead, to fit the run's beginning.
    """

    kind: str
    sensors: list[str]
    surprise: float
    unlikely: int
    outputs: list[str]
    step: int
    expected: Any
    happened: Any
    novel: bool
    find_reasons: Callable[[], Reasons] = field(repr=False, compare=False)
    phase: int = field(default=0, repr=False)

    @property
    def output(self) -> str:
        return self.outputs[0]

    @property
    def cause(self) -> str | None:
        """A sentence on a gross change; None for any other departure."""
        return {
            FAILED_SENSOR: f"A sensor seems to have failed: {listing(self.sensors)} is missing or frozen.",
            NEW_ACTION: "The expert took an action that training never showed.",
            STUCK: f"{self.output!r} kept one value for far longer than the clone expects.",
        }.get(self.kind)

    @property
    def rule(self) -> str | None:
        """The rule that gave what was expected; None for a clone that is no program."""
        return self._reasons.rule

    @property
    def cases(self) -> list[Case]:
        """The most alike steps of the training runs."""
        return self._reasons.cases

    def to_dict(self) -> dict[str, Any]:
        own = {each.name: getattr(self, each.name) for each in fields(self) if each.repr}
        cases = [{"run": each.run, "step": each.step} for each in self.cases]
        values = {name: _plain(own[name]) for name in ("expected", "happened")}
        return own | values | {"output": self.output, "rule": self.rule, "cases": cases}

    @cached_property
    def _reasons(self) -> Reasons:
        return self.find_reasons()


@dataclass(frozen=True)
class Check:
    """Where some runs depart from a clone.

    Attributes:
        steps: how many were checked.
        novel: the stretches in situations that training never showed, whether or not the expert departs.
        false_alarms: the most departures a step that an unchanged expert is to raise; None if it is strict.
        threshold: the evidence, in nats, that this rate asks for; None if it is strict.
        warnings: what a person must know before trusting the result.
    """

    steps: int
    departures: list[Departure]
    novel: list[Novelty]
    false_alarms: float | None
    threshold: float | None
    warnings: list[str]

    @property
    def is_strict(self) -> bool:
        return self.false_alarms is None

    @property
    def summary(self) -> str:
        """The result in words, after any warnings."""
        return " ".join([*self.warnings, self.outcome])

    @property
    def outcome(self) -> str:
        """The result in one sentence."""
        checked = counted(self.steps, "step")
        if self.is_strict:
            broken = sum(each.unlikely for each in self.departures)
            return f"The program is broken at {broken:,} of {checked}."
        if not self.departures:
            return f"No departure from the clone in {checked}."
        share = sum(each.stop - each.start for each in self.departures) / self.steps
        covered = f"{share:.1%}" if share >= 0.001 else "under 0.1%"
        return f"{counted(len(self.departures), 'departure')} from the clone, in {covered} of {checked}."

    @property
    def shares_a_cause(self) -> bool:
        """Whether most departures go against one rule of the program, so that one edit may explain them."""
        rules = Counter(
            (each.output, each.rule) for each in self.departures[:_COMPARED] if each.rule and not each.sensors
        )
        return bool(rules) and 2 * max(rules.values()) > len(self.departures[:_COMPARED])

    @property
    def promise(self) -> str:
        """The rate of false alarms, in words."""
        if self.false_alarms is None:
            return "The check is strict: no slip is excused."
        return f"An unchanged expert raises at most about 1 in {round(1 / self.false_alarms):,} steps."

    def to_dict(self) -> dict[str, Any]:
        """What `check --json` prints."""
        departures = [each.to_dict() for each in self.departures]
        return vars(self) | {"departures": departures, "novel": [dict(vars(each)) for each in self.novel]}

    def __repr__(self) -> str:
        return f"<Check: {self.summary}>"


def _plain(value: Any) -> Any:
    return None if isinstance(value, float) and not isfinite(value) else value
