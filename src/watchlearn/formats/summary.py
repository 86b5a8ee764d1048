"""What was understood of some runs, in a few lines."""

from collections.abc import Sequence

from watchlearn._base.messages import listing
from watchlearn.runs.archive import Archive
from watchlearn.runs.columns import is_blank
from watchlearn.runs.run import Run
from watchlearn.runs.schema import Schema

_PLURALS = {"category": "categories", "radians": "angles in radians"}


def summarise(runs: Sequence[Run]) -> str:
    """Three lines: how many runs and steps, the features by kind, and the actions."""
    steps = Archive.of(runs).steps
    schema = Schema.infer(steps)
    size = f"{_counted(len(runs), 'run')}, {_counted(len(steps), 'step')}"
    timed = "" if steps.times is None else ", with times"
    actions = "none" if all(map(is_blank, steps.actions.parts.values())) else _actions(schema)
    return f"{size}{timed}.\nFeatures: {_features(schema)}.\nActions: {actions}."


def _features(schema: Schema) -> str:
    by_kind: dict[str, list[str]] = {}
    for feature in schema.features:
        by_kind.setdefault(feature.kind, []).append(feature.name)
    if schema.sets:
        by_kind["object set"] = [each.name for each in schema.sets]
    groups = [f"{_counted(len(names), kind)} ({listing(names, 8)})" for kind, names in by_kind.items()]
    return "; ".join(groups) or "none"


def _actions(schema: Schema) -> str:
    actions = schema.actions
    names = [name for name in actions.names if name is not None]
    groups = [f"{_counted(len(names), 'name')} ({listing(names, 8)})"] if names else []
    if actions.parameters:
        groups.append(f"{_counted(len(actions.parameters), 'number')} ({listing(actions.parameters, 8)})")
    return "; ".join(groups)


def _counted(count: int, noun: str) -> str:
    plural = _PLURALS.get(noun, f"{noun}s")
    return f"{count:,} {noun if count == 1 else plural}"
