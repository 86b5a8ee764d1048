"""What the page's tables and charts show. Places in a chart are percentages, so that it fits any width."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import isnan
from typing import Any

import numpy as np

from watchlearn.evaluation.evaluate import BASELINES
from watchlearn.evaluation.scoring import scores
from watchlearn.programs.program import size_of
from watchlearn.report.page.findings import Findings
from watchlearn.report.text import clipped, error_text, score_text

MOST_ACTIONS = 12
_BIN_EDGES = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97)


@dataclass(frozen=True)
class Axis:
    """A scale with round ticks."""

    title: str
    ticks: list[float]

    @classmethod
    def of(cls, findings: Findings, values: Sequence[float]) -> Axis:
        """That of the headline figure: accuracy or, for numeric actions, the first one's error."""
        schema = findings.held.schema
        known = [value for value in values if not isnan(value)]
        if schema.naming:
            title = "accuracy"
            limits = (min([*known, 0.9]), 1.0)
        else:
            title = f"error of {clipped(schema.parameters[0])}"
            limits = (0.0, max(known, default=0) or 1.0)
        return cls.between(title, *limits)

    @classmethod
    def between(cls, title: str, low: float, high: float) -> Axis:
        from matplotlib.ticker import MaxNLocator

        ticks = MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
        return cls(title, [round(float(tick), 12) for tick in ticks])

    def place(self, value: float) -> float:
        return round(100 * (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 1)


def commonest_actions(findings: Findings) -> list[Any]:
    truth = findings.held.truth
    counts = np.bincount(truth.labels.names)
    order = np.argsort(-counts, kind="stable")[:MOST_ACTIONS]
    return [truth.schema.names[code] for code in order if counts[code] and truth.schema.naming]


def other_answers(findings: Findings) -> list[int]:
    """For each row of the confusion matrix, the answers that have no column; nothing if there are none."""
    actions = commonest_actions(findings)
    confusion = findings.evaluation.results[0].confusion
    counts = [sum(n for given, n in confusion[name].items() if given not in actions) for name in actions]
    return counts if any(counts) else []


def spread(findings: Findings) -> dict[str, Any]:
    """Each learner's headline figure, pooled and on each held-out run."""
    truth = findings.held.truth
    spans = [span for _, span in truth.by_run]
    by_run = [
        [_headline(scores(answers[span], truth.labels[span], truth.schema)) for span in spans]
        for answers in findings.answers
    ]
    axis = Axis.of(findings, [value for values in by_run for value in values])
    rows = []
    for result, values in zip(findings.evaluation.results, by_run, strict=True):
        known = [value for value in values if not isnan(value)]
        rows.append(
            {
                "result": result,
                "baseline": result.learner in BASELINES,
                "dots": sorted(set(map(axis.place, known))),
                "pooled": axis.place(_headline(vars(result))),
                "span": " to ".join(_text(findings, end(known, default=np.nan)) for end in (min, max)),
            }
        )
    return {"axis": axis, "rows": rows, "runs": len(spans), "part": findings.part}


def curve(findings: Findings) -> dict[str, Any]:
    """Each learner's line in the learning curve, with the axes."""
    evaluations = list(findings.curve.values())
    values = [[_headline(vars(result)) for result in each.results] for each in evaluations]
    axis = Axis.of(findings, [value for point in values for value in point])
    across = np.linspace(0, 100, len(values)).tolist() if len(values) > 1 else [50.0]
    lines = [
        {
            "learner": result.learner,
            "baseline": result.learner in BASELINES,
            "points": [(x, 100 - axis.place(y)) for x, y in zip(across, ys, strict=True) if not isnan(y)],
            "texts": [_text(findings, y) for y in ys],
        }
        for result, ys in zip(evaluations[0].results, zip(*values, strict=True), strict=True)
    ]
    sizes = list(zip(across, findings.curve, strict=True))
    return {"axis": axis, "sizes": sizes, "lines": lines, "steps": evaluations[0].steps}


def front(findings: Findings) -> dict[str, Any] | None:
    """The diagnosis's programs, by size and error."""
    diagnosis = findings.diagnosis
    if not diagnosis.shows_program or len(diagnosis.programs) < 2:
        return None
    points: list[dict[str, Any]] = [
        {
            "text": each.text,
            "size": size_of(each.text),
            "error": 1 - each.accuracy,
            "leads": each.text == (findings.lead and findings.lead.text),
        }
        for each in diagnosis.programs
    ]
    x = Axis.between("characters", 0, max(each["size"] for each in points))
    y = Axis.between("error", 0, max(each["error"] for each in points) or 1)
    placed = [each | {"x": x.place(each["size"]), "y": 100 - y.place(each["error"])} for each in points]
    return {"x": x, "y": y, "points": placed}


def reliability(findings: Findings) -> dict[str, Any] | None:
    """How often the first learner was right, in bins of the probability that it gave to its own answer."""
    if not findings.held.schema.naming:
        return None
    answers = findings.answers[0]
    is_right = answers.names == findings.held.truth.labels.names
    which = np.digitize(answers.confidences, _BIN_EDGES)
    bins = [
        {
            "said": float(answers.confidences[own].mean()),
            "right": float(is_right[own].mean()),
            "steps": int(own.sum()),
            "radius": round(3 + 9 * own.mean() ** 0.5, 1),
        }
        for own in (which == each for each in np.unique(which))
    ]
    return {"axis": Axis.between("the probability that it gave", 0, 1), "bins": bins}


def _headline(figures: dict[str, Any]) -> float:
    accuracy = figures["accuracy"]
    return next(iter(figures["parameter_error"].values())) if isnan(accuracy) else accuracy


def _text(findings: Findings, value: float) -> str:
    return score_text(value) if findings.held.schema.naming else error_text(value)
