"""One number at some rows, and the laws that are fitted to it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from watchlearn.induction.budget import Budget
from watchlearn.induction.fitting.candidates import Domain, domains_of
from watchlearn.induction.fitting.scores import Deviations
from watchlearn.induction.laws.tidying import is_number, tidy
from watchlearn.induction.regression.robust import weights_of
from watchlearn.induction.signatures.calls import remembers
from watchlearn.programs.blocks import block_of
from watchlearn.programs.cue import Cue
from watchlearn.programs.editing import parts, with_constants
from watchlearn.programs.forms import Call
from watchlearn.programs.holes import Hole, Site
from watchlearn.programs.kinds import Input, State
from watchlearn.programs.operators import logic
from watchlearn.programs.signals import Signals
from watchlearn.programs.tape import Tape, has_hole

NAT_SHARE = 0.01  # of the error, that a longer law must save for each further nat
CONSTANT_NATS = 3.0
INSTRUCTION_WORK = 0.0012  # at one step, for one setting

_COLUMN_NATS = 5.0  # so that no column stands in for a constant
_BLOCK_NATS = 4.0
_QUICK_STEPS = 3  # of a descent, for every candidate
_MOST_STEPS = 30  # for the few best
_NUDGE = 1e-6  # of a hole's value
_DAMPINGS = np.array([1e-10, 1e-10, 1e-7, 1e-4, 1e-2, 0.3, 10])
_STRIDES = np.array([2.0, 1, 1, 1, 1, 1, 1])  # reweighting is too cautious, so one step is doubled
_PROGRESS = 0.002  # the share of the smooth loss that a step must save
_SWEEP = np.outer([-1, 1], 0.5 ** np.arange(12)).ravel()  # shares of its value by which a bound may move
_WHOLE_SWEEP = np.outer([-1, 1], [1, 2, 3, 4, 6, 9, 14, 20]).ravel()
_SKETCH_WORK = 1_200
_CALL_WORK = 200
_VALUE_WORK = 0.012  # of a residual, for one setting


class Sketch:
    """A formula with a hole for each of its free constants, ready to run on a problem's rows."""

    def __init__(self, cue: Cue, count: int, problem: LawProblem) -> None:
        problem.budget.spend(_SKETCH_WORK)
        self.cue = cue
        self.sites = [Site(0, place) for place in range(count)]
        self.domains: list[Domain] = domains_of([cue], self.sites, problem.signals.meanings)
        self._problem = problem
        self._runs_whole = _has_state_with_holes(cue)
        self._tape = Tape([cue], problem.signals if self._runs_whole else problem)

    def residuals(self, settings: np.ndarray) -> np.ndarray:
        """The formula less the number, as (rows, settings)."""
        problem = self._problem
        values = self._tape.values(dict(zip(self.sites, settings.T, strict=True)))[0]
        lanes = max(len(settings), 8)
        problem.budget.spend(
            _CALL_WORK
            + lanes * (INSTRUCTION_WORK * self._tape.work * len(values) + _VALUE_WORK * len(problem))
        )
        return problem.deviations.signed(values[problem.rows] if self._runs_whole else values)

    def slopes(self, setting: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """One setting's residuals, and how each changes with each hole."""
        nudges = _NUDGE * (np.abs(setting) + 1e-9)
        moves = np.diag(nudges * [not each.is_whole for each in self.domains])
        residuals = self.residuals(np.vstack([setting, setting + moves]))
        changes = residuals[:, 1:] - residuals[:, :1]
        is_jump = np.abs(changes) > self._problem.jump
        return residuals[:, 0], np.where(is_jump, 0, changes) / nudges

    def within(self, settings: np.ndarray) -> np.ndarray:
        least, most, is_whole = self._limits
        settings = np.clip(np.nan_to_num(settings), least, most)
        return np.where(is_whole, np.rint(settings), settings)

    @cached_property
    def _limits(self) -> np.ndarray:
        return np.array([(each.least, each.most, each.is_whole) for each in self.domains]).T


@dataclass(frozen=True, eq=False)
class Law:
    """A formula with fitted constants.

    Attributes:
        start: the formula before its constants were fitted.
        loss: about the logarithm of its typical error.
        price: its loss and its length together. The search seeks the least.
    """

    start: Cue
    sketch: Sketch
    setting: np.ndarray
    loss: float
    length: float
    nat_share: float

    @property
    def price(self) -> float:
        return self.loss + self.nat_share * self.length

    @cached_property
    def cue(self) -> Cue:
        return tidy(filled(self.start, self.setting))


class LawProblem:
    """Fits formulas to the values that a number has at some rows of some signals.

    It is also the source of a `Tape` that sees those rows alone.

    Attributes:
        wanted: the number at each row.
        jump: a change of a residual that no nudge of a constant can make, unless it crosses a threshold.
    """

    def __init__(
        self, signals: Signals, rows: np.ndarray, numbers: np.ndarray, period: float | None, budget: Budget
    ) -> None:
        self.signals = signals
        self.meanings = signals.meanings
        self.rows = rows
        self.starts = np.array([0, len(rows)])
        self.numbers = numbers
        self.period = period
        self.wanted = numbers[rows]
        self.deviations = Deviations(self.wanted, period)
        self.budget = budget
        self.jump = 0.01 * float(np.abs(self.wanted).max())
        self.nat_share = max(NAT_SHARE, 1 / len(rows))
        self._sketch = lru_cache(1 << 7)(lambda cue, count: Sketch(cue, count, self))

    def __len__(self) -> int:
        return len(self.rows)

    @cached_property
    def first(self) -> float:
        """The number's typical value at the start of a run."""
        firsts = self.numbers[np.intersect1d(self.rows, self.signals.starts)]
        return float(np.median(firsts if len(firsts) else self.wanted))

    def on(self, rows: np.ndarray, budget: Budget) -> LawProblem:
        """The same problem at other rows."""
        return LawProblem(self.signals, rows, self.numbers, self.period, budget)

    @contextmanager
    def spending(self, budget: Budget) -> Iterator[None]:
        """Charge the work within to another budget."""
        usual, self.budget = self.budget, budget
        try:
            yield
        finally:
            self.budget = usual

    def argument(self, kind: Input, cue: Cue) -> np.ndarray:
        return self.signals.argument(kind, cue)[self.rows]

    def groups(self, key: Cue) -> np.ndarray:
        return self.signals.groups(key)[self.rows]

    def values(self, cue: Cue) -> np.ndarray:
        return self.signals[cue][self.rows]

    def residuals(self, law: Law) -> np.ndarray:
        return law.sketch.residuals(law.setting[None])[:, 0]

    def scored(self, cue: Cue) -> Law:
        """A formula as a law, with the constants that it has."""
        opened, setting = sketch_of(cue)
        sketch = self._sketch(opened, len(setting))
        law = Law(cue, sketch, setting, np.inf, length_of(cue) + CONSTANT_NATS * len(setting), self.nat_share)
        return self._best(law, sketch.within(setting[None]) if len(setting) else setting[None])

    def best_of(self, cues: Iterable[Cue], count: int) -> list[Law]:
        """The cheapest few of some formulas, each of another shape. Only those get a full fit."""
        with np.errstate(all="ignore"):
            laws = [self._descended(self.scored(cue), _QUICK_STEPS) for cue in dict.fromkeys(map(tidy, cues))]
            by_shape = {law.sketch.cue: law for law in sorted(laws, key=price_of, reverse=True)}
            return sorted(map(self.fitted, sorted(by_shape.values(), key=price_of)[:count]), key=price_of)

    def fitted(self, law: Law) -> Law:
        """A law with the best constants that are near its own."""
        law = self._descended(law, _MOST_STEPS)
        swept = self._swept(self._swept(law))
        return self.fitted(swept) if swept.loss < law.loss - _PROGRESS else swept

    def _descended(self, law: Law, steps: int) -> Law:
        """Levenberg and Marquardt's method, on a smooth loss that is blunt in a short fit."""
        if not len(law.setting):
            return law
        best = law
        setting = law.setting
        is_blunt = steps == _QUICK_STEPS
        for step in range(steps):
            residuals, slopes = law.sketch.slopes(setting)
            sizes = np.abs(residuals)
            scale = max(float(sizes.mean() if is_blunt else np.median(sizes)), self.deviations.rounding)
            settings = law.sketch.within(setting + _steps(residuals, slopes, weights_of(residuals, scale)))
            moved = law.sketch.residuals(settings)
            best = self._best(best, settings, moved)
            smooth = np.sqrt(np.hypot(moved, scale)).sum(axis=0)
            saved = 1 - smooth.min() / np.sqrt(np.hypot(residuals, scale)).sum()
            setting = settings[smooth.argmin()] if saved > 0 else setting
            if not saved > _PROGRESS / 4:
                if not is_blunt or step:
                    break
                is_blunt = False
        return best

    def _swept(self, law: Law) -> Law:
        """Each hole that has no slope, such as a threshold or a window, takes the best of some values."""
        if not len(law.setting):
            return law
        for place in np.flatnonzero(~law.sketch.slopes(law.setting)[1].any(axis=0)).tolist():
            moves = _WHOLE_SWEEP if law.sketch.domains[place].is_whole else law.setting[place] * _SWEEP
            settings = np.tile(law.setting, (len(moves), 1))
            settings[:, place] += moves
            law = self._best(law, law.sketch.within(settings))
        return law

    def _best(self, law: Law, settings: np.ndarray, residuals: np.ndarray | None = None) -> Law:
        losses = self.deviations.losses(law.sketch.residuals(settings) if residuals is None else residuals)
        best = int(losses.argmin())
        return (
            replace(law, setting=settings[best], loss=float(losses[best])) if losses[best] < law.loss else law
        )


def price_of(law: Law) -> float:
    return law.price


def sketch_of(cue: Cue) -> tuple[Cue, np.ndarray]:
    """A formula with holes in place of its free constants, and their values."""
    values: list[float] = []

    def hole(value: float) -> Hole:
        values.append(value)
        return Hole(Site(0, len(values) - 1))

    return with_constants(cue, hole), np.array(values, np.float64)


def filled(cue: Cue, setting: np.ndarray) -> Cue:
    """A formula with other values for its free constants."""
    values = iter(setting.tolist())
    return with_constants(cue, lambda _: next(values) + 0.0)


def length_of(cue: Cue) -> float:
    """The nats of a formula's shape. A part that occurs again is only pointed at."""
    seen: set[Cue] = set()

    def added(part: Cue) -> float:
        if is_number(part):
            return 1.0
        if part in seen:
            return 2.0
        seen.add(part)
        if not parts(part):
            return _COLUMN_NATS if part.operator.source else part.operator.cost
        own = _BLOCK_NATS if isinstance(part.form, Call) else part.operator.cost
        if (
            part.operator is logic.is_
            and isinstance(label := part.constants[0], float | int)
            and label not in (0, 1)
        ):
            own += (
                2 * CONSTANT_NATS
            )  # a formula of a set point carries over to other values, and this does not
        return own + sum(map(added, parts(part)))

    return added(cue)


def has_state(cue: Cue) -> bool:
    """Whether a cue's own operator or block remembers, whatever its parts do. Other forms count as such."""
    return (
        remembers(block_of(cue.form)) if isinstance(cue.form, Call) else cue.operator.state is not State.NONE
    )


def _has_holes(cue: Cue) -> bool:
    return has_hole(cue) or any(map(_has_holes, parts(cue)))


def _has_state_with_holes(cue: Cue) -> bool:
    return (has_state(cue) and _has_holes(cue)) or any(map(_has_state_with_holes, parts(cue)))


def _steps(residuals: np.ndarray, slopes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weighted least squares step with each damping, as (dampings, holes)."""
    weighted = slopes.T * weights
    curvature = weighted @ slopes
    sizes = np.sqrt(np.diag(curvature))
    sizes = np.where((sizes > 0) & (sizes < np.inf), sizes, np.inf)
    spreads, axes = np.linalg.eigh(np.nan_to_num(curvature / sizes / sizes[:, None], posinf=0, neginf=0))
    along = axes.T @ (weighted @ residuals / sizes) / (np.abs(spreads) + _DAMPINGS[:, None])
    return -_STRIDES[:, None] * (along @ axes.T) / sizes
