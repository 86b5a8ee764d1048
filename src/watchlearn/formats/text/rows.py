"""Delimited text as rows of cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain

from watchlearn._base.messages import InputError
from watchlearn.formats.text.lists import WRAPPERS

Row = tuple[int, list[str]]  # a line's number and its cells

LIST_CELL = re.compile(r"(?<![^\n,;\t]) *(\[(?:[^\[\]\n\"]++|\[[^\[\]\n\"]*+\])*+\])(?![^\n,;\t ])")
_RULE = re.compile(r"[-=_*+:\s]*")
_PIECE = 1 << 16  # characters


class Brackets(Enum):
    """What brackets outside quotes are, in text that a program printed."""

    TEXT = auto()  # characters like any other
    ROWS = auto()  # each row is a printed list: ['+0.02', '-1.40', 2]
    CELLS = auto()  # a cell is a list, whose commas part no cells: [1.5, 2],go


@dataclass(frozen=True)
class Syntax:
    """How lines are parted into cells."""

    separator: str = ","
    quote: str = '"'
    brackets: Brackets = Brackets.TEXT

    def unbracketed(self, text: str) -> str:
        """The text with printed lists as ordinary rows or quoted cells."""
        if self.brackets is Brackets.ROWS:
            return WRAPPERS.sub("", text)
        if self.brackets is Brackets.CELLS:
            return LIST_CELL.sub(r'"\1"', text)
        return text

    def reader(self, lines: Iterable[str], strict: bool) -> "csv._reader":  # type: ignore[name-defined]
        """A `csv.reader` of lines that are already unbracketed."""
        if self.separator == " ":
            lines = map(_spaced, lines)
        return csv.reader(
            lines, delimiter=self.separator, quotechar=self.quote, skipinitialspace=True, strict=strict
        )


def rows_of(text: str, syntax: Syntax, path: str) -> Iterator[Row]:
    lines = chain.from_iterable(io.StringIO(syntax.unbracketed(piece)) for piece in _pieces(text))
    reader = syntax.reader(lines, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: {error}. A quote must close right before the separator, and a cell holds "
            f"at most {csv.field_size_limit():,} characters. Fix that line."
        ) from None


def is_filler(cells: list[str]) -> bool:
    """Whether the row is empty, or a rule such as "-----"."""
    if cells and not _RULE.fullmatch(cells[0]):
        return False
    text = "".join(cells).strip()
    return not text or (bool(_RULE.fullmatch(text)) and ("---" in text or "===" in text))


def is_comment(cells: Sequence[str]) -> bool:
    return bool(cells) and cells[0].startswith("#") and (cells[0][1:2] in ("", " ") or len(cells) == 1)


def _spaced(line: str) -> str:
    """A line whose cells are parted by spaces: tabs part them too, and a leading "# " stays in its cell."""
    line = line.replace("\t", " ").strip()
    return re.sub(r'^# +([^ "]*)', r'"# \1"', line) if line.startswith("#") else line


def _pieces(text: str) -> Iterator[str]:
    """Whole lines, some at a time, since StringIO takes four bytes a character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _PIECE) + 1 or len(text)
        yield text[start:end]
        start = end
