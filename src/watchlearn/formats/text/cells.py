"""What the text of a cell means: a number, a truth value, a name or nothing."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.runs.columns import MISSING, Categories, Plain, categories_of

_NOTHING = dict.fromkeys(["", "NA", "N/A", "n/a", "#N/A", "<NA>", "nan", "NaN", "NAN"], "nan")
# These stand for a missing value among numbers, but elsewhere they may be names.
_NO_NUMBER = frozenset({"none", "null", "nil", "na", "-", "--", "?", "\u2013", "\u2014"})
_BOOLEANS = {"true": True, "false": False}
_TRUTHS = _BOOLEANS | {"yes": True, "no": False, "on": True, "off": False}
_FORMULA = ("=", "+", "-", "@")
_EXACT = 2**53  # floats cannot tell larger whole numbers apart

_PADDED = re.compile(r"\n *0\d")  # "010" may be a row of keys, and must be given back as it came
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\0\u200b\ufeff]")  # a terminal's colours, padding and marks
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' ]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' ]\d{3})+(,\d*)?"),
}
_EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")


def number_in(text: str, decimal: str = ".") -> float | None:
    """The number that some text spells, if any."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\u2212", "-")
    text = text.strip()
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^-\d{decimal}]", "", text)
    if "_" in text or (decimal == "," and "." in text):
        return None
    try:
        return float(text.replace(decimal, "."))
    except ValueError:
        return None


def is_number(text: str) -> bool:
    return number_in(text) is not None or number_in(text, ",") is not None


def is_no_number(text: str) -> bool:
    return text in _NOTHING or text.casefold() in _NO_NUMBER


def truth_of(value: Any) -> bool | None:
    """What a flag says, or None if the value is no flag."""
    if isinstance(value, str):
        return _TRUTHS.get(value.casefold(), {"0": False, "1": True}.get(value))
    return bool(value) if value in (0, 1) else None


def decimal_mark(cells: Iterable[str], commas_likely: bool, where: str) -> str:
    """The decimal mark that some cells prove. A cell such as "1,234" proves none."""
    proven: set[str] = set()
    doubtful = None
    for cell in cells:
        if _EITHER_MARK.fullmatch(cell):
            doubtful = cell if "," in cell or commas_likely else doubtful
        elif "." in cell or "," in cell:
            proven.update(mark for mark in ".," if number_in(cell, mark) is not None)
            if "." in proven:
                return "."
    if doubtful and not proven:
        raise InputError(
            f"{where}: {doubtful!r} may be a fraction or a number of thousands. "
            "Say which mark is the decimal one: --decimal , or --decimal ."
        )
    return "," if proven else "."


def tidy(text: str) -> str:
    """Text without what cannot be seen in it, so that what looks the same is the same."""
    return unicodedata.normalize("NFC", text if text.isprintable() else _UNSEEN.sub("", text)).strip()


def value_of(cell: str, decimal: str = ".") -> Any:
    text = tidy(cell)
    if text in _NOTHING:
        return None
    if text[0] == "'" and _needs_guard(text[1:]):
        return text[1:]
    number = number_in(text, decimal)
    if number is None:
        return _BOOLEANS.get(text.casefold(), text)
    if text.isdecimal() and (_PADDED.match(f"\n{text}") or number >= _EXACT):
        return text
    return int(number) if number.is_integer() and abs(number) < _EXACT else number


def guarded(text: str) -> str:
    """Text as a cell that neither a spreadsheet nor `value_of` takes for anything else."""
    return f"'{text}" if _needs_guard(text) else text


def _needs_guard(text: str) -> bool:
    bare = text.lstrip("'").strip()
    return bare.startswith(_FORMULA) or bare in _NOTHING or bare.casefold() in _BOOLEANS or is_number(bare)


def column_from(cells: Sequence[str], decimal: str) -> Plain:
    numbers = _plain_numbers(cells, decimal)
    if numbers is not None:
        return numbers
    column = recoded(coded(cells), lambda cell: value_of(cell, decimal))
    if all(type(value) in (int, float) for value in column.values):
        return np.array([*column.values, np.nan], np.float64)[column.codes]
    return column


def _plain_numbers(cells: Sequence[str], decimal: str) -> np.ndarray | None:
    """The fast path, for cells that `float` reads as `value_of` would."""
    text = "\n" + "\n".join(cells)
    if "_" in text or _PADDED.search(text):
        return None
    if decimal == ",":
        if "." in text or text.count("\n") != len(cells):
            return None
        cells = text[1:].replace(",", ".").split("\n")
    for attempt in (cells, map(_NOTHING.get, cells, cells)):
        try:
            numbers = np.fromiter(map(float, attempt), np.float64, len(cells))
        except ValueError:
            continue
        return None if (np.abs(numbers) >= _EXACT).any() else numbers
    return None


def coded(values: Sequence[Any]) -> Categories:
    """Values of one type, coded just as they are."""
    codes = {value: code for code, value in enumerate(dict.fromkeys(values))}
    return Categories(np.fromiter(map(codes.__getitem__, values), np.int32, len(values)), tuple(codes))


def recoded(column: Categories, change: Callable[[Any], Any]) -> Categories:
    """The column with each distinct value changed; values that become equal are merged."""
    changed = categories_of(map(change, column.values))
    return Categories(np.append(changed.codes, np.int32(MISSING))[column.codes], changed.values)
