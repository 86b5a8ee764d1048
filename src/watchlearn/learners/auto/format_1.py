"""What `auto` stored in clone files of format 1, as it is stored today."""

from typing import Any

import numpy as np

from watchlearn.learners.model import Learned
from watchlearn.programs.format_1 import cue_of_format_1
from watchlearn.programs.printer import text_of

_ABSENT = np.float32(-3e38)  # a missing value, in a tree's thresholds


def migrated_learned(learned: Learned) -> Learned:
    plans = [_plan(each) for each in learned["plans"]]
    first = learned["plans"][0]
    model = learned["model"]
    if not first["spec"]:
        names = {
            "columns": _texts(first["columns"]),
            "trees": _trees(model["trees"]),
            "shares": model["tallied"],
        }
        forests = [each | {"trees": _trees(each["trees"])} for each in model["parameters"]]
        model = {"names": [names], "numbers": {"forests": forests}}
    return {"plans": plans, "model": model}


def _plan(saved: dict[str, Any]) -> dict[str, Any]:
    if saved["spec"]:
        names = {"kind": "neighbours", "spec": saved["spec"], "weights": saved["weights"]}
    else:
        names = {
            "kind": "trees",
            "columns": _texts(saved["columns"]),
            "pruning": saved["strictness"],
            "min_leaf": saved["least"] or None,
            "balance": saved["balance"],
        }
    numbers = {"kind": "adapted", "columns": _texts(saved["parameter_columns"]), "adapt": saved["adapt"]}
    return {"names": [names], "numbers": numbers if numbers["columns"] else None}


def _texts(cues: list[Any]) -> list[str]:
    return [text_of(cue_of_format_1(each)) for each in cues]


def _trees(saved: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    thresholds = saved["thresholds"]
    return saved | {"thresholds": np.where(thresholds == _ABSENT, -np.inf, thresholds.astype(np.float64))}
