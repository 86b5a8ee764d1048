"""A learner as text: `NAME` or `NAME:key=value,...`. A dotted key is a dict's entry: `weights.speed=2`."""

import re
from collections.abc import Mapping
from typing import Any

from watchlearn._base.messages import InputError, counted

MAX_LENGTH = 100_000
_NUMBER = re.compile(r"[-+]?(\d{1,30}(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)


def parse(spec: str) -> tuple[str, dict[str, Any]]:
    """The name and the options in a spec."""
    if len(spec) > MAX_LENGTH:
        raise InputError(f"The spec has {len(spec):,} characters; the limit is {MAX_LENGTH:,}.")
    name, _, rest = spec.partition(":")
    options: dict[str, Any] = {}
    for item in split(rest, ","):
        key, equals, text = (part.strip() for part in item.partition("="))
        if not (key and equals and text):
            raise InputError(f"{item!r} in {spec!r} is not key=value. Write a spec as in 'k-ordered:k=11'.")
        key, dot, entry = key.partition(".")
        key = key.lower().replace("-", "_")
        holder, at = (options.setdefault(key, {}), entry) if dot else (options, key)
        if not isinstance(holder, dict) or at in holder:
            raise InputError(f"{spec!r} sets {key!r} twice. Keep one.")
        holder[at] = _value(text)
    return name.strip().lower().replace("_", "-"), options


def split(text: str, separator: str) -> list[str]:
    """Split where the separator is outside brackets and quotes, and drop empty parts."""
    parts = []
    depth = 0
    start = 0
    for token in re.finditer(rf"""'[^']*'|"[^"]*"|[()\[\]{separator}]""", text):
        if token[0] in ("(", "["):
            depth += 1
        elif token[0] in (")", "]"):
            depth -= 1
        elif token[0] == separator and depth <= 0:
            parts.append(text[start : token.start()])
            start = token.end()
    return [part.strip() for part in (*parts, text[start:]) if part.strip()]


def _value(text: str) -> Any:
    """A flag or a number where the text is one, and else the text."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if _NUMBER.fullmatch(text):
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    return text


def spell(name: str, options: Mapping[str, Any]) -> str:
    """The spec of a name and its options. A file's name stands for its text."""
    items = []
    for key, value in options.items():
        entries = {f"{key}.{k}": v for k, v in value.items()} if isinstance(value, Mapping) else {key: value}
        items += [f"{k}={_spelled(v)}" for k, v in entries.items() if k != "text" or "file" not in options]
    return f"{name}:{','.join(items)}" if items else name


def _spelled(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and "\n" in value:
        return f"<{counted(len(value.splitlines()), 'line')}>"
    if isinstance(value, str | int | float):
        return str(value)
    if isinstance(value, list | tuple):
        return ";".join(map(_spelled, value))
    return f"<{getattr(value, '__name__', type(value).__name__)}>"
