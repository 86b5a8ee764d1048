"""Where a log enters the cues: features, the previous action, and summaries of object sets."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn._base.messages import unknown
from watchlearn.programs.cue import ACTION, Cue
from watchlearn.runs.action_schema import NO_ACTION
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.runs.columns import spelling
from watchlearn.runs.schema import Feature, Schema

LARGEST = 1e30  # inputs are clipped to this, so that sums of them stay finite in float32
_FEW_LABELS = 4
_COUNT = -1


@dataclass(frozen=True)
class Input:
    feature: Feature  # what its values mean
    column: Callable[[Arrays], np.ndarray]
    value: Callable[[Moment], float]


def present(schema: Schema) -> list[Cue]:
    """The present observation as single values.

    An object set gives its count, its nearest object and its attributes' extremes. It gives the first two for
    each value of a label too: `seen` and `nearest` then carry the label and the value as further constants.
    """
    cues = [Cue("feature", (), (each.name,)) for each in schema.features]
    for each in schema.sets:
        labels = [a for a in each.attributes if a.kind == "category" and len(a.values) <= _FEW_LABELS]
        for among in [(), *((label.name, spelling(value)) for label in labels for value in label.values)]:
            cues.append(Cue("seen", (), (each.name, *among)))
            cues += [
                Cue("nearest", (), (each.name, a.name, *among))
                for a in each.attributes
                if a.name not in among[:1]
            ]
        numbers = [a.name for a in each.attributes if a.kind != "category"]
        cues += [Cue(extreme, (), (each.name, name)) for name in numbers for extreme in ("least", "most")]
    return cues


def remembered(schema: Schema) -> list[Cue]:
    """The previous action's name, if there is more than one, and its parameters."""
    parameters = [Cue("parameter", (), (name,)) for name in schema.actions.parameters]
    return [ACTION] * (len(schema.actions.keys) > 1) + parameters


def input_of(cue: Cue, schema: Schema) -> Input:
    if cue.operator == "action":
        return Input(
            Feature("action", "category", schema.actions.names),
            lambda cases: np.where(cases.previous == NO_ACTION, np.nan, cases.previous),
            lambda moment: np.nan if moment.previous == NO_ACTION else moment.previous,
        )
    if cue.operator == "parameter":
        p = _place("parameter", cue.constants[0], list(schema.actions.parameters))
        return Input(
            Feature(cue.constants[0], "number"),
            lambda cases: cases.earlier(cases.done_parameters[:, p], np.nan),
            lambda moment: moment.previous_parameters[p],
        )
    if cue.operator == "feature":
        f = _place("feature", cue.constants[0], [each.name for each in schema.features])
        return Input(schema.features[f], lambda cases: cases.columns[f], lambda moment: moment.values[f])
    return _summary(cue, schema)


def _summary(cue: Cue, schema: Schema) -> Input:
    name, *rest = cue.constants
    t = _place("object set", name, [each.name for each in schema.sets])
    attributes, nearness = schema.sets[t].attributes, schema.sets[t].nearness
    names = [each.name for each in attributes]
    wanted = _COUNT if cue.operator == "seen" else _place("attribute", rest.pop(0), names)
    label = _place("label", rest[0], names) if rest else -1
    by = wanted if cue.operator in ("least", "most") else nearness or 0
    how = (
        by,
        -1.0 if cue.operator == "most" else 1.0,
        label,
        attributes[label].encode(rest[1]) if rest else 0.0,
        wanted,
    )
    return Input(
        Feature(name, "number") if wanted == _COUNT else attributes[wanted],
        lambda cases: _summarise_all(*cases.sets[t], *how),
        lambda moment: _summarise(moment.objects[t], *how),
    )


def _place(what: str, name: str, names: list[str]) -> int:
    if name not in names:
        raise unknown(f"{what} in a cue:", name, names)
    return names.index(name)


@kernel
def _nearer(rows: np.ndarray, i: int, j: int, nearness: int, sign: float) -> bool:
    """Equally near objects are told apart by their other attributes, so that their order never matters."""
    for place in range(-1, rows.shape[1]):
        a, b = rows[i, nearness if place < 0 else place], rows[j, nearness if place < 0 else place]
        if a != b and (a == a or b == b):
            return sign * a < sign * b or b != b
    return False


@kernel
def _summarise(rows: np.ndarray, nearness: int, sign: float, label: int, value: float, wanted: int) -> float:
    count, nearest = 0, -1
    for i in range(len(rows)):
        if label < 0 or rows[i, label] == value:
            count += 1
            if wanted != _COUNT and (nearest < 0 or _nearer(rows, i, nearest, nearness, sign)):
                nearest = i
    return count if wanted == _COUNT else rows[nearest, wanted] if count else np.nan


@kernel
def _summarise_all(
    offsets: np.ndarray, rows: np.ndarray, nearness: int, sign: float, label: int, value: float, wanted: int
) -> np.ndarray:
    out = np.empty(len(offsets) - 1)
    for step in range(len(out)):
        out[step] = _summarise(rows[offsets[step] : offsets[step + 1]], nearness, sign, label, value, wanted)
    return out
