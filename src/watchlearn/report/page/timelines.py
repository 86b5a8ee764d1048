"""The held-out runs step by step, and the details that fit, as JSON for the page's script."""

from __future__ import annotations

from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from watchlearn.evaluation.scoring import OTHER
from watchlearn.report.page.details import MOST_DETAILS, Detail, mistakes, spaced
from watchlearn.report.page.figures import label
from watchlearn.report.page.findings import Findings
from watchlearn.report.text import clipped
from watchlearn.runs.run import Run
from watchlearn.runs.times import time_text

MOST_BYTES = 4_500_000
MOST_RUNS = 2_000
LEVELS = 255  # at which a number is drawn


def as_json(findings: Findings) -> Markup:
    """The timelines of the first learner, as JSON that is safe inside a script element."""
    truth = findings.held.truth
    answers = findings.answers[0]
    runs = truth.by_run
    shown = slice(runs[:MOST_RUNS][-1][1].stop)
    page: dict[str, Any] = {
        "runs": [_run(findings.names[str(run.name)], run, span) for run, span in runs[:MOST_RUNS]],
        "hiddenRuns": len(runs[MOST_RUNS:]),
        "wrong": "".join(np.where(mistakes(answers, findings.held)[shown], "1", "0")),
    }
    if truth.schema.naming:
        page |= _names(truth.labels.names, answers.names, (*truth.schema.names, OTHER), shown)
    else:
        page |= _levels(truth.labels.parameters[shown, 0], answers.parameters[shown, 0])
    details = [_renamed(each, findings.names) for each in findings.details if each.place < shown.stop]
    room = MOST_BYTES - len(_dumped(page))
    return _dumped(page | {"details": {each.place: each.shown for each in fitting(details, room)}})


def fitting(details: list[Detail], room: int) -> list[Detail]:
    """As many details as fit in so many bytes, mistakes first, and from all over the runs."""
    most = MOST_DETAILS
    while True:
        chosen: list[Detail] = []
        for mistake in (True, False):
            kind = [each for each in details if each.mistake == mistake]
            chosen += [kind[place] for place in spaced(len(kind), most - len(chosen))]
        size = len(_dumped({each.place: each.shown for each in chosen}))
        if size <= room or not chosen:
            return chosen
        most = min(len(chosen) - 1, len(chosen) * room // size)


def _run(name: str, run: Run, span: slice) -> dict[str, Any]:
    steps = np.flatnonzero(run.weights)
    shown = {"name": clipped(name, 100), "start": span.start, "stop": span.stop, "first": int(steps[0])}
    if run.times is not None and not np.isnan(ends := run.times[steps[[0, -1]]]).any():
        shown["times"] = " to ".join(map(time_text, ends.tolist()))
    return shown if steps[-1] - steps[0] == len(steps) - 1 else shown | {"steps": steps.tolist()}


def _names(expert: np.ndarray, clone: np.ndarray, names: tuple[Any, ...], shown: slice) -> dict[str, Any]:
    """The actions' labels, and each step's two actions by rank, from the commonest as in the tables."""
    order = np.argsort(-np.bincount(expert, minlength=len(names)), kind="stable")
    order = order[np.isin(order, np.union1d(expert, clone))]
    ranks = np.zeros(len(names), int)
    ranks[order] = np.arange(len(order))
    return {
        "actions": [label(names[code]) for code in order],
        "expert": ranks[expert[shown]].tolist(),
        "clone": ranks[clone[shown]].tolist(),
    }


def _levels(expert: np.ndarray, clone: np.ndarray) -> dict[str, Any]:
    both = np.nan_to_num(np.array([expert, clone]))
    levels = np.rint((both - both.min()) / (np.ptp(both) or 1) * LEVELS).astype(int).tolist()
    return {"actions": None, "levels": LEVELS, "expert": levels[0], "clone": levels[1]}


def _renamed(detail: Detail, names: dict[str, str]) -> Detail:
    """The detail with its cases' runs under their short names. A clone may have shortened them already."""
    cases = [[clipped(names.get(run, run), 100), *rest] for run, *rest in detail.shown["cases"]]
    return Detail(detail.place, detail.mistake, detail.shown | {"cases": cases})


def _dumped(value: Any) -> Markup:
    return htmlsafe_json_dumps(value, separators=(",", ":"), allow_nan=False)
