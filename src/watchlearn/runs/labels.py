"""Which spellings of a category are one label.

Words that differ only in case or outer spaces always are. Symbols, such as the chess pieces "K" and "k" or
typed keys, are one only where each run keeps to one case. So are the ways to write a flag: "yes", "on", 1.
"""

import re
from collections import Counter
from collections.abc import Container, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from watchlearn.runs.cells import tidy, truth_of, value_of
from watchlearn.runs.columns import (
    Categories,
    Column,
    Objects,
    Plain,
    as_categories,
    attribute,
    join,
    join_plain,
    recoded,
    spelling,
)

_LETTERS = re.compile(r"[^\W\d_]+")
_SHORT_WORDS = frozenset({"on", "no", "up", "go", "ok", "in", "hi", "lo", "to", "do", "at", "of", "by", "is"})
_LONGEST_SYMBOL = 2  # letters
# Rows of a board as in FEN, and the capture that either a bishop or a pawn may make.
_CHESS = re.compile(r"[kqrbnp1-8/.-]+( .*)?|bx[ac][1-8][+#]?")


def folded(value: Any) -> str:
    """A value's spelling without case and outer spaces. A space alone, as a typed key, stays."""
    text = spelling(value)
    return tidy(text).casefold() or text


def label_key(value: Any) -> str:
    """What a label's spellings share whatever else the column holds: words are folded, symbols are not."""
    text = spelling(value)
    text = tidy(text) or text
    if _CHESS.fullmatch(text.casefold()):
        return text
    return _LETTERS.sub(lambda run: run[0].casefold() if _is_word(run[0]) else run[0], text)


def _is_word(letters: str) -> bool:
    return len(letters) > _LONGEST_SYMBOL or letters.casefold() in _SHORT_WORDS


def join_columns(parts: Sequence[Column], name: str, exact: Container[str] = ()) -> Column:
    """`join`, with each label spelled in one way, unless the column or attribute is among `exact`."""
    plain = [part for part in parts if not isinstance(part, Objects)]
    if len(plain) == len(parts):
        return join(plain if name in exact else merge_twins(plain), name)
    joined = join(parts, name)
    assert isinstance(joined, Objects)
    sets = [part for part in parts if isinstance(part, Objects)]
    attributes = {
        key: join_plain(merge_twins([attribute(each, key) for each in sets]))
        for key, column in joined.attributes.items()
        if isinstance(column, Categories) and key not in exact and f"{name}.{key}" not in exact
    }
    return Objects(joined.offsets, joined.attributes | attributes)


def case_matters(values: Iterable[Any]) -> bool:
    """Whether two of the labels are symbols that differ only in case."""
    texts = [value for value in values if isinstance(value, str)]
    return len(set(map(folded, texts))) < len(texts) and any(
        len(set(map(label_key, twins))) > 1 for twins in _twins(texts)
    )


def merge_twins(parts: Sequence[Plain]) -> Sequence[Plain]:
    """A column's parts, one a run or a file, with each label spelled in one way.

    That way is the most common one in the first part that has the label.
    """
    files = _by_file(parts)
    values = list(dict.fromkeys(value for file in files for value in file[0].values))
    texts = [value for value in values if isinstance(value, str)]
    are_flags = bool(texts) and all(_flag(value) is not None for value in values)
    if not are_flags and len(set(map(folded, texts))) == len(texts):
        return parts
    if are_flags and all(map(_is_flag_column, parts)):
        parts = [as_categories(part) for part in parts]
        files = _by_file(parts)
    keys = _keys([_most_common_first(file) for file in files])
    spellings: dict[Hashable, Any] = {}
    for value, key in keys.items():
        spellings.setdefault(key, value)
    changes = {value: spellings[key] for value, key in keys.items() if spellings[key] != value}
    return [_respelled(part, changes) for part in parts]


