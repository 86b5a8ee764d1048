"""What `evaluate` gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import pairwise
from math import isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from watchlearn.evaluation.answers import Answers, Truth
from watchlearn.runs.schema import PERIODS
from watchlearn.scoring import metrics

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class FoldResult:
    run: str  # the run, group or block that was left out
    steps: int
    accuracy: float
    macro_f1: float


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
    _answers: Answers = field(repr=False, compare=False)


@dataclass(frozen=True, repr=False)
class Evaluation:
    """The requested learners' results in order, then the baselines'."""

    results: list[Result]
    steps: int  # how many were scored
    _truth: Truth = field(compare=False)

    def to_dict(self) -> dict[str, Any]:
        """What `evaluate --json` prints: keys are strings, and NaN is None."""
        return _plain(self)

    def to_frame(self) -> pd.DataFrame:
        """A row a learner, with the pooled figures."""
        import pandas as pd

        rows = [
            {"accuracy": each.accuracy, "change_accuracy": each.change_accuracy, "macro_f1": each.macro_f1}
            | {f"error of {name}": error for name, error in each.parameter_error.items()}
            for each in self.results
        ]
        return pd.DataFrame(rows, pd.Index([each.learner for each in self.results], name="learner"))

    def __repr__(self) -> str:
        return self.to_frame().to_string(float_format="{:.3f}".format)

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(float_format="{:.3f}".format)


def result_of(learner: str, answers: Answers, truth: Truth) -> Result:
    true, given = truth.labels.names, answers.names
    folds = []
    for fold, (start, stop) in zip(truth.folds, pairwise(truth.starts.tolist()), strict=True):
        folds.append(FoldResult(fold.name, stop - start, *_name_scores(truth, given, slice(start, stop))))
    names = truth.schema.names
    present = np.unique(true).tolist() if truth.schema.naming else []
    f1 = metrics.f1_by_action(true, given)
    matrix = metrics.confusion(true, given, len(names))
    return Result(
        learner,
        *_name_scores(truth, given, slice(None)),
        change_accuracy=metrics.accuracy(true[truth.changes], given[truth.changes]),
        f1_by_action={names[code]: float(f1[code]) for code in present},
        confusion={
            names[code]: {names[other]: int(matrix[code, other]) for other in np.flatnonzero(matrix[code])}
            for code in present
        },
        parameter_error=_parameter_errors(answers, truth),
        folds=folds,
        _answers=answers,
    )


def _name_scores(truth: Truth, given: np.ndarray, steps: slice) -> tuple[float, float]:
    if not truth.schema.naming:  # actions that are only numbers would be named rightly every time
        return np.nan, np.nan
    true = truth.labels.names[steps]
    return metrics.accuracy(true, given[steps]), metrics.macro_f1(true, given[steps])


def _parameter_errors(answers: Answers, truth: Truth) -> dict[str, float]:
    right = answers.names == truth.labels.names
    means = {}
    for place, (name, kind) in enumerate(zip(truth.schema.parameters, truth.schema.kinds, strict=True)):
        true, given = truth.labels.parameters[right, place], answers.parameters[right, place]
        errors = metrics.absolute_error(true, given, PERIODS.get(kind))
        errors = errors[~np.isnan(errors)]
        means[name] = float(errors.mean()) if len(errors) else np.nan
    return means


def _plain(value: Any) -> Any:
    if isinstance(value, Evaluation | Result | FoldResult):
        return {name: _plain(each) for name, each in vars(value).items() if not name.startswith("_")}
    if isinstance(value, dict):
        return {str(name): _plain(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_plain(each) for each in value]
    return None if isinstance(value, float) and not isfinite(value) else value
