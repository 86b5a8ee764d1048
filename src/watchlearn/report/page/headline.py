"""The scores at the top of a report, and whether a baseline takes the credit from its clone."""

from __future__ import annotations

from math import isnan
from typing import Any

import numpy as np

from watchlearn.evaluation.evaluate import BASELINES
from watchlearn.evaluation.results import Evaluation, Result
from watchlearn.report.page.findings import Findings
from watchlearn.report.text import clipped, error_text, share_text

MOST_SCORES = 3
_NEAR_ACCURACY = 0.02
_NEAR_ERRORS = 0.75  # the share of a baseline's errors that a clone must get below


def scores(findings: Findings) -> list[dict[str, Any]]:
    """The accuracy and the error in each number: the program's or, without one, the first learner's."""
    results = (findings.own or findings).evaluation.results
    own = results[0]
    baselines = [each for each in results if each.learner in BASELINES]
    assert own.alone
    rows = []
    if not isnan(own.accuracy):
        best = max(baselines, key=lambda each: each.accuracy)
        figures = own.accuracy, own.alone.accuracy, best.accuracy
        name = clipped(findings.held.schema.titles[0])
        title = "Steps with every named output right" if own.outputs else f"Steps with the right {name}"
        rows.append({"title": title, "baseline": best.learner, "texts": list(map(share_text, figures))})
    for name in own.parameter_error:
        if findings.lead is None or name in findings.lead.answered:
            best = min(baselines, key=lambda each: each.parameter_error[name])
            errors = (each.parameter_error[name] for each in (own, own.alone, best))
            texts = [error_text(float(f"{each:.3g}")) for each in errors]
            rows.append({"title": f"Mean error of {clipped(name)}", "baseline": best.learner, "texts": texts})
    return rows[:MOST_SCORES]


def near_baseline(evaluation: Evaluation) -> Result | None:
    """The better baseline, if it does nearly as well as the first learner."""
    first = evaluation.results[0]
    if first.learner in BASELINES:
        return None
    best = min((each for each in evaluation.results if each.learner in BASELINES), key=_error)
    is_near = _error(first) >= _NEAR_ERRORS * _error(best) or first.accuracy - best.accuracy <= _NEAR_ACCURACY
    return best if is_near else None


def _error(result: Result) -> float:
    return (
        float(np.nansum([*result.parameter_error.values()]))
        if isnan(result.accuracy)
        else 1 - result.accuracy
    )
