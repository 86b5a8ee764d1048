"""What to say of a log in which no column is known to be the action."""

import re

import numpy as np

from watchlearn._base.messages import InputError, listing
from watchlearn.formats.log import Log, words_of
from watchlearn.runs.action_schema import FEW_NAMES
from watchlearn.runs.columns import Objects, as_categories

_ACTION_WORD = re.compile(
    r"\b(act|actions?|activity|event|move|choice|decision|command|cmd|control|output|op|response|reply"
    r"|label|class|target|keys?|buttons?|steer(ing)?|throttle|brake|pump|valve)\b"
)
_SAMPLE = 2_000  # rows in which a column's values are counted
_SHOWN = 12  # columns in a message


def request_for_action(log: Log) -> InputError:
    """The error that asks for --action, with the likely columns."""
    if len(log) < 3 and len(log.headers) > _SHOWN and _are_values(log.headers):
        return InputError(
            f"{log.name} has {len(log.headers):,} columns but only {len(log) + 1} rows, so its steps seem to "
            "run across. A log needs one step a row: transpose it, and call the action's column 'action'."
        )
    likely = listing([name[:40] for name in _likely_actions(log)], 6)
    return InputError(
        f"{log.name} has no column called 'action'; its columns are "
        f"{listing([name[:40] for name in log.headers], _SHOWN)}. Name the action's columns with --action "
        f"(likely: {likely}), or pass --header 0 if its first row is a step."
    )


def _are_values(cells: list[str]) -> bool:
    """Whether a header is rather a row of data: most of its cells start with no letter."""
    return 2 * sum(cell[:1].isalpha() for cell in cells) < len(cells)


def _likely_actions(log: Log) -> list[str]:
    """Columns named like actions, then the last one, then those with few values."""
    names = [name for name, column in log.columns.items() if not isinstance(column, Objects)]
    named = [name for name in names if _ACTION_WORD.search(words_of(name))]
    discrete = [name for name in names if _has_few_values(log, name)]
    return list(dict.fromkeys([*named[:4], *log.headers[-1:], *discrete]))


def _has_few_values(log: Log, name: str) -> bool:
    stride = max(len(log) // _SAMPLE, 1)
    count = len(np.unique(as_categories(log.plain(name)[::stride]).codes))
    return 1 < count <= min(FEW_NAMES, len(log) // 2)
