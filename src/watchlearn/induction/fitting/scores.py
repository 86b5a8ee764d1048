"""How well each output of a sketch fits, for many settings of its holes at once.

An array of values is of (cues, steps, settings), and a loss has an entry for each setting, in nats.
Each score also has a smooth stand-in for `descent`: rows of residuals, each with a loss of its own.
"""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np
from scipy.special import expit, log_softmax, xlogy

from watchlearn.induction.fitting.margins import Margins
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic
from watchlearn.programs.program import Rule, RuleList
from watchlearn.runs.rounding import half_a_digit
from watchlearn.runs.schema import Feature

_ERROR_NATS = 2.0  # for a wrong name, besides what it adds to the entropy of its rule's cases
_SLIP = 0.01  # the probability that the smooth loss leaves for a name that no nearby setting gives
_NOISY_ALLOWANCE = 9.0  # nats, about one error, since a slip beside a threshold pulls that off its true value
_WRONG = 0.01  # of a number's range, from which its error counts as one
_FARTHEST = 1e6  # times its range, the largest error that counts
_NUMBER_ALLOWANCE = 0.01  # nats a step, which is a hundredth of the error
_LARGEST_ODDS = 1e6


def tolerance_of(numbers: np.ndarray) -> float:
    """By how much a rule may miss one of some recorded numbers, and not count as wrong."""
    return max(_WRONG * _range_of(numbers), 1.01 * half_a_digit(numbers)) if len(numbers) else 0.0


def _range_of(numbers: np.ndarray) -> float:
    return float(np.ptp(numbers)) or float(np.abs(numbers).max()) or 1.0


