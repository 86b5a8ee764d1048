"""What a piece of text means as a value. Readers and players share this, so that they agree."""

from typing import Any

BOOLEANS = {"true": True, "false": False}
_TRUTHS = BOOLEANS | {"yes": True, "no": False, "on": True, "off": False, "1": True, "0": False}


def truth_of(value: Any) -> bool | None:
    """What a flag says, or None if the value is no flag."""
    if isinstance(value, str):
        return _TRUTHS.get(value.casefold())
    return bool(value) if value in (0, 1) else None
