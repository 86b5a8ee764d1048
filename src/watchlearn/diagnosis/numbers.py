"""What a search says of each of an action's numbers: its verdict, its scores, and its law if it has one."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from watchlearn.diagnosis.result import REACTIVE, STATE_BASED, UNPREDICTABLE, NumberFit, Score
from watchlearn.diagnosis.verdicts import EXPLAINING, behaviour_of
from watchlearn.induction.laws.following import leaders_of, linked
from watchlearn.induction.numbers.binning import bins_of
from watchlearn.learners.auto.heads.given import for_every_number
from watchlearn.learners.auto.heads.laws import LawNumbers
from watchlearn.learners.auto.heads.numbers import for_numbers, named_rows
from watchlearn.learners.auto.number_selection import NumberSelection
from watchlearn.learners.auto.plan import NumberPlan, NumberPlans, columns_for, split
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
        laws: its rules for each name, with their cases; none unless they explain something.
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
    names = {name: each for name, each in selection.names.items() if each.has_enough_cases}
    shown = {name: each.shown(plans.by_name[name]) for name, each in names.items()}
    tried = [
        (
            each.recorded,
            each.answers(plans.by_name[name]),
            each.answers(shown[name]),
            each.memoryless_answers(),
        )
        for name, each in names.items()
    ]
    found = []
    for place, kind in enumerate(cases.schema.actions.kinds):
        period = PERIODS.get(kind)
        rows = np.hstack([np.empty((5, 0)), *(_answers(*each, place, period) for each in tried)])
        found.append(_finding(cases, plans, plans.by_name | shown, place, rows, period))
    agreeing = [law.output for law in linked([law for each in found for law in each.laws[:1]])]
    return [each if each.output in agreeing else _without_laws(each) for each in found]


def _without_laws(finding: NumberFinding) -> NumberFinding:
    return replace(finding, laws=[], fit=NumberFit(finding.fit.error, finding.fit.blind_error))


def _answers(
    recorded: np.ndarray,
    chosen: np.ndarray,
    of_law: np.ndarray,
    memoryless: list[np.ndarray],
    place: int,
    period: float | None,
) -> np.ndarray:
    """One number of one name in five rows: the expert's, a guess, the present's, the plan's and the law's."""
    truth = recorded[:, place]
    if np.isnan(truth).all():
        return np.empty((5, 0))
    present = min(
        (each[:, place] for each in memoryless), key=lambda each: _mean(absolute_error(truth, each, period))
    )
    rows = np.array(
        [truth, np.full(len(truth), np.median(truth)), present, chosen[:, place], of_law[:, place]]
    )
    return rows[:, ~np.isnan(rows).any(axis=0)]


def _finding(
    cases: Arrays,
    plans: NumberPlans,
    shown: dict[str, NumberPlan],
    place: int,
    rows: np.ndarray,
    period: float | None,
) -> NumberFinding:
    name = cases.schema.actions.parameters[place]
    truth, *answers, of_law = rows
    remembered = [cue for plan in plans.by_name.values() for cue in columns_for(plan, name) if cue.remembers]
    if not remembered:
        answers[1] = answers[2]
    blind, of_present, of_plan = errors = [absolute_error(truth, each, period) for each in answers]
    majority, present, past = (_score(truth, *each, blind) for each in zip(answers, errors, strict=True))
    behaviour = REACTIVE if len(truth) else UNPREDICTABLE
    if blind.any():
        leads = paired_z(blind - of_plan), paired_z(of_present - of_plan)
        behaviour = behaviour_of(present.explained, past.explained, *leads)
    law_errors = absolute_error(truth, of_law, period)
    law_explains = _score(truth, of_law, law_errors, blind).explained
    laws = list(_laws(cases, shown, place)) if behaviour != UNPREDICTABLE else []
    law_remembers = [cue for law in laws for cue in law.tested() if cue.remembers]
    if blind.any() and law_explains < EXPLAINING:
        laws = []
    elif law_remembers and law_errors.sum() <= of_plan.sum():
        behaviour = STATE_BASED  # a law has no use for a memory that does not pay
    fit = NumberFit(_mean(of_plan), _mean(blind))
    if laws:
        follows = next((leader for law in laws for leader in leaders_of(law)), None)
        typical = float(np.median(law_errors)) if len(truth) else 0.0
        fit = NumberFit(fit.error, fit.blind_error, True, _mean(law_errors), typical, law_explains, follows)
    cues = list(dict.fromkeys(remembered)) if behaviour == STATE_BASED else []
    return NumberFinding(name, behaviour, majority, present, past, fit, cues, laws)


def _laws(cases: Arrays, plans: dict[str, NumberPlan], place: int) -> Iterator[RuleList]:
    """A number's rules for each name that has it, unless some name has a model in their place."""
    actions = cases.schema.actions
    cases = for_numbers(cases)
    named = [each for each in named_rows(cases) if not np.isnan(cases.label_parameters[each[2], place]).all()]
    laws = [split(plans[name])[0].get(actions.parameters[place]) for _, name, _ in named]
    for law, (code, _, rows) in zip(laws, named, strict=True):
        if law and all(laws):
            counted = LawNumbers(for_every_number([law], cases), cases, rows).coverage()[place].counted()
            yield replace(counted, of=actions.names[code] if len(plans) > 1 else None)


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
