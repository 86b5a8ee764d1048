"""What a piece of text means as a value. Readers and players share this, so that they agree."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

EXACT_BELOW = 2**53  # floats cannot tell larger whole numbers apart
NOTHING = frozenset({"", "NA", "N/A", "n/a", "#N/A", "<NA>", "nan", "NaN", "NAN"})
PADDED = re.compile(r"\n *0\d")  # "010" may be a row of keys, and must be given back as it came
QUANTITY = re.compile(r"([$€£]?)\s*([-+\u2212]?\d[\d.,]*)\s*([^\d\s.,+-][^\d]{0,9}\d?)?")
EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")  # a fraction, or a number of thousands

# These stand for a missing value among numbers, but elsewhere they may be names.
_NO_NUMBER = frozenset({"none", "null", "nil", "na", "n/a", "-", "--", "?", "\u2013", "\u2014"})
_BOOLEANS = {"true": True, "false": False}
_TRUTHS = _BOOLEANS | {"yes": True, "no": False, "on": True, "off": False, "1": True, "0": False}
_FORMULA = ("=", "+", "-", "@")
_UNSEEN = re.compile(r"\x1b\[[\d;]*m|[\0\u200b\ufeff]")  # a terminal's colours, padding and marks
_GROUPED = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,' ]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.' ]\d{3})+(,\d*)?"),
}
# What historians, instruments and spreadsheets write in the place of a reading.
_STATUS = re.compile(
    r"#[a-z/0]+[!?]?|(.*[\W_])?"
    r"(bad\w*|fail\w*|fault\w*|err|errors?|invalid|time[d _]*out|shut[ _]?down|off[ _]?line|scan[ _]off"
    r"|intf[ _]shut|no[ _]?(data|value|result|sample|signal)|not[ _]connect\w*|disconnected|pt[ _]created"
    r"|configure|(over|under|out[ _]of)[ _]?(range|serv\w*)|uncertain|unknown|unavailable|undefined|missing)"
    r"([\W_].*)?",
    re.IGNORECASE,
)
_LONGEST_STATUS = 80


def tidy(text: str) -> str:
    """Text without what cannot be seen in it, so that what looks the same is the same."""
    visible = text if text.isprintable() else _UNSEEN.sub("", text)
    return unicodedata.normalize("NFC", visible).strip()


def fold(name: str) -> str:
    """A column's name without the differences that typing brings: case, spaces and underscores."""
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", name).casefold().strip())


def value_of(cell: str, decimal: str = ".") -> Any:
    """What a cell holds: a number, a boolean, a text, or None."""
    text = tidy(cell)
    if text in NOTHING:
        return None
    if text[0] == "'" and _needs_guard(text[1:]):
        return text[1:]
    number = number_in(text, decimal)
    if number is None:
        return _BOOLEANS.get(text.casefold(), text)
    if text.isdecimal() and (PADDED.match(f"\n{text}") or number >= EXACT_BELOW):
        return text
    return int(number) if number.is_integer() and abs(number) < EXACT_BELOW else number


def number_in(text: str, decimal: str = ".") -> float | None:
    """The number that some text spells, if any."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\u2212", "-").replace("\u221e", "inf")
    text = text.strip()
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^-\d{decimal}]", "", text)
    if "_" in text or (decimal == "," and "." in text):
        return None
    try:
        return float(text.replace(decimal, "."))
    except ValueError:
        return None


def number_under(text: str, decimal: str) -> float | None:
    """The number that the text spells with the given decimal mark, or else with the only one that fits."""
    found = number_in(text, decimal)
    return number_in(text, "," if decimal == "." else ".") if found is None else found


def numbers_among(texts: Iterable[str]) -> frozenset[float]:
    return frozenset(number for text in texts if (number := number_in(text)) is not None)


def is_number(text: str) -> bool:
    """Whether the text is a number under either decimal mark."""
    return number_in(text) is not None or number_in(text, ",") is not None


def is_no_number(text: str) -> bool:
    """Whether the text stands for a missing value when it is among numbers."""
    return text in NOTHING or text.casefold() in _NO_NUMBER


def is_status(text: str) -> bool:
    """Whether the text is a well-known report of a failed reading, such as "I/O Timeout" or "#DIV/0!"."""
    return len(text) <= _LONGEST_STATUS and _STATUS.fullmatch(text) is not None


def truth_of(value: Any) -> bool | None:
    """What a flag says, or None if the value is no flag."""
    if isinstance(value, str):
        return _TRUTHS.get(value.casefold())
    return bool(value) if value in (0, 1) else None


def unit_and_figure(text: str) -> tuple[str, str] | None:
    """The unit and the digits of a text such as "21.5 °C" or "$3", or None if it has no such form."""
    match = QUANTITY.fullmatch(text)
    return (match[1] + (match[3] or ""), match[2]) if match else None


def guarded(text: str) -> str:
    """Text as a cell that neither a spreadsheet nor `value_of` takes for anything else."""
    return f"'{text}" if _needs_guard(text) else text


def _needs_guard(text: str) -> bool:
    bare = text.lstrip("'").strip()
    return bare.startswith(_FORMULA) or bare in NOTHING or bare.casefold() in _BOOLEANS or is_number(bare)