class LabelCodes:
    """Finds a value's code among known labels, however it is written."""

    def __init__(self, values: Sequence[Any], exact: bool = False) -> None:
        self._codes = {spelling(value): code for code, value in enumerate(values)}
        self._values = values
        self._exact = exact
        self._key = label_key if case_matters(values) else folded
        self._by_key = _unique([self._key(value) for value in values])
        flags = [_flag(value) for value in values]
        self._by_flag = {} if None in flags else _unique(flags)

    def respell(self, value: Any) -> Any:
        """The known label that the value stands for, or else the value itself."""
        code = self.find(value)
        return value if code is None else self._values[code]

    def find(self, value: Any) -> int | None:
        """The value's code, or None if it is no known label. A cell's text is read as a reader would."""
        code = self._codes.get(spelling(value))
        if code is not None or value is None:
            return code
        if isinstance(value, str) and (read := value_of(value)) is not None:
            value = read
            code = self._codes.get(spelling(value))
        if code is not None or self._exact:
            return code
        return self._by_key.get(self._key(value), self._by_flag.get(_flag(value)))


def _unique(keys: Sequence[Hashable]) -> dict[Hashable, int]:
    """The place of each key that occurs once."""
    counts = Counter(keys)
    return {key: place for place, key in enumerate(keys) if counts[key] == 1}


def _twins(texts: Iterable[str]) -> list[list[str]]:
    """The groups of texts that differ only in case or outer spaces."""
    groups: dict[str, list[str]] = {}
    for text in texts:
        groups.setdefault(folded(text), []).append(text)
    return [group for group in groups.values() if len(group) > 1]


def _flag(value: Any) -> bool | None:
    return truth_of(value.strip() if isinstance(value, str) else value)


def _is_flag_column(part: Plain) -> bool:
    return isinstance(part, Categories) or bool(np.isin(part[~np.isnan(part)], (0, 1)).all())


def _by_file(parts: Sequence[Plain]) -> list[list[Categories]]:
    """The parts that are categories, grouped by their origin: slices of one column share its values."""
    groups: dict[int, list[Categories]] = {}
    for part in parts:
        if isinstance(part, Categories):
            groups.setdefault(id(part.values), []).append(part)
    return list(groups.values())


def _most_common_first(file: Sequence[Categories]) -> list[Any]:
    codes = np.concatenate([part.codes for part in file])
    counts = np.bincount(codes[codes >= 0])
    return [file[0].values[code] for code in np.argsort(-counts, kind="stable") if counts[code]]


def _keys(used: Sequence[Sequence[Any]]) -> dict[Any, Hashable]:
    """A key for each value of each part. Values with one key are one label."""
    values = list(dict.fromkeys(value for part in used for value in part))
    if all(map(_is_one_pair_of_flags, used)):
        return {value: _flag(value) for value in values}
    if set(map(folded, values)) == {"y", "n"} or _differ_in_style(used, values):
        return {value: folded(value) for value in values}
    return {value: label_key(value) for value in values}


def _is_one_pair_of_flags(values: Sequence[Any]) -> bool:
    """Whether the values are flags with one word for true and one for false. "on" beside "yes" are names."""
    flags = {folded(value): _flag(value) for value in values}
    return None not in flags.values() and len(set(flags.values())) == len(flags)


def _differ_in_style(used: Sequence[Sequence[Any]], values: Sequence[Any]) -> bool:
    """Whether the parts write several labels each in a case of its own. White's and Black's games do too."""
    twins = {folded(group[0]) for group in _twins(value for value in values if isinstance(value, str))}
    are_pieces = twins <= set("kqrbnp") and not twins.isdisjoint("kq")
    return len(twins) > 1 and not are_pieces and all(map(_keeps_to_one_case, used))


def _keeps_to_one_case(values: Sequence[Any]) -> bool:
    """Whether the symbols among the values are all in capitals, or all in small letters."""
    texts = [value for value in values if isinstance(value, str)]
    if any(_CHESS.fullmatch(text.casefold()) and len(text) > _LONGEST_SYMBOL for text in texts):
        return False
    symbols = [run for text in texts for run in _LETTERS.findall(text) if not _is_word(run)]
    styles = [str.islower, str.isupper, str.istitle]
    return any(all(map(style, symbols)) for style in styles) and not case_matters(texts)


def _respelled(part: Plain, changes: dict[Any, Any]) -> Plain:
    if not isinstance(part, Categories) or changes.keys().isdisjoint(part.values):
        return part
    return recoded(part, lambda value: changes.get(value, value))
