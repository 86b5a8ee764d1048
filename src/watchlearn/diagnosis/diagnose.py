"""Runs `auto`'s search, and gathers the evidence from it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import astuple, replace
from math import isfinite

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.progress import during
from watchlearn.clone.fitted import cases_of
from watchlearn.diagnosis.drawing import graphviz, rule_lines
from watchlearn.diagnosis.finding import Finding
from watchlearn.diagnosis.look_alikes import look_alikes
from watchlearn.diagnosis.numbers import NumberFinding, number_findings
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
    SearchRecord,
)
from watchlearn.diagnosis.rivals import rival_of
from watchlearn.diagnosis.subjects import parameter_target
from watchlearn.formats.giveaways.check import doubts
from watchlearn.induction.audit.verdict import EXACT, NO_PROGRAM, verdict_of
from watchlearn.induction.result import Induced
from watchlearn.induction.target import name_targets
from watchlearn.learners.auto.plan import NumberPlans, RulePlan
from watchlearn.learners.auto.recipe import Auto
from watchlearn.learners.auto.shortening import within_size
from watchlearn.programs.kinds import SEQUENCE
from watchlearn.programs.naming import size_of_rules
from watchlearn.programs.wording import kind_of, phrase
from watchlearn.runs.archive import Archive
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.run import Run, as_runs

LEAST_STEPS = 20
_SAID_BY_LAWS = 0.9  # the share that the laws must explain, for rules on bands of the numbers to add nothing
_BEHAVIOURS = (STATE_BASED, REACTIVE, UNPREDICTABLE)  # the first that any output has is the expert's


@during("Diagnosing")
def diagnose(
    runs: Run | Iterable[Run],
    *,
    budget: float = 1.0,
    seed: int = 0,
    blocks: str = "",
    max_size: int | None = None,
    memory: bool = True,
) -> Diagnosis:
    """The expert's program, how far that can be trusted, and whether the expert remembers.

    The options are as in `auto`.
    """
    auto = Auto(budget, seed, blocks, max_size, memory)
    runs = as_runs(runs)
    archive = Archive.of(runs)
    cases = cases_of(archive)
    if (steps := np.count_nonzero(cases.weights)) < LEAST_STEPS:
        few = "1 step is" if steps == 1 else f"{steps} steps are"
        raise InputError(f"{few} too few to tell what the expert is. Give {LEAST_STEPS} or more.")
    choice = auto.choose(cases)
    selections = choice.names
    if not (selections or choice.numbers):  # the expert always does the same
        selections = [auto.select(cases, each) for each in name_targets(cases)]
    plan = within_size(choice.plans[0], selections, choice.numbers, max_size) if max_size else choice.plans[0]
    sizes = [
        size_of_rules(each.written("")) if max_size and isinstance(each, RulePlan) else None
        for each in plan.names
    ]
    names = list(map(Finding, selections, sizes))
    plans = plan.numbers
    numbers = (
        number_findings(cases, choice.numbers, plans)
        if choice.numbers and isinstance(plans, NumberPlans)
        else []
    )
    diagnosis = _diagnosis(names, numbers, _of_parameters(auto, cases, names, numbers), cases, archive)
    return replace(diagnosis, repeating=choice.repeating, warnings=[*doubts(runs), *diagnosis.warnings])


def _of_parameters(
    auto: Auto, cases: Arrays, names: Sequence[Finding], numbers: Sequence[NumberFinding]
) -> Finding | None:
    """The finding on actions as their numbers divide them, where that says more than their names do."""
    if numbers and all((each.fit.explained or 0) >= _SAID_BY_LAWS for each in numbers):
        return None
    target = parameter_target(cases)
    remembered = [cue for each in numbers for cue in each.cues]
    if not target or (names and (not remembered or any(each.behaviour == STATE_BASED for each in names))):
        return None
    search = auto if remembered else Auto(0, auto.seed)
    found = Finding(search.select(cases, target, reads_actions=any(cue.uses_actions for cue in remembered)))
    return found if not names or found.behaviour == STATE_BASED else None


def _diagnosis(
    names: Sequence[Finding],
    numbers: Sequence[NumberFinding],
    of_parameters: Finding | None,
    cases: Arrays,
    archive: Archive,
) -> Diagnosis:
    """The behaviour of all outputs, with the evidence from those that decide it."""
    outputs: list[Finding | NumberFinding] = [*names, *numbers]
    behaviour = min((each.behaviour for each in outputs), key=_BEHAVIOURS.index)
    searched = [of_parameters] if of_parameters else list(names)
    main = min(searched, key=lambda each: _BEHAVIOURS.index(each.behaviour), default=None)
    scored = searched if names else numbers
    cues = list(dict.fromkeys(cue for each in outputs for cue in each.cues))
    reaches = [reach(each.validator, each.tree) for each in names if each.cues]
    reaches += [int(cue.reach) if isfinite(cue.reach) else None for each in numbers for cue in each.cues]
    lead, programs = scored_programs(cases, names, numbers)
    is_clear = bool(main and names and main.is_clear)
    verdict = NO_PROGRAM if behaviour == UNPREDICTABLE else verdict_of(lead, cases)
    return Diagnosis(
        verdict=verdict.kind,
        reason=str(verdict),
        explained=verdict.explained,
        rival=rival_of(names[0], cases) if verdict.kind == EXACT and len(names) == 1 else None,
        behaviour=behaviour,
        subject="names" if names and not of_parameters else "parameters",
        program=str(lead) if lead else None,
        programs=programs,
        majority=_mean([each.majority for each in scored]),
        present=_mean([each.present for each in scored]),
        past=_mean([each.past for each in scored]),
        outputs={each.output: Output(each.behaviour, each.past) for each in outputs if len(outputs) > 1},
        numbers={each.output: each.fit for each in numbers},
        repeating=[],
        cues=[phrase(cue) for cue in cues],
        plainer=[phrase(cue) for each in names if each.cues for cue in each.plainer_cues],
        kinds=list(dict.fromkeys(map(kind_of, cues))) or [SEQUENCE] * (behaviour == STATE_BASED),
        reach=max(filter(None, reaches)) if reaches and all(reaches) else None,
        rules=[
            _of_output(each, line, searched)
            for each in searched
            if each.is_clear and (names or each.behaviour == behaviour)
            for line in rule_lines(each.leading.written, cues)
        ],
        similarities=main.similarities() if main else {},
        look_alikes=look_alikes(main.validator, main.tree, archive)
        if main and behaviour == main.behaviour != REACTIVE
        else None,
        warnings=[
            _of_output(each, warning, names)
            for each in names
            if each.behaviour != UNPREDICTABLE
            for warning in repeat_warnings(each.selection)
        ],
        searches={each.output: _search(each.selection.induced) for each in names},
        graphviz=graphviz(main.validator, main.tree.columns) if main and is_clear else None,
    )


def _search(induced: Induced) -> SearchRecord:
    return SearchRecord(induced.stop.value, [each for each in induced.counts if each.calls])


def _mean(scores: Sequence[Score]) -> Score:
    return Score(*np.mean([astuple(each) for each in scores], axis=0).tolist())


def _of_output(finding: Finding, text: str, findings: Sequence[Finding]) -> str:
    """A text that names its output, where there are several."""
    return f"{finding.output}: {text}" if len(findings) > 1 else text
