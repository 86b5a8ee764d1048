"""What was given and inferred, as keywords of `read` that a clone keeps."""

from collections.abc import Sequence
from typing import Any

from watchlearn.formats.options import Options
from watchlearn.formats.tables.roles import KINDS, OPTIONAL
from watchlearn.formats.tables.splitting import GroupedLog


def pinned(
    splits: Sequence[GroupedLog], options: Options, kinds: dict[str, str | None], left_out: dict[str, str]
) -> dict[str, Any]:
    """Keywords that read another log in the same way, however little its own rows would tell."""
    roles = splits[0].roles
    declared = {name: kind for each in splits for name, kind in each.roles.kinds.items()} | kinds
    kept = [name for name, kind in kinds.items() if kind not in KINDS]
    if_present = {
        "ignore": [*left_out, *sorted({name for each in splits for name in each.roles.ignore})],
        "keep": kept + sorted({name for each in splits for name in each.roles.keep}),
        "run": roles.run if options.run else [],
        **{kind: [name for name in declared if declared[name] == kind] for kind in KINDS},
    }
    reading = {
        "action": roles.action if options.action else [],
        "action_shift": options.action_shift,
        "after": roles.after,
        "done": roles.done,
        "run_starts": ["=".join(pair) for pair in roles.run_starts],
        "where": ["=".join(pair) for pair in roles.where],
        **{option: getattr(options, option) for option in ("header", "separator", "decimal", "encoding")},
        **{option: [n + OPTIONAL for n in dict.fromkeys(names)] for option, names in if_present.items()},
    }
    return {option: value for option, value in reading.items() if value}
