"""Lines of source: their indentation, their width, and users' text in comments."""

import re
from collections.abc import Iterable, Sequence

WIDTH = 100  # of a line, before the indentation of its block
_BREAKS = re.compile(r"(?<=,) | (?=(?:and|or|if|else|&&|\|\||[-+?:]) )")


def indented(lines: Iterable[str], indent: str) -> list[str]:
    return [indent + line if line else "" for line in lines]


def wrapped(line: str, indent: str) -> list[str]:
    """A statement on as many lines as it needs. One with a string in it stays whole."""
    if len(line) <= WIDTH or "'" in line or '"' in line:
        return [line]
    first, *others = filled(_BREAKS.split(line), WIDTH - 2 * len(indent))
    return [first, *indented(others, 2 * indent)]


def filled(words: Iterable[str], width: int = WIDTH) -> list[str]:
    """Lines that each hold as many of some words as fit."""
    lines: list[str] = []
    for word in words:
        if lines and len(lines[-1]) + len(word) < width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def listed(opening: str, items: Sequence[str], closing: str, indent: str) -> list[str]:
    """Some items between brackets, on one line if they fit."""
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= WIDTH:
        return [line]
    return [opening, *indented(filled(f"{each}," for each in items), indent), closing]


def safe_comment(text: str) -> str:
    """Text that stays within a comment of one line, in a file or in a web page's script."""
    visible = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    parted = re.sub(r"(?<=\?)(?=\?)|(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=<)(?=[/!])", " ", visible)
    return f"{parted}." if parted.rstrip().endswith("\\") else parted
