"""The inputs that an expert is asked about.

Each run draws a style for each column, as in swarm testing (Groce and others, 2012). So some runs are like
the logs, and others dwell for long on what the logs seldom show. Columns that are drawn apart lose their
relations, such as a reading that stays near its target. So other runs vary whole logged rows.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, unknown
from watchlearn.probing.oracle import Observation, Stimulus
from watchlearn.programs.constants import literal_text
from watchlearn.runs.rounding import half_a_digit

TIME = "time"  # in a description, the seconds from one step to the next

Description = Mapping[str, tuple[float, float] | list[Any]]
_FEW = 12  # values of a number, up to which it takes only those
_WIDER = 0.25  # of a logged range, by which it is widened on each side
_USUAL_LENGTH = 100  # steps of a run, where there is no log
_LONGEST = 500  # the most steps of a usual run
_LENGTHS = (0.3, 1, 1, 1.5)  # of a run, over the usual length
_LONG = 5  # the same, for a few runs that reach slow timers and high counts
_LONG_SHARE = 0.03
_VARIED_SHARE = 0.35  # of the runs, that vary logged rows
_REDRAWN_SHARE = 0.2  # of the columns of such a run, that are drawn anew
_SHIFTED_SHARE = 0.3  # of its numbers' columns, that get an offset and noise
_SYMBOL_ROWS = 1_000  # that are drawn for each value of a machine's symbol
_SPEEDS = (0.25, 0.5, 1, 1, 2, 4)  # of the clock
_REDRAWS = 200  # runs without an allowed input, before that is an error


@dataclass
class Column:
    """What one input may be.

    Attributes:
        logged: its values in the logs, one run after another; none if it is described.
        labels: the values that it takes, if they are few; else it is a number from `low` to `high`.
        notable: numbers that are drawn often, such as those beside a program's bounds.
    """

    logged: np.ndarray
    labels: list[Any] = field(default_factory=list)
    low: float = 0.0
    high: float = 0.0
    decimals: int | None = None  # None for a number that is not rounded
    notable: list[float] = field(default_factory=list)

    @classmethod
    def of_log(cls, name: str, values: Sequence[Any]) -> Column:
        if any(isinstance(each, list) for each in values):
            raise InputError(f"probe cannot make up the objects of {name!r}. Give single values.")
        logged = np.array(values, object)
        labels = list(dict.fromkeys(values))
        known = [each for each in labels if each is not None]
        if len(known) <= _FEW or not all(map(_is_number, known)):
            return cls(logged, labels)
        numbers = np.array(known, float)
        low, high = float(numbers.min()), float(numbers.max())
        margin = _WIDER * (high - low)
        half = half_a_digit(numbers)
        decimals = round(-np.log10(2 * half)) if half else None
        # A quantity that was never negative, or never 0, may well be one that cannot be.
        least = low / 2 if low > 0 else 0.0 if low == 0 else -np.inf
        return cls(logged, [], max(low - margin, least), high + margin, decimals)

    @classmethod
    def described(cls, name: str, given: Any, logged: Column | None) -> Column:
        seen = logged.logged if logged else np.empty(0, object)
        if isinstance(given, list) and given:
            return cls(seen[[each in given for each in seen]] if len(seen) else seen, given)
        if not (
            isinstance(given, tuple)
            and len(given) == 2
            and all(map(_is_number, given))
            and given[0] <= given[1]
        ):
            raise InputError(f"Describe {name!r} as a range, such as (0, 40), or as a list of its values.")
        is_whole = all(isinstance(each, int) for each in given)
        decimals = (
            logged.decimals if logged and not logged.labels else 0 if is_whole else _decimals_for(given)
        )
        inside = [_is_number(each) and given[0] <= each <= given[1] for each in seen]
        return cls(seen[inside] if len(seen) else seen, [], float(given[0]), float(given[1]), decimals)

    @property
    def is_whole(self) -> bool:
        numbers = filter(_is_number, self.labels)
        return all(each == int(each) for each in numbers) if self.labels else self.decimals == 0

    def drawn(self, length: int, random: np.random.Generator) -> list[Any]:
        style = random.random()
        if len(self.logged) and style < 0.35:
            return np.resize(np.roll(self.logged, -random.integers(len(self.logged))), length).tolist()
        values = self.independent(length, random)
        if style < 0.65:
            return values
        if style < 0.8 and not self.labels:
            walk = np.cumsum(random.normal(0, 10 ** random.uniform(-2.3, -0.7), length)) + random.random()
            return self._rounded(self.low + (self.high - self.low) * np.abs((walk + 1) % 2 - 1))
        changes = random.random(length) < 10 ** random.uniform(-1.8, -0.3)
        return [values[each] for each in np.cumsum(changes) % length]

    def independent(self, length: int, random: np.random.Generator) -> list[Any]:
        """Values that do not depend on one another."""
        if len(self.logged) and random.random() < 0.4:
            values = random.choice(self.logged, length).tolist()
        elif self.labels:
            chances = random.dirichlet(np.full(len(self.labels), random.choice([0.5, 3.0])))
            return [self.labels[each] for each in random.choice(len(self.labels), length, p=chances)]
        else:
            values = self._rounded(random.uniform(self.low, self.high, length))
        if self.notable and not self.labels:
            near = self._rounded(random.choice(self.notable, length))
            values = [
                a if is_near else b
                for a, b, is_near in zip(near, values, random.random(length) < 0.15, strict=True)
            ]
        return values

    def shifted(self, values: list[Any], random: np.random.Generator) -> list[Any]:
        """Some numbers with one small offset, and with noise of a like size."""
        size = (self.high - self.low) * 10 ** random.uniform(-3, -1)
        offsets = random.normal(random.normal(0, size), size * random.random(), len(values))
        moved = self._rounded(np.array([each or 0 for each in values], float) + offsets)
        return [None if old is None else new for old, new in zip(values, moved, strict=True)]

    def __str__(self) -> str:
        low, high = self._rounded(np.array([self.low, self.high]))
        return (
            ", ".join(sorted(map(literal_text, self.labels))) if self.labels else f"{low:.6g} to {high:.6g}"
        )

    def _rounded(self, numbers: np.ndarray) -> list[Any]:
        if self.decimals is None:
            return np.clip(numbers, self.low, self.high).tolist()
        unit = 10.0**-self.decimals
        within = np.clip(numbers, np.ceil(self.low / unit) * unit, np.floor(self.high / unit) * unit).round(
            self.decimals
        )
        return within.astype(int).tolist() if self.decimals == 0 else within.tolist()


class Inputs:
    """Draws runs of observations, from some logged ones and a description that overrides them."""

    def __init__(
        self,
        logged: Sequence[Stimulus],
        description: Description,
        allowed: Callable[[Observation], Any] | None,
        random: np.random.Generator,
    ) -> None:
        rows = [each for stimulus in logged for each in stimulus.observations]
        names = list(dict.fromkeys(name for each in rows for name in each))
        self.columns = {name: Column.of_log(name, [each.get(name) for each in rows]) for name in names}
        for name, given in description.items():
            if logged and name not in (*names, TIME):
                raise unknown("input", name, names)
            if name != TIME or name in names:
                self.columns[name] = Column.described(name, given, self.columns.get(name))
        if not self.columns:
            raise InputError("probe needs some runs, or a description such as inputs={'level': (0, 10)}.")
        timed = [each.times for each in logged if each.times]
        self._gaps = np.concatenate([np.diff(each) for each in timed]) if timed else np.empty(0)
        self._firsts = [each[0] for each in timed] or [0.0]
        self._described_gaps = None
        if TIME in description and TIME not in names:
            self._described_gaps = Column.described(TIME, description[TIME], None)
        self.usual_length = (
            min(int(np.median([len(each) for each in logged])), _LONGEST) if logged else _USUAL_LENGTH
        )
        self._is_array = list(self.columns) == [f"x{place + 1}" for place in range(len(self.columns))]
        self._whole = {name for name, each in self.columns.items() if each.is_whole}
        self._allowed = allowed
        self._random = random
        self._rows = [row for each in rows if self.covers(row := dict.fromkeys(self.columns) | each)]

    @property
    def has_times(self) -> bool:
        return bool(self._described_gaps or len(self._gaps))

    @property
    def ranges(self) -> dict[str, str]:
        """What each input was drawn from, in words."""
        ranges = {name: str(each) for name, each in self.columns.items()}
        if self._described_gaps:
            ranges["seconds between steps"] = str(self._described_gaps)
        elif len(self._gaps):
            ranges["seconds between steps"] = (
                f"{min(_SPEEDS) * self._gaps.min():.3g} to {max(_SPEEDS) * self._gaps.max():.3g}"
            )
        return ranges | {"steps of a run": f"up to {_LONG * self.usual_length:,}"}

    def drawn(self, beginning: Stimulus | None = None) -> Stimulus:
        """A new run, which may go on from a given beginning."""
        random = self._random
        for _ in range(_REDRAWS):
            is_long = not beginning and random.random() < _LONG_SHARE
            length = max(round(self.usual_length * (_LONG if is_long else random.choice(_LENGTHS))), 1)
            if stimulus := self.of_columns(self._columns(length)):
                return beginning.then(stimulus) if beginning else stimulus
        raise InputError("Hardly any input within the ranges is allowed. Narrow the ranges, or allow more.")

    def of_columns(self, columns: Mapping[str, Sequence[Any]]) -> Stimulus:
        """A run of the rows that are allowed, with new times."""
        rows = [dict(zip(columns, each, strict=True)) for each in zip(*columns.values(), strict=True)]
        return self.of_rows([each for each in rows if self.allows(each)])

    def of_rows(self, rows: list[Observation]) -> Stimulus:
        return Stimulus(rows, self._times(len(rows)))

    def rows_with(self, values: Observation) -> list[Observation]:
        """Allowed observations that have given values, and random ones in the other columns."""
        count = _SYMBOL_ROWS if len(values) < len(self.columns) else 1
        columns = {
            name: [values[name]] * count if name in values else each.independent(count, self._random)
            for name, each in self.columns.items()
        }
        return self.of_columns(columns).observations

    def with_other(self, stimulus: Stimulus, names: Sequence[str]) -> Stimulus:
        """A run with other values in some columns, wherever those are allowed."""
        columns = {name: self.columns[name].independent(len(stimulus), self._random) for name in names}
        rows = (
            each | {name: own[step] for name, own in columns.items()}
            for step, each in enumerate(stimulus.observations)
        )
        pairs = zip(rows, stimulus.observations, strict=True)
        return Stimulus([new if self.allows(new) else old for new, old in pairs], stimulus.times)

    def as_seen(self, observation: Observation) -> Any:
        """An observation as an expert takes it: with whole numbers as ints, or else as an array."""
        if self._is_array:
            return np.array(list(observation.values()))
        return {
            name: int(value) if name in self._whole and _is_number(value) else value
            for name, value in observation.items()
        }

    def allows(self, observation: Observation) -> bool:
        return self._allowed is None or bool(self._allowed(self.as_seen(observation)))

    def covers(self, observation: Observation) -> bool:
        """Whether a logged observation is allowed, and lies within the ranges."""

        def is_inside(value: Any, column: Column) -> bool:
            return (
                value in column.labels
                if column.labels
                else value is None or column.low <= value <= column.high
            )

        return all(
            is_inside(observation.get(name), each) for name, each in self.columns.items()
        ) and self.allows(observation)

    def _columns(self, length: int) -> dict[str, list[Any]]:
        """Each column in a style of its own, or else pieces of the logs with some columns changed."""
        random = self._random
        if not self._rows or random.random() >= _VARIED_SHARE:
            return {name: each.drawn(length, random) for name, each in self.columns.items()}
        jumps = random.random(length) < 10 ** random.uniform(-2.5, -0.7)
        firsts = random.integers(len(self._rows), size=length + 1)[np.cumsum(jumps)]
        rows = [self._rows[each] for each in (firsts + np.arange(length)) % len(self._rows)]
        columns = {}
        for name, column in self.columns.items():
            columns[name] = [each[name] for each in rows]
            if random.random() < _REDRAWN_SHARE:
                columns[name] = column.drawn(length, random)
            elif not column.labels and random.random() < _SHIFTED_SHARE:
                columns[name] = column.shifted(columns[name], random)
        return columns

    def _times(self, length: int) -> list[float] | None:
        random = self._random
        if self._described_gaps:
            gaps = np.array(self._described_gaps.drawn(length, random), float)
        elif len(self._gaps):
            gaps = np.resize(np.roll(self._gaps, random.integers(len(self._gaps))), length) * random.choice(
                _SPEEDS
            )
            if random.random() < 0.3:
                gaps = gaps * random.uniform(0.5, 1, length)
        else:
            return None
        return (random.choice(self._firsts) + np.cumsum(gaps)).round(6).tolist()


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and bool(np.isfinite(float(value)))


def _decimals_for(ends: tuple[float, float]) -> int:
    """Enough for about a thousand values or more."""
    return max(3 - int(np.floor(np.log10(ends[1] - ends[0] or 1))), 1)
