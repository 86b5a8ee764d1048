"""Users' values as plain text, which can neither steer a terminal nor spill onto another line."""

import re
from collections.abc import Iterable, Mapping
from itertools import takewhile
from math import isnan
from typing import Any


def printable(value: object) -> str:
    """The value's text, with each character that does not print written as its escape."""
    text = str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def clipped(value: object, most: int = 60) -> str:
    """The value's printable text, cut to so many characters."""
    text = printable(value)
    return text if len(text) <= most else text[: most - 1] + "…"


def action_text(action: Any, digits: int = 10) -> str:
    """An action of any form on one line: its name first, and its parts parted by spaces."""
    if hasattr(action, "tolist"):
        action = action.tolist()
    if hasattr(action, "parameters"):
        numbers = list(action.parameters.values())
        action = numbers if action.name is None else [action.name, *numbers]
    if isinstance(action, Mapping):
        action = list(action.values())
    if isinstance(action, list | tuple):
        return " ".join(action_text(part, digits) for part in action)
    return f"{action:.{digits}g}" if isinstance(action, float) else printable(action)


def value_text(value: Any) -> str:
    """A feature's or a cue's value, in short."""
    if value is None:
        return "missing"
    if isinstance(value, list):
        return f"{len(value)} seen"
    if isinstance(value, dict):
        return " ".join(f"{printable(name)}={value_text(each)}" for name, each in value.items())
    if isinstance(value, float):
        return f"{value:.4g}" if abs(value) < 1_000 else f"{value:.7g}"
    return printable(value)


def short_names(runs: Iterable[str]) -> dict[str, str]:
    """Each run's name without the folder that they all share."""
    folders = {name: re.findall(r"[^/\\]*[/\\]", name) for name in runs}
    shared = takewhile(lambda level: len(set(level)) == 1, zip(*folders.values(), strict=False))
    length = sum(len(level[0]) for level in shared)
    return {name: name[length:] or name for name in folders}


def share_text(share: float) -> str:
    """A percentage that rounds neither to nothing nor to the whole."""
    if 0 < share < 0.001 or 0.999 < share < 1 - 1e-9:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{100 * share:.1f}".removesuffix(".0") + "%"


def error_text(error: float) -> str:
    return "-" if isnan(error) else f"{error:.4g}"


def score_text(score: float) -> str:
    return "-" if isnan(score) else f"{score:.3f}"
