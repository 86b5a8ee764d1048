"""The data of a report's script: the held-out runs step by step, and the details that fit."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from watchlearn.diagnosis.checking.cusum import stretches
from watchlearn.evaluation.scoring import OTHER
from watchlearn.report.page.details import MOST_DETAILS, Detail, spaced
from watchlearn.report.page.figures import commonest_actions
from watchlearn.report.page.findings import Findings
from watchlearn.report.page.names import Cited
from watchlearn.report.page.traces import Excerpt, Traces, tolerance, with_cases
from watchlearn.validation.weights import counted

MOST_TIMELINES = 2_000
MOST_STEPS = 5_000  # of one timeline
MOST_DETAIL_BYTES = 4_000_000  # before they are compressed
_EXAMPLES = 20  # for each cell of the confusion matrix


def report_data(findings: Findings) -> dict[str, Any]:
    """What the script of a report reads."""
    lead = findings.lead
    timelines = list(_timelines(findings))
    shown = timelines[:MOST_TIMELINES]
    scored = [excerpt for excerpt, _ in shown]
    details = fitting(findings.details, MOST_DETAIL_BYTES)
    of_rules = with_cases(scored, lead.cited if lead else (), findings.runs)
    voters = (Cited(*case[:2]) for each in details for case in each.shown["cases"])
    of_voters = with_cases([*of_rules, *scored], voters, findings.runs)
    excerpts = [*of_rules, *scored, *of_voters]
    traces = Traces(findings.fitted, lead.program if lead else None, excerpts, lead.answered if lead else ())
    before, after = (np.full(sum(map(len, each)), -1) for each in (of_rules, of_voters))
    places = np.concatenate([before, *(own for _, own in shown), after])
    _add_held_out(traces, findings, places)
    steps = [Cited(each.name, step) for each in excerpts for step in range(each.start, each.stop)]
    cited = {place: step for place, step in zip(places.tolist(), steps, strict=True) if place >= 0}
    fold = traces.add(_at(_folds(findings), places))
    return traces.as_data() | {
        "timelines": [len(of_rules), len(of_rules) + len(scored)],
        "hiddenTimelines": len(timelines) - len(shown),
        "details": [[*cited[each.place], each.shown] for each in details if each.place in cited],
        "examples": _examples(findings, cited),
        "folds": [_fold(findings, each) for each in findings.fold_programs],
        "fold": fold,
    }


def fitting(details: list[Detail], room: int) -> list[Detail]:
    """As many details as fit in so many bytes, mistakes first, and from all over the runs."""
    most = MOST_DETAILS
    while True:
        chosen: list[Detail] = []
        for mistake in (True, False):
            kind = [each for each in details if each.mistake == mistake]
            chosen += [kind[place] for place in spaced(len(kind), most - len(chosen))]
        size = len(json.dumps([each.shown for each in chosen], separators=(",", ":")))
        if size <= room or not chosen:
            return chosen
        most = min(len(chosen) - 1, len(chosen) * room // size)


def _timelines(findings: Findings) -> Iterator[tuple[Excerpt, np.ndarray]]:
    """Each stretch of scored steps, with the place of each of its steps among all the scored ones, or -1."""
    for run, span in findings.held.truth.by_run:
        name = findings.names[str(run.name)]
        scored = np.flatnonzero(run.weights)
        places = np.full(len(run), -1)
        places[scored] = np.arange(span.start, span.stop)
        for steps in stretches(scored):
            whole = np.arange(steps[0], steps[-1] + 1)
            for part in np.array_split(whole, -(-len(whole) // MOST_STEPS)):
                yield Excerpt(findings.runs[name], name, int(part[0]), int(part[-1]) + 1), places[part]


def _add_held_out(traces: Traces, findings: Findings, places: np.ndarray) -> None:
    """Give each output the columns of the first learner's answers, and of its mistakes."""
    truth, answers = findings.held.truth, findings.answers[0]
    schema = truth.schema
    errors = answers.errors(truth.labels, schema)
    for output in traces.outputs:
        name = output["name"]
        if output["isNumber"] and name in schema.parameters:
            place = schema.parameters.index(name)
            output["held"] = traces.add(_at(answers.parameters[:, place], places))
            is_wrong = errors[:, place] > tolerance(truth.labels.parameters[:, place])
        elif not output["isNumber"] and name in schema.named_outputs:
            place = schema.named_outputs.index(name)
            values: Any = dict(enumerate((*schema.outputs[place].values, OTHER)))
            output["held"] = traces.add_names(_at(answers.outputs[:, place], places), values.get)
            is_wrong = answers.outputs[:, place] != truth.labels.outputs[:, place]
        else:  # the test runs show that its whole numbers are quantities, and training took them for names
            continue
        output["heldWrong"] = traces.add(_at(is_wrong, places) > 0)


def _at(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    return np.where(places >= 0, values[places], np.nan)


def _folds(findings: Findings) -> np.ndarray:
    """The split that each scored step belongs to."""
    sizes = [counted(each.held_out) for each in findings.held.splits]
    return np.repeat(np.arange(len(sizes)), sizes)


def _fold(findings: Findings, text: str | None) -> dict[str, Any] | None:
    if text is None:
        return None
    is_same = bool(findings.lead and _bare(text) == _bare(findings.lead.text))
    return {"text": text, "isSame": is_same}


def _bare(text: str) -> str:
    """A program's text without its comments and its layout."""
    return re.sub(r"(^|  )# .*|\s", "", text, flags=re.MULTILINE)


def _examples(findings: Findings, cited: dict[int, Cited]) -> dict[str, list[Cited]]:
    """Some steps for each cell of mistakes in the confusion matrix, by the cell's row and column."""
    truth = findings.held.truth
    codes = [truth.schema.names.index(each) for each in commonest_actions(findings)]
    given = findings.answers[0].names
    examples = {}
    for row, true in enumerate(codes):
        for column, other in enumerate(codes):
            places = np.flatnonzero((truth.labels.names == true) & (given == other) & (true != other))
            if own := [
                cited[each] for each in places[spaced(len(places), _EXAMPLES)].tolist() if each in cited
            ]:
                examples[f"{row} {column}"] = own
    return examples
