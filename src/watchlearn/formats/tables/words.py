"""Words in a column of numbers: reports of a failed reading, a category's names, or mistakes."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from watchlearn.runs.action_schema import FEW_NAMES
from watchlearn.runs.cells import is_no_number, is_status, number_in, truth_of
from watchlearn.runs.columns import Categories, Plain, as_categories
from watchlearn.runs.labels import folded
from watchlearn.runs.rounding import is_whole

_MOST_STATUSES = 20  # different words; more are free text
_RARE = 0.05  # the share of rows below which a status word is no category's value
_MOSTLY = 0.9
_LONGEST_SYMBOL = 2  # letters, as in the gear R
_LEAST_USES = 3  # a word that comes less often may be a slip
_STEADY = 0.25  # readings move by less than this share of their spread from one row to the next
_FIGURE = re.compile(r"\W*\d|[a-zA-Z]\d*[.,]\d")  # "12.5x", "<0.1" or "l2.5": a number, perhaps mistyped


@dataclass(frozen=True, eq=False)
class Parsed:
    """One log's column, parted into its numbers and its words."""

    column: Plain
    numbers: np.ndarray  # NaN where a word or nothing stands
    words: Counter[str]

    @classmethod
    def of(cls, column: Plain, missing: Collection[str], flags: bool = False) -> Parsed:
        """Part a column.

        Args:
            missing: further words that stand for no number.
            flags: whether "yes", "off" and the like are 1 and 0.
        """
        if not isinstance(column, Categories):
            return cls(column, column, Counter())
        absent = set(map(folded, missing))
        numbers = [_number(value, absent, flags) for value in column.values]
        uses = np.bincount(column.codes + 1, minlength=len(numbers) + 1)[1:].tolist()
        words = {column.values[code]: uses[code] for code, number in enumerate(numbers) if number is None}
        # The plus drops words that no row has any more.
        return cls(column, np.array([*numbers, None], np.float64)[column.codes], +Counter(words))

    def first_row(self, word: str) -> int:
        column = as_categories(self.column)
        return int(np.argmax(column.codes == column.values.index(word)))


@dataclass(frozen=True, eq=False)
class Mixture:
    """A column's numbers and words over all the logs."""

    parts: Sequence[Parsed]

    @cached_property
    def numbers(self) -> np.ndarray:
        return np.concatenate([part.numbers[~np.isnan(part.numbers)] for part in self.parts])

    @cached_property
    def words(self) -> Counter[str]:
        words: Counter[str] = Counter()
        for part in self.parts:
            words.update(part.words)
        return words

    @cached_property
    def has_few_numbers(self) -> bool:
        """Whether the numbers are few and whole, so that they may be names."""
        return is_whole(self.numbers) and len(np.unique(self.numbers)) <= FEW_NAMES

    @property
    def has_only_flags(self) -> bool:
        """Whether the numbers, if there are any, are all 0 or 1."""
        return bool(np.isin(self.numbers, (0, 1)).all())

    def is_category(self) -> bool:
        """Whether the words are names beside a few numbered ones, as with the gears R, N, 1 and 2."""
        if not self.has_few_numbers or self.has_only_statuses():
            return False
        if any(map(_FIGURE.match, self.words)) or max(self.words.values()) < _LEAST_USES:
            return False
        return not self._words_are_rare() or all(len(word) <= _LONGEST_SYMBOL for word in self.words)

    def are_readings(self) -> bool:
        """Whether the words may count as missing, in a column that is known to hold numbers."""
        return all(map(is_status, self.words)) or self.has_only_statuses()

    def has_only_statuses(self) -> bool:
        """Whether every word stands for a reading that failed.

        Any word does among numbers that are clearly measurements. Elsewhere it must be a well-known one.
        Among a few whole numbers that jump about it must also be rare: the replies 200, 404 and "timeout"
        are a category.
        """
        if not len(self.numbers) or len(set(map(folded, self.words))) > _MOST_STATUSES:
            return False
        if not all(map(is_status, self.words)):
            return self._are_measurements() and not any(map(_FIGURE.match, self.words))
        return not self.has_few_numbers or self._words_are_rare() or self._move_level_by_level()

    def _words_are_rare(self) -> bool:
        most = max(_RARE * len(self.numbers), _LEAST_USES - 1)
        return self.words.total() <= most and self.words.total() < len(self.numbers)

    def _move_level_by_level(self) -> bool:
        """Whether nearly every change is by 1, as with a flag or a coarse sensor."""
        moves = np.abs(np.diff(self.numbers))
        return bool(moves.any() and np.mean(moves[moves > 0] == 1) >= _MOSTLY)

    def _are_measurements(self) -> bool:
        """Whether the numbers are many, and either have fractions or change little from row to row."""
        finite = self.numbers[np.isfinite(self.numbers)]
        if len(np.unique(finite)) <= FEW_NAMES:
            return False
        if not is_whole(finite):
            return True
        moves = np.abs(np.diff(finite))
        return bool(np.median(moves[moves > 0]) <= _STEADY * finite.std())


def _number(value: Any, absent: Collection[str], flags: bool) -> float | None:
    """A value as a number, NaN if it stands for none, or None for a word."""
    if not isinstance(value, str):
        return float(value)
    if is_no_number(value) or (absent and folded(value) in absent):
        return np.nan
    if flags and (truth := truth_of(value)) is not None:
        return float(truth)
    # Text that reaches here with a comma was not proven to be in either notation.
    return None if "," in value else number_in(value)
