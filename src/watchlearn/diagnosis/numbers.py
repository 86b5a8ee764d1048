"""What a search says of each of an action's numbers: its verdict, its scores, and its law if it has one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from watchlearn.diagnosis.result import REACTIVE, STATE_BASED, UNPREDICTABLE, NumberFit, Score
from watchlearn.diagnosis.verdicts import behaviour_of
from watchlearn.induction.numbers.binning import bins_of
from watchlearn.learners.auto.heads.given import for_every_number
from watchlearn.learners.auto.heads.laws import LawNumbers
from watchlearn.learners.auto.heads.numbers import for_numbers, named_rows
from watchlearn.learners.auto.number_selection import NumberSelection
from watchlearn.learners.auto.plan import GivenPlan, LawPlan, NumberPlan, NumberPlans
from watchlearn.programs.cue import Cue
from watchlearn.programs.program import RuleList
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.schema import PERIODS
from watchlearn.validation.metrics import absolute_error, accuracy, macro_f1
from watchlearn.validation.significance import paired_z


@dataclass(frozen=True)
class NumberFinding:
    """One number, read for a diagnosis. A score's `explained` is the share that is gone of the mean error.

    Attributes:
        cues: what it depends on of the past; none unless it is state-based.
        laws: its rules for each name, with their cases; none unless they agree with the verdict.
    """

    output: str
    behaviour: str
    majority: Score
    present: Score
    past: Score
    fit: NumberFit
    cues: list[Cue]
    laws: list[RuleList]


def number_findings(cases: Arrays, selection: NumberSelection, plans: NumberPlans) -> list[NumberFinding]:
    """A finding for each number, from the plans that a selection led to."""
    tried = [
        (each.recorded, each.answers(plans.by_name[name]), each.memoryless_answers())
        for name, each in selection.names.items()
        if each.has_enough_cases
    ]
    found = []
    for place, kind in enumerate(cases.schema.actions.kinds):
        period = PERIODS.get(kind)
        parts = [_answers(*each, place, period) for each in tried]
        found.append(_finding(cases, plans, place, np.hstack([np.empty((4, 0)), *parts]), period))
    return found


def _answers(
    recorded: np.ndarray, chosen: np.ndarray, memoryless: list[np.ndarray], place: int, period: float | None
) -> np.ndarray:
    """One number of one name in four rows: the expert's, a blind guess, the present's and the plan's."""
    truth = recorded[:, place]
    if np.isnan(truth).all():
        return np.empty((4, 0))
    present = min(
        (each[:, place] for each in memoryless), key=lambda each: _mean(absolute_error(truth, each, period))
    )
    rows = np.array([truth, np.full(len(truth), np.median(truth)), present, chosen[:, place]])
    return rows[:, ~np.isnan(rows).any(axis=0)]


def _finding(
    cases: Arrays, plans: NumberPlans, place: int, rows: np.ndarray, period: float | None
) -> NumberFinding:
    name = cases.schema.actions.parameters[place]
    truth, *answers = rows
    remembered = [cue for plan in plans.by_name.values() for cue in _columns(plan, name) if cue.remembers]
    if not remembered:
        answers[1] = answers[2]
    blind, of_present, of_plan = errors = [absolute_error(truth, each, period) for each in answers]
    majority, present, past = (_score(truth, *each, blind) for each in zip(answers, errors, strict=True))
    behaviour = REACTIVE if len(truth) else UNPREDICTABLE
    if blind.any():
        leads = paired_z(blind - of_plan), paired_z(of_present - of_plan)
        behaviour = behaviour_of(present.explained, past.explained, *leads)
    agrees = behaviour == STATE_BASED or (behaviour == REACTIVE and not remembered)
    laws = list(_laws(cases, plans, place)) if agrees else []
    return NumberFinding(
        name,
        behaviour,
        majority,
        present,
        past,
        NumberFit(_mean(of_plan), _mean(blind), bool(laws)),
        list(dict.fromkeys(remembered)) if behaviour == STATE_BASED else [],
        laws,
    )


def _laws(cases: Arrays, plans: NumberPlans, place: int) -> Iterator[RuleList]:
    """A number's rules for each name that has it, unless some name has a model in their place."""
    actions = cases.schema.actions
    cases = for_numbers(cases)
    named = [each for each in named_rows(cases) if not np.isnan(cases.label_parameters[each[2], place]).all()]
    laws = [_law(plans.by_name[name], actions.parameters[place]) for _, name, _ in named]
    for law, (code, _, rows) in zip(laws, named, strict=True):
        if law and all(laws):
            counted = LawNumbers(for_every_number([law], cases), cases, rows).coverage()[place].counted()
            yield replace(counted, of=actions.names[code] if len(plans.by_name) > 1 else None)


def _law(plan: NumberPlan, name: str) -> RuleList | None:
    laws = plan.laws if isinstance(plan, LawPlan) else plan.given if isinstance(plan, GivenPlan) else ()
    return next((each for each in laws if each.output == name), None)


def _columns(plan: NumberPlan, name: str) -> list[Cue]:
    """The features and cues that a plan reads for one number."""
    if law := _law(plan, name):
        return law.tested()
    return list(plan.rest.columns if isinstance(plan, GivenPlan) else plan.columns)


def _score(truth: np.ndarray, answers: np.ndarray, errors: np.ndarray, blind: np.ndarray) -> Score:
    """A number counts as right if it falls in the expert's band."""
    if not len(truth):
        return Score(0.0, 0.0, 0.0)
    bands = bins_of(truth, truth), bins_of(answers, truth)
    explained = max(1 - float(errors.sum() / blind.sum()), 0.0) if blind.any() else 1.0
    return Score(accuracy(*bands), macro_f1(*bands), explained)


def _mean(errors: np.ndarray) -> float:
    known = errors[~np.isnan(errors)]
    return float(known.mean()) if len(known) else 0.0
