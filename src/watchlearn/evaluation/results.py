"""What `evaluate` gives back."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from watchlearn._base.options import check_choice
from watchlearn.evaluation.answers import Answers, Truth
from watchlearn.runs.action_schema import ActionSchema
from watchlearn.validation import metrics

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class FoldResult:
    run: str  # the run, group or block that was left out
    steps: int
    accuracy: float
    macro_f1: float
    parameter_error: dict[str, float]


@dataclass(frozen=True)
class Result:
    """One learner's figures, pooled over every scored step. A figure with no step behind it is NaN."""

    learner: str
    accuracy: float
    macro_f1: float
    change_accuracy: float  # on the steps where the expert's action changes
    f1_by_action: dict[Any, float]
    confusion: dict[Any, dict[Any, int]]  # steps by the expert's action, then the clone's; zeros are left out
    parameter_error: dict[str, float]  # mean absolute error, on the steps with the right name
    folds: list[FoldResult]


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The requested learners' results in order, then the baselines'."""

    results: list[Result]
    steps: int  # how many were scored

    def to_dict(self) -> dict[str, Any]:
        """What `evaluate --json` prints: keys are strings, and NaN is None."""
        return _plain(self)

    def to_frame(self, by: str = "learner") -> pd.DataFrame:
        """A row for each "learner", for each learner and "fold", or for each learner and "action"."""
        import pandas as pd

        check_choice("by", by, _ROWS)
        rows = [{"learner": each.learner, **row} for each in self.results for row in _ROWS[by](each)]
        index = list(dict.fromkeys(["learner", by]))
        for row in rows:  # pandas cannot hold the name of a file that is not UTF-8
            row[by] = row[by].encode(errors="backslashreplace").decode() if type(row[by]) is str else row[by]
        return (pd.DataFrame(rows) if rows else pd.DataFrame(columns=index)).set_index(index)

    def __repr__(self) -> str:
        return self.to_frame().to_string(float_format="{:.3f}".format, na_rep="-")

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(float_format="{:.3f}".format, na_rep="-")


def _figures(of: Result | FoldResult, *names: str) -> dict[str, Any]:
    errors = {f"error of {name}": error for name, error in of.parameter_error.items()}
    return {name: getattr(of, name) for name in names} | errors


_ROWS: dict[str, Callable[[Result], list[dict[str, Any]]]] = {
    "learner": lambda result: [_figures(result, "accuracy", "change_accuracy", "macro_f1")],
    "fold": lambda result: [
        {"fold": fold.run, **_figures(fold, "steps", "accuracy", "macro_f1")} for fold in result.folds
    ],
    "action": lambda result: [
        {"action": name, "steps": sum(result.confusion[name].values()), "f1": f1}
        for name, f1 in result.f1_by_action.items()
    ],
}


def result_of(learner: str, answers: Answers, truth: Truth) -> Result:
    schema, true, given = truth.schema, truth.labels.names, answers.names
    folds = [
        FoldResult(fold.name, b - a, **scores(answers[a:b], truth.labels[a:b], schema))
        for fold, (a, b) in zip(truth.folds, pairwise(truth.starts.tolist()), strict=True)
    ]
    f1, confusion = metrics.f1_by_action(true, given), {}
    present = np.unique(true).tolist() if schema.naming else []
    for code in present:
        others, counts = np.unique(given[true == code], return_counts=True)
        confusion[schema.names[code]] = {schema.names[o]: int(n) for o, n in zip(others, counts, strict=True)}
    return Result(
        learner,
        **scores(answers, truth.labels, schema),
        change_accuracy=metrics.accuracy(true[truth.changes], given[truth.changes]),
        f1_by_action={schema.names[code]: float(f1[code]) for code in present},
        confusion=confusion,
        folds=folds,
    )


def scores(answers: Answers, labels: Answers, schema: ActionSchema) -> dict[str, Any]:
    """The figures that any part of the steps has."""
    errors = [column[~np.isnan(column)] for column in answers.errors(labels, schema).T]
    means = [float(column.mean()) if len(column) else np.nan for column in errors]
    named = bool(schema.naming)  # actions that are only numbers would be named rightly every time
    return {
        "accuracy": metrics.accuracy(labels.names, answers.names) if named else np.nan,
        "macro_f1": metrics.macro_f1(labels.names, answers.names) if named else np.nan,
        "parameter_error": dict(zip(schema.parameters, means, strict=True)),
    }


def _plain(value: Any) -> Any:
    if isinstance(value, Evaluation | Result | FoldResult):
        value = vars(value)
    if isinstance(value, dict):
        return {_key(name): _plain(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not isfinite(value) else value


def _key(name: Any) -> str:
    """A joint name is spelled as `predict` prints it."""
    return " ".join(map(str, name)) if isinstance(name, tuple) else str(name)
