"""A clone as a document of JSON and arrays, and back. Nothing in it is code, or names code to import."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, listing, unknown
from watchlearn.clone import container
from watchlearn.clone.clone import Clone
from watchlearn.clone.learner import Learner
from watchlearn.runs.action import Actions
from watchlearn.runs.action_schema import ActionSchema
from watchlearn.runs.archive import Archive
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.columns import MISSING, Categories, Column, Objects
from watchlearn.runs.run import KINDS, Steps
from watchlearn.runs.schema import Feature, ObjectSet, Schema


def save(clone: Clone, path: str | os.PathLike[str]) -> None:
    archive, steps, learner = clone._archive, clone._archive.steps, clone._learner
    options = {key: value for key, value in learner._options.items() if _is_data(value)}
    document = {
        "learner": {
            "name": learner._name,
            "options": options,
            "own": sorted(learner._options.keys() - options),
        },
        "schema": asdict(clone._schema),
        "runs": {
            "names": archive.names,
            "starts": archive.starts,
            "taught": archive.taught,
            "columns": _columns_document(steps.columns),
            "actions": _actions_document(steps.actions),
            "labels": None if steps.labels is None else _actions_document(steps.labels),
            "weights": steps.weights,
            "kinds": dict(steps.kinds),
            "reading": dict(steps.reading),
        },
        "learned": clone._model.learned(),
    }
    container.write(path, document)


def load(path: str | os.PathLike[str], **own: Any) -> Clone:
    """Open a clone file. It never runs code: an option that held your own code is handed in again here.

    Args:
        own: those options, as `similarity=`, `compare=`, `cues=` or `estimator=`.
    """
    document = container.read(path).document
    with _consistent(path):
        handed = [str(key) for key in document["learner"]["own"]]
    _check_handed(path, handed, own)
    with _consistent(path):
        learner = Learner(document["learner"]["name"], document["learner"]["options"] | own)
        archive = _archive(document["runs"])
        cases = Arrays.of_archive(archive, _schema(document["schema"]))
        _check_cases(archive, cases)
        return Clone(learner, archive, cases, learner._recipe.restore(cases, document["learned"]))


@contextmanager
def _consistent(path: object) -> Iterator[None]:
    try:
        yield
    except (ValueError, LookupError, ArithmeticError, TypeError, AttributeError, RecursionError) as error:
        cause = str(error) if isinstance(error, InputError) else f"Its parts do not fit ({error!r})."
        raise InputError(f"{path} cannot be used. {cause} Fit the clone again if need be.") from error


def _is_data(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_data, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | int | float)


def _check_handed(path: object, needed: list[str], own: dict[str, Any]) -> None:
    for key in own:
        if key not in needed:
            raise unknown("keyword of load for this clone:", key, needed)
    if lacking := [key for key in needed if key not in own]:
        raise InputError(
            f"{path} was fitted with your own code in {listing(lacking)}, which a clone file does not hold. "
            f"Open it in Python with watchlearn.load(path, {lacking[0]}=...)."
        )


def _columns_document(columns: Mapping[str, Column]) -> list[dict[str, Any]]:
    def described(column: Column) -> dict[str, Any]:
        if isinstance(column, Objects):
            return {"offsets": column.offsets, "attributes": _columns_document(column.attributes)}
        if isinstance(column, Categories):
            return {"codes": column.codes, "values": column.values}
        return {"numbers": column}

    return [{"name": name} | described(column) for name, column in columns.items()]


def _columns(saved: list[dict[str, Any]], length: int) -> dict[str, Any]:
    columns: dict[str, Column] = {}
    for each in saved:
        if "offsets" in each:
            offsets = _row(each["offsets"], np.int64)
            _require(offsets[0] == 0 and (np.diff(offsets) >= 0).all())
            column: Column = Objects(offsets, _columns(each["attributes"], offsets[-1]))
        elif "numbers" in each:
            column = _row(each["numbers"], np.floating)
        else:
            codes, values = _row(each["codes"], np.signedinteger), tuple(each["values"])
            _require(codes.min(initial=MISSING) == MISSING and codes.max(initial=MISSING) < len(values))
            column = Categories(codes, values)
        _require(len(column) == length)
        columns[each["name"]] = column
    return columns


def _actions_document(actions: Actions) -> dict[str, Any]:
    return {"form": actions.form, "parts": _columns_document(actions.parts)}


def _archive(saved: dict[str, Any]) -> Archive:
    starts, weights = _row(saved["starts"], np.int64), saved["weights"]
    _require(saved["taught"] in range(len(starts)) and all(type(name) is str for name in saved["names"]))
    _require(starts[0] == 0 and (np.diff(starts) > 0).all() and len(starts) == len(saved["names"]) + 1)
    _require(
        weights is None
        or (len(_row(weights, np.floating)) == starts[-1] and 0 <= weights.min() <= weights.max() < np.inf)
    )

    def actions(each: dict[str, Any]) -> Actions:
        _require(each["parts"])
        return Actions(each["form"], _columns(each["parts"], starts[-1]))

    columns, labels = _columns(saved["columns"], starts[-1]), saved["labels"] and actions(saved["labels"])
    steps = Steps(columns, actions(saved["actions"]), labels, weights, saved["kinds"], saved["reading"])
    return Archive(steps, starts, tuple(saved["names"]), saved["taught"])


def _schema(saved: dict[str, Any]) -> Schema:
    def features(many: list[dict[str, Any]]) -> tuple[Feature, ...]:
        return tuple(Feature(f["name"], f["kind"], tuple(f["values"]), f["optional"]) for f in many)

    actions = saved["actions"]
    keys, naming = tuple(map(tuple, actions["keys"])), tuple(actions["naming"])
    return Schema(
        features(saved["features"]),
        tuple(ObjectSet(each["name"], features(each["attributes"])) for each in saved["sets"]),
        ActionSchema(actions["form"], naming, keys, tuple(actions["parameters"]), tuple(actions["kinds"])),
    )


def _check_cases(archive: Archive, cases: Arrays) -> None:
    """The schema must describe the runs."""
    features, actions = cases.schema.features, cases.schema.actions
    _require(cases.labels.min() >= 0 and cases.done.min() >= 0 and cases.weights.any())
    _require(set(cases.schema.names) <= archive.steps.columns.keys())
    for feature, column in zip(features, cases.columns, strict=True):
        _require(feature.kind in KINDS)
        _require(feature.kind != "category" or not (column < 0).any())
    _require(len(actions.kinds) == len(actions.parameters) and set(actions.kinds) <= set(KINDS))
    _require(actions.form == archive.steps.actions.form)


def _row(array: np.ndarray, dtype: type[np.generic]) -> np.ndarray:
    _require(array.ndim == 1 and np.issubdtype(array.dtype, dtype))
    return array


def _require(holds: Any) -> None:
    """Kernels do not check their bounds, so what they will index by is checked on loading."""
    if not holds:
        raise ValueError("its arrays do not fit one another")
