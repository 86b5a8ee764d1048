"""One name for the values of several columns, such as "up+fire", and the values again from the name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from watchlearn.runs.cells import truth_of

NOTHING = "none"  # the name when no column has anything to say

# The columns of a log that make an action's name, each with its values.
NameColumns = Mapping[str, Sequence[Any]]


class JoinedNames:
    """Joins a value of each column into a name, and splits a name into those values.

    A flag gives its column's name if it is set, a text gives itself, and a number gives "gear=2".
    The name of a single column is its value.

    Attributes:
        words: for each column, what each of its values adds to the name.
    """

    def __init__(self, columns: NameColumns) -> None:
        self.words = [{value: word_for(name, value) for value in columns[name]} for name in columns]
        # With two columns that may be empty, "grab" alone would not say which of them holds it.
        optional = [set(words.values()) for words in self.words if "" in words.values()]
        shared = Counter(word for words in optional for word in words if word)
        for name, words in zip(columns, self.words, strict=True):
            words.update({value: f"{name}={word}" for value, word in words.items() if shared[word] > 1})

    def join(self, values: Sequence[Any]) -> Any:
        if len(self.words) == 1:
            return values[0]
        chosen = [words[value] for words, value in zip(self.words, values, strict=True)]
        return "+".join(filter(None, chosen)) or NOTHING

    def split(self, name: Any) -> tuple[Any, ...] | None:
        """A value for each column, or None if no values join into this name."""
        if len(self.words) == 1:
            return (name,)
        readings = {f"{name}+": ()} | ({"": ()} if name == NOTHING else {})
        return self._read(readings).get("")

    def _read(self, readings: Mapping[str, tuple[Any, ...]]) -> Mapping[str, tuple[Any, ...]]:
        """Take each column's word off the front. A reading maps the text still left to the values so far."""
        for words in self.words:
            further: dict[str, tuple[Any, ...]] = {}
            for rest, values in readings.items():
                for value, word in words.items():
                    prefix = f"{word}+" if word else ""
                    if rest.startswith(prefix):
                        further.setdefault(rest.removeprefix(prefix), (*values, value))
            readings = further
        return readings


def word_for(column: str, value: Any) -> str:
    """What one column's value adds to a joined name; nothing for a missing value or a flag that is off."""
    truth = False if value is None else truth_of(value)
    if truth is not None:
        return column if truth else ""
    return value if isinstance(value, str) else f"{column}={value}"


def without_columns(name: Any, columns: NameColumns) -> Any:
    """A joined name as clone files of format 1 hold it, in which no text has its column before it."""
    values = JoinedNames(columns).split(name)
    if values is None:
        return name
    return "+".join(filter(None, map(word_for, columns, values))) or NOTHING


def merge_name_columns(many: Sequence[NameColumns]) -> NameColumns:
    """The name columns of several runs as one, or none if the runs name different columns."""
    known = [columns for columns in many if columns]
    if not known or any(list(columns) != list(known[0]) for columns in known):
        return {}
    if all(columns is known[0] for columns in known):
        return known[0]
    return {name: tuple(dict.fromkeys(v for columns in known for v in columns[name])) for name in known[0]}
