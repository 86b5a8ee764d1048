"""Summaries of an object set as single values. A `label` and its `value` narrow the set."""

from typing import NamedTuple

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.programs.operators.log import Source, place_of, source
from watchlearn.runs.schema import Feature, ObjectSet, Schema

_COUNT = -1  # in place of an attribute
_NO_LABEL = -1
_ALL = {"label": None, "value": None}


class Summary(NamedTuple):
    """What a cue reads of an object set. Attributes go by their places."""

    objects: ObjectSet
    ordering: int  # the first object is that with the least of this attribute, times the sign
    sign: float
    label: int | None  # only objects count that have the value for this attribute
    value: str | None
    wanted: int | None  # None for the count


@source("the number of {name} in view", 1.5, "name", "label", "value", defaults=_ALL)
def seen(schema: Schema, name: str, label: str | None, value: str | None) -> Source:
    return _summary(schema, name, None, label=label, value=value)


@source("the nearest {name}'s {attribute}", 1.5, "name", "attribute", "label", "value", defaults=_ALL)
def nearest(schema: Schema, name: str, attribute: str, label: str | None, value: str | None) -> Source:
    return _summary(schema, name, attribute, label=label, value=value)


@source("the least {attribute} of any {name}", 2.0, "name", "attribute")
def least(schema: Schema, name: str, attribute: str) -> Source:
    return _summary(schema, name, attribute, extreme=1.0)


@source("the greatest {attribute} of any {name}", 2.0, "name", "attribute")
def most(schema: Schema, name: str, attribute: str) -> Source:
    return _summary(schema, name, attribute, extreme=-1.0)


def _summary(
    schema: Schema,
    name: str,
    attribute: str | None,
    label: str | None = None,
    value: str | None = None,
    extreme: float = 0.0,
) -> Source:
    """The count, or an attribute of the first object: the nearest, or by `extreme` times that attribute."""
    place = place_of("object set", name, [each.name for each in schema.sets])
    attributes = schema.sets[place].attributes
    names = [each.name for each in attributes]
    wanted = _COUNT if attribute is None else place_of("attribute", attribute, names)
    labelled = _NO_LABEL if label is None else place_of("label", label, names)
    code = 0.0 if label is None else attributes[labelled].encode(value)
    ordering = wanted if extreme else schema.sets[place].nearness or 0
    arguments = ordering, extreme or 1.0, labelled, code, wanted
    narrowing = None if label is None else labelled
    given = None if attribute is None else wanted
    return Source(
        Feature(name, "number") if wanted == _COUNT else attributes[wanted],
        Summary(schema.sets[place], ordering, extreme or 1.0, narrowing, value, given),
        lambda cases: _summarise_all(*cases.sets[place], *arguments),
        lambda moment: _summarise(moment.objects[place], *arguments),
    )


@kernel
def _comes_before(rows: np.ndarray, i: int, j: int, ordering: int, sign: float) -> bool:
    """Whether object i precedes object j. Other attributes break a tie, so their order never matters."""
    for place in range(-1, rows.shape[1]):
        a = rows[i, ordering if place < 0 else place]
        b = rows[j, ordering if place < 0 else place]
        if a != b and (a == a or b == b):
            return sign * a < sign * b or b != b
    return False


@kernel
def _summarise(rows: np.ndarray, ordering: int, sign: float, label: int, code: float, wanted: int) -> float:
    """One step's summary, from a row of attributes for each object."""
    count = 0
    first = -1
    for i in range(len(rows)):
        if label == _NO_LABEL or rows[i, label] == code:
            count += 1
            if wanted != _COUNT and (first < 0 or _comes_before(rows, i, first, ordering, sign)):
                first = i
    if wanted == _COUNT:
        return count
    return rows[first, wanted] if count else np.nan


@kernel
def _summarise_all(
    offsets: np.ndarray, rows: np.ndarray, ordering: int, sign: float, label: int, code: float, wanted: int
) -> np.ndarray:
    out = np.empty(len(offsets) - 1)
    for step in range(len(out)):
        out[step] = _summarise(rows[offsets[step] : offsets[step + 1]], ordering, sign, label, code, wanted)
    return out