class Score(ABC):
    """One list of rules against what the expert did at some steps.

    Attributes:
        cues: those whose values `losses` and `is_wrong` take.
        smooth_cues: those whose values `residuals` takes.
        rows: the steps that count.
    """

    cues: list[Cue]
    smooth_cues: list[Cue]
    rows: np.ndarray

    @abstractmethod
    def losses(self, values: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def is_wrong(self, values: np.ndarray) -> np.ndarray:
        """For one setting, whether the rules err at each row."""

    def is_exact(self, values: np.ndarray) -> bool:
        """For one setting, whether no other could do better."""
        return False

    @abstractmethod
    def allowance(self, errors: int) -> float:
        """The nats that rounder constants may cost, where the best ones make so many errors."""

    @abstractmethod
    def residuals(self, values: np.ndarray) -> np.ndarray:
        """(residuals, settings): numbers that change smoothly with the holes."""

    def width(self, residuals: np.ndarray, sharpness: float) -> float:
        """The scale of the smooth loss, from one setting's residuals. A sharpness runs from 0 to 1."""
        return 1.0

    @abstractmethod
    def smooth_losses(self, residuals: np.ndarray, width: float) -> np.ndarray: ...

    @abstractmethod
    def slopes(self, residuals: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
        """The smooth loss's slope and curvature at each of one setting's residuals."""


class NameScore(Score):
    """Rules for a name. They are scored by how well they part the names as well as by their errors.

    So a rule that picks out the right steps gains, even while most of its steps have another name.
    """

    def __init__(
        self, rules: RuleList, output: Feature, labels: np.ndarray, rows: np.ndarray, margins: Margins
    ) -> None:
        # A last rule with a code of its own stands for the steps that the rules leave open.
        closed = rules.ending(Rule(output.values[0]))
        events, codes = closed.events_and_codes(output, margins.meanings)
        self.rows = rows
        self.cues = list(closed.as_cues(output, margins.meanings))
        self.smooth_cues = [*map(margins.of, events), *codes]
        self._open = len(rules.rules)
        self._n_rules = len(closed.rules)
        self._n_names = len(output.values)
        self._labels = labels[rows].astype(np.int64)[:, None]

    def losses(self, values: np.ndarray) -> np.ndarray:
        places, codes = values
        lanes = values.shape[2]
        is_wrong = (codes != self._labels) & (places != self._open)
        # The steps at which a rule is right make one more name, so a rule that gives a cue can be pure too.
        names = np.where(is_wrong | (places == self._open), self._labels, self._n_names)
        cells = (np.arange(lanes) * self._n_rules + places.astype(np.int64)) * (self._n_names + 1) + names
        shape = lanes, self._n_rules, self._n_names + 1
        counts = np.bincount(cells.ravel(), minlength=np.prod(shape)).reshape(shape)
        sizes = counts.sum(axis=2)
        entropies = xlogy(sizes, sizes).sum(axis=1) - xlogy(counts, counts).sum(axis=(1, 2))
        return entropies + _ERROR_NATS * np.count_nonzero(is_wrong, axis=0)

    def is_wrong(self, values: np.ndarray) -> np.ndarray:
        places, codes = values
        return ((codes != self._labels) & (places != self._open))[:, 0]

    def is_exact(self, values: np.ndarray) -> bool:
        return bool(self.losses(values)[0] < 1e-6)

    def allowance(self, errors: int) -> float:
        return _NOISY_ALLOWANCE if errors else 1e-6

    def residuals(self, values: np.ndarray) -> np.ndarray:
        """By how much the first rule that gives the expert's name applies, and none before it does."""
        best = np.full(values.shape[1:], -Margins.SURE)
        earlier = np.full(values.shape[1:], -Margins.SURE)
        for place, (margin, code) in enumerate(
            zip(values[: self._n_rules], values[self._n_rules :], strict=True)
        ):
            gives_it = code == self._labels if place != self._open else True
            best = np.where(gives_it, np.maximum(best, np.minimum(margin, -earlier)), best)
            earlier = np.maximum(earlier, margin)
        return best

    def width(self, residuals: np.ndarray, sharpness: float) -> float:
        return 0.3 * 0.002**sharpness

    def smooth_losses(self, residuals: np.ndarray, width: float) -> np.ndarray:
        return -np.log((_SLIP + expit(residuals / width)) / (1 + _SLIP)).sum(axis=0)

    def slopes(self, residuals: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
        right = expit(residuals / width)
        slopes = -right * (1 - right) / (_SLIP + right) / width
        return slopes, -slopes * np.maximum(right, 0.1) / width


class Deviations:
    """How far some values lie from recorded numbers. Values are of (rows, settings).

    The loss grows with the root of an error, so that overrides weigh little. A missing value counts as the
    numbers' median would.

    Attributes:
        rounding: by how much the log may have rounded a number.
    """

    def __init__(self, numbers: np.ndarray, period: float | None) -> None:
        self._numbers = numbers[:, None]
        self._period = period
        self._farthest = _FARTHEST * _range_of(numbers)
        self.rounding = max(half_a_digit(numbers), 1e-7 * _range_of(numbers))
        self._blind = np.median(numbers) - self._numbers

    def signed(self, values: np.ndarray) -> np.ndarray:
        """Each value less its number."""
        apart = values - self._numbers
        if self._period:
            apart = (apart + self._period / 2) % self._period - self._period / 2
        return np.where(np.isnan(apart), self._blind, np.clip(apart, -self._farthest, self._farthest))

    def roots(self, signed: np.ndarray) -> np.ndarray:
        return np.sqrt(np.abs(signed) / self.rounding + 1)

    def losses(self, signed: np.ndarray) -> np.ndarray:
        """Each setting's loss, in nats a row."""
        return 2 * np.log(self.roots(signed).mean(axis=0))


class NumberScore(Score):
    """Rules for a number, by their `Deviations`."""

    def __init__(self, rules: RuleList, numbers: np.ndarray, rows: np.ndarray, period: float | None) -> None:
        self.rows = rows
        self.cues = self.smooth_cues = [rules.ending(Rule(None)).as_numbers()[1]]
        self._deviations = Deviations(numbers[rows], period)
        self._tolerance = tolerance_of(numbers[rows])

    def losses(self, values: np.ndarray) -> np.ndarray:
        return len(self.rows) * self._deviations.losses(self.residuals(values))

    def is_wrong(self, values: np.ndarray) -> np.ndarray:
        is_given = ~np.isnan(values[0, :, 0])
        return is_given & (np.abs(self.residuals(values)[:, 0]) > self._tolerance)

    def is_exact(self, values: np.ndarray) -> bool:
        return bool(np.abs(self.residuals(values)).max() <= 2 * self._deviations.rounding)

    def allowance(self, errors: int) -> float:
        return 3 + _NUMBER_ALLOWANCE * len(self.rows)

    def residuals(self, values: np.ndarray) -> np.ndarray:
        return self._deviations.signed(values[0])

    def width(self, residuals: np.ndarray, sharpness: float) -> float:
        usual = float(np.quantile(np.abs(residuals), 0.9 - 0.1 * sharpness))
        return max(usual, self._deviations.rounding) * (3 - 2 * sharpness)

    def smooth_losses(self, residuals: np.ndarray, width: float) -> np.ndarray:
        return np.log1p((residuals / width) ** 2).sum(axis=0)

    def slopes(self, residuals: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
        weights = 2 / (width**2 + residuals**2)
        return weights * residuals, weights


class OddsScore(Score):
    """Log odds for some names, by their log loss."""

    def __init__(self, rules: RuleList, output: Feature, labels: np.ndarray, rows: np.ndarray) -> None:
        codes = np.array([output.encode(rule.result) for rule in rules.rules])
        self.rows = rows[np.isin(labels[rows], codes)]
        self.cues = self.smooth_cues = [arithmetic.default(rule.log_odds, 0.0) for rule in rules.rules]
        self._is_taken = (codes[:, None] == labels[self.rows])[..., None]

    def losses(self, values: np.ndarray) -> np.ndarray:
        return self.smooth_losses(self.residuals(values), 1.0)

    def is_wrong(self, values: np.ndarray) -> np.ndarray:
        return np.zeros(len(self.rows), bool)  # an expert who rolls dice makes no errors

    def allowance(self, errors: int) -> float:
        return 2.0

    def residuals(self, values: np.ndarray) -> np.ndarray:
        return np.clip(values, -_LARGEST_ODDS, _LARGEST_ODDS).reshape(-1, values.shape[2])

    def smooth_losses(self, residuals: np.ndarray, width: float) -> np.ndarray:
        return -(self._logs(residuals) * self._is_taken).sum(axis=(0, 1))

    def slopes(self, residuals: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
        chances = np.exp(self._logs(residuals))
        return (chances - self._is_taken).ravel(), (chances * (1 - chances)).ravel()

    def _logs(self, residuals: np.ndarray) -> np.ndarray:
        return log_softmax(residuals.reshape(len(self.cues), len(self.rows), -1), axis=0)
