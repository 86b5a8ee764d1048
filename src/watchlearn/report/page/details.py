"""The first learner's held-out decisions that the page explains by their cases, as plain values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from math import ceil, degrees
from typing import Any

import numpy as np

from watchlearn.clone.clone import Learner, fitted_of
from watchlearn.clone.explanation import Explanation
from watchlearn.evaluation.answers import Answers
from watchlearn.evaluation.evaluate import HeldOut
from watchlearn.programs.program import Learn, Program
from watchlearn.report.page.names import case_names
from watchlearn.report.page.shading import Shading
from watchlearn.report.page.traces import label, tolerance
from watchlearn.report.text import clipped, share_text, value_text
from watchlearn.runs.schema import ObjectSet, Schema
from watchlearn.validation.weights import counted

MOST_DETAILS = 500
MOST_CASES = 5
MOST_FEATURES = 24
MOST_STEPS = 5
MOST_OBJECTS = 60  # of one type
MOST_CHARACTERS = 30_000  # of a program


@dataclass(frozen=True)
class Detail:
    """One decision, explained."""

    place: int  # among all the scored steps
    mistake: bool
    shown: dict[str, Any]

    def renamed(self, names: Mapping[str, str]) -> Detail:
        """The same detail, with other names for its cases' runs."""
        cases = [[names[run], *rest] for run, *rest in self.shown["cases"]]
        return replace(self, shown=self.shown | {"cases": cases})


@dataclass(frozen=True)
class Explained:
    """What the first learner made of one split.

    Attributes:
        program: its clone's text, if that is a program.
        ruled: the outputs that its program decides without a learned model.
    """

    answers: Answers
    details: list[Detail]
    program: str | None
    ruled: set[str]


def mistakes(answers: Answers, held: HeldOut, start: int = 0) -> np.ndarray:
    """The steps with a wrong name or, without names, a number far off. Steps count from `start`."""
    every = held.truth.labels
    labels = every[start : start + len(answers)]
    if held.schema.naming:
        return answers.names != labels.names
    is_far = answers.errors(labels, held.schema) > list(map(tolerance, every.parameters.T))
    return np.asarray(is_far.any(axis=1))


def spaced(count: int, most: int) -> np.ndarray:
    """At most so many of `count` places, evenly apart."""
    return np.linspace(0, count - 1, min(count, max(most, 0))).round().astype(int)


def answer_and_explain(held: HeldOut, recipe: Learner, place: int) -> Explained:
    """A split's answers, with as many details as the page could take from it, while its clone is at hand."""
    split = held.splits[place]
    sizes = [counted(each.held_out) for each in held.splits]
    start = sum(sizes[:place])
    clone = recipe.fit(split.train)
    answers = Answers.of_clone(clone, split.held_out, held.schema, held.acts_alone)
    wrong = mistakes(answers, held, start)
    chosen = _chosen(wrong, ceil(MOST_DETAILS * sizes[place] / sum(sizes)))
    fitted = fitted_of(clone)
    shading = Shading(fitted)
    names = case_names(fitted, split.train)
    details = []
    first = 0
    for run in split.held_out:
        steps = np.flatnonzero(run.weights)
        labels = run.labels
        places = np.flatnonzero(chosen[first : first + len(steps)])
        for at, why in zip(places.tolist(), clone.explanations(run, steps[places].tolist()), strict=False):
            shown = _shown(why, labels[why.step], fitted.schema, shading)
            details.append(Detail(start + first + at, bool(wrong[first + at]), shown).renamed(names))
        first += len(steps)
    program = fitted.model.program()
    return Explained(answers, details, str(program)[:MOST_CHARACTERS] if program else None, _ruled(program))


def _ruled(program: Program | None) -> set[str]:
    lists = program.outputs if program else ()
    return {each.output for each in lists if not any(isinstance(rule.result, Learn) for rule in each.rules)}


def _chosen(wrong: np.ndarray, share: int) -> np.ndarray:
    """The steps of a split to explain. Its mistakes may exceed its share, as they might be the only ones."""
    chosen = np.zeros(len(wrong), bool)
    for steps, most in ((wrong, MOST_DETAILS), (~wrong, share - int(wrong.sum()))):
        chosen[np.flatnonzero(steps)[spaced(int(steps.sum()), most)]] = True
    return chosen


def _shown(why: Explanation, done: Any, schema: Schema, shading: Shading) -> dict[str, Any]:
    best = why.cases[:1]
    pasts = [(why.past, done), *((case.past, case.action) for case in best)]
    drawn = [each for each in schema.sets if each.bearing is not None]
    features = [name for name in schema.names if all(name != each.name for each in drawn)]
    return {
        "vote": [[label(name), round(share, 3), share_text(share)] for name, share in _leading(why.vote)],
        "rule": why.rule and "\n".join(clipped(line, 300) for line in why.rule.split("\n")[:MOST_FEATURES]),
        "tie": why.tie,
        "novel": why.novel,
        "voters": why.voters,
        "cases": [
            [case.run, case.step, label(case.action), f"{case.similarity:.3f}", share_text(case.vote)]
            for case in why.cases[:MOST_CASES]
        ],
        "cues": [
            [clipped(cue, 300), _value(value), *(_value(case.cues.get(cue)) for case in best)]
            for cue, value in islice(why.cues.items(), MOST_FEATURES)
        ],
        "features": [clipped(name) for name in features[:MOST_FEATURES]],
        "differs": [
            each
            for case in best
            for each in shading.differences(why.past, case.past, features[:MOST_FEATURES], MOST_STEPS)
        ],
        "hidden": len(features[MOST_FEATURES:]),
        "types": [clipped(each.name) for each in drawn],
        "pasts": [_past([action, *past], features[:MOST_FEATURES], drawn) for past, action in pasts],
    }


def _leading(vote: dict[Any, float]) -> list[tuple[Any, float]]:
    return [(name, share) for name, share in islice(vote.items(), MOST_CASES) if name is not None]


def _past(elements: list[Any], features: Sequence[str], drawn: Sequence[ObjectSet]) -> list[list[Any]]:
    """Newest first: the action, the features' values, and each drawn type's places."""
    steps = islice(zip(elements[::2], elements[1::2], strict=True), MOST_STEPS)
    return [
        [
            label(action),
            [_value(seen.get(name)) for name in features],
            [_places(seen.get(each.name) or [], each) for each in drawn],
        ]
        for action, seen in steps
    ]


def _places(objects: list[dict[str, Any]], kind: ObjectSet) -> list[float]:
    """Distance and degrees in turn, for the objects that have both."""
    bearing = kind.attributes[kind.bearing or 0]
    places = []
    for each in objects[:MOST_OBJECTS]:
        distance = each.get("distance")
        angle = each.get(bearing.name)
        if distance is not None and angle is not None:
            places += [
                float(f"{distance:.3g}"),
                round(degrees(angle) if bearing.kind == "radians" else angle),
            ]
    return places


def _value(value: Any) -> str:
    return clipped(value_text(value), 40)
