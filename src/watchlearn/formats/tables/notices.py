"""What a user should hear of how the logs were read."""

from collections.abc import Iterator, Mapping, Sequence

from watchlearn._base.messages import listing
from watchlearn.formats.tables.grouped import GroupedLog

_SHOWN = 8  # columns in a notice


def notices(
    logs: Sequence[GroupedLog], features: Sequence[str], left_out: Mapping[str, str]
) -> Iterator[str]:
    """What was assumed, said once for all the logs, and what was left out."""
    noted: dict[str, list[str]] = {}
    for each in logs:
        for note in dict.fromkeys(each.log.notes):
            noted.setdefault(note, []).append(each.log.name)
    for note, (first, *others) in noted.items():
        yield f"{first} and {len(others):,} more: {note}" if others else f"{first}: {note}"
    if outcomes := [name for name in features if any(name in each.roles.outcomes for each in logs)]:
        yield (
            f"{listing(outcomes, _SHOWN)} can be known only after the row's action, so each step sees the "
            "value of the step before. If the expert saw it before acting, pass it to --keep."
        )
    if left_out:
        named = [f"{name!r} ({what})" for name, what in left_out.items()]
        more = f" and {len(named) - _SHOWN:,} more" if len(named) > _SHOWN else ""
        yield f"Left out of the features: {', '.join(named[:_SHOWN])}{more}. To have one, pass it to --keep."
    if not features:
        yield "There are no features, so a clone has only the earlier actions to go on."
