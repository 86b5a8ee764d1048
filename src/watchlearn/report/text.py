"""Users' values as plain text, which can neither steer a terminal nor spill onto another line."""

from collections.abc import Mapping
from typing import Any


def printable(value: object) -> str:
    """The value's text, with each character that does not print written as its escape."""
    text = str(value)
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def action_text(action: Any) -> str:
    """An action of any form on one line, its parts parted by spaces."""
    if hasattr(action, "tolist"):
        action = action.tolist()
    if isinstance(action, Mapping):
        action = list(action.values())
    if isinstance(action, list | tuple):
        return " ".join(map(action_text, action))
    return f"{action:.10g}" if isinstance(action, float) else printable(action)


def value_text(value: Any) -> str:
    """A feature's or a cue's value, in short."""
    if value is None:
        return "missing"
    if isinstance(value, list):
        return f"{len(value)} seen"
    if isinstance(value, dict):
        return " ".join(f"{printable(name)}={value_text(each)}" for name, each in value.items())
    return f"{value:.6g}" if isinstance(value, float) else printable(value)


def score_text(score: float) -> str:
    return "-" if score != score else f"{score:.3f}"
