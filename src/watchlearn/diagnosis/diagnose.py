"""Runs `auto`'s search, and gathers the evidence from it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.progress import during
from watchlearn.clone.fitted import cases_of
from watchlearn.diagnosis.drawing import graphviz, rule_lines
from watchlearn.diagnosis.finding import Finding
from watchlearn.diagnosis.look_alikes import look_alikes
from watchlearn.diagnosis.programs import scored_programs
from watchlearn.diagnosis.reach import reach
from watchlearn.diagnosis.repeating import repeat_warnings
from watchlearn.diagnosis.result import (
    REACTIVE,
    STATE_BASED,
    UNPREDICTABLE,
    Diagnosis,
    Output,
    Score,
    ScoredProgram,
)
from watchlearn.diagnosis.subjects import parameter_target
from watchlearn.induction.rules.writing import written
from watchlearn.learners.auto.model import CueModel
from watchlearn.learners.auto.plan import LawPlan, NumberPlans
from watchlearn.learners.auto.recipe import Auto
from watchlearn.programs.kinds import SEQUENCE
from watchlearn.programs.wording import kind_of, phrase
from watchlearn.runs.archive import Archive
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.run import Run, as_runs

LEAST_STEPS = 20
_VERDICTS = (STATE_BASED, REACTIVE, UNPREDICTABLE)  # the first that any output has is the expert's


@during("Diagnosing")
def diagnose(runs: Run | Iterable[Run], *, budget: float = 1.0, seed: int = 0) -> Diagnosis:
    """The expert's program, and whether it is reactive, state-based or unpredictable.

    `budget` and `seed` are as in `auto`.
    """
    auto = Auto(budget, seed)
    archive = Archive.of(as_runs(runs))
    cases = cases_of(archive)
    if (steps := np.count_nonzero(cases.weights)) < LEAST_STEPS:
        few = "1 step is" if steps == 1 else f"{steps} steps are"
        raise InputError(f"{few} too few to tell what the expert is. Give {LEAST_STEPS} or more.")
    of_parameters = parameter_target(cases)
    if of_parameters and len(cases.schema.actions.keys) == 1:
        diagnosis = _diagnosis([Finding(auto.select(cases, of_parameters))], [], cases, archive)
        return replace(diagnosis, program=_laws(auto, cases))
    names = [Finding(each) for each in auto.select_each(cases)]
    if of_parameters and all(each.behaviour != STATE_BASED for each in names):
        parameters = Finding(auto.select(cases, of_parameters))
        if parameters.behaviour == STATE_BASED:
            return _diagnosis([parameters], names, cases, archive)
    return _diagnosis(names, names, cases, archive)


def _laws(auto: Auto, cases: Arrays) -> str | None:
    """The program of an action of numbers alone. Any other plan for them is not worth carrying out."""
    plan = auto.plans(cases)[0]
    numbers = plan.numbers.by_name.values() if isinstance(plan.numbers, NumberPlans) else ()
    if not any(isinstance(each, LawPlan) for each in numbers):
        return None
    return str(CueModel(cases, plan, auto.seed).program())


def _diagnosis(
    findings: Sequence[Finding], names: Sequence[Finding], cases: Arrays, archive: Archive
) -> Diagnosis:
    """The verdict of some findings, with the programs of those on the action's names."""
    main = min(findings, key=lambda each: _VERDICTS.index(each.behaviour))
    cues = list(dict.fromkeys(cue for each in findings for cue in each.cues))
    reaches = [reach(each.validator, each.tree) for each in findings if each.cues]
    lead = None
    programs: list[ScoredProgram] = []
    if names:
        leading = tuple(each.leading for each in names)
        lead, programs = scored_programs(cases, [each.front for each in names], leading)
    return Diagnosis(
        behaviour=main.behaviour,
        subject="names" if findings is names else "parameters",
        program=lead.text if lead else None,
        programs=programs,
        majority=_mean([each.majority for each in findings]),
        present=_mean([each.present for each in findings]),
        past=_mean([each.past for each in findings]),
        outputs={each.output: Output(each.behaviour, each.past) for each in findings if len(findings) > 1},
        cues=[phrase(cue) for cue in cues],
        plainer=[phrase(cue) for each in findings if each.cues for cue in each.plainer_cues],
        kinds=list(dict.fromkeys(map(kind_of, cues))) or [SEQUENCE] * (main.behaviour == STATE_BASED),
        reach=max(filter(None, reaches)) if reaches and all(reaches) else None,
        rules=[
            _of_output(each, line, findings)
            for each in findings
            if each.is_clear
            for line in rule_lines(written(each.leading), cues)
        ],
        similarities=main.similarities(),
        look_alikes=None if main.behaviour == REACTIVE else look_alikes(main.validator, main.tree, archive),
        warnings=[
            _of_output(each, warning, findings)
            for each in findings
            if each.behaviour != UNPREDICTABLE
            for warning in repeat_warnings(each.selection)
        ],
        graphviz=graphviz(main.validator, main.tree.columns) if main.is_clear else None,
    )


def _mean(scores: Sequence[Score]) -> Score:
    return Score(*np.mean([astuple(each) for each in scores], axis=0).tolist())


def _of_output(finding: Finding, text: str, findings: Sequence[Finding]) -> str:
    """A text that names its output, where there are several."""
    return f"{finding.output}: {text}" if len(findings) > 1 else text
