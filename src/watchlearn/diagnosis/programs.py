"""Whole programs from the fronts of their outputs, each scored by running it on the runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from watchlearn.diagnosis.finding import Finding
from watchlearn.diagnosis.numbers import NumberFinding
from watchlearn.diagnosis.result import UNPREDICTABLE, ScoredProgram
from watchlearn.induction.audit.remarks import with_remarks
from watchlearn.induction.result import FoundRules
from watchlearn.learners.auto.heads.rules import OddsHead, RuleHead
from watchlearn.learners.auto.plan import RulePlan
from watchlearn.programs.naming import named
from watchlearn.programs.program import Program, RuleList, size_of
from watchlearn.programs.signals import Signals
from watchlearn.runs.action import NAME
from watchlearn.runs.arrays import Arrays
from watchlearn.validation.metrics import accuracy, macro_f1

Choice = tuple[FoundRules, ...]  # a list for each output


class _Answered(NamedTuple):
    rules: RuleList  # with their numbers of cases
    truth: np.ndarray
    answers: np.ndarray


def scored_programs(
    cases: Arrays, names: Sequence[Finding], numbers: Sequence[NumberFinding]
) -> tuple[Program | None, list[ScoredProgram]]:
    """The leading program, and all that are more exact than any shorter one, from the shortest on.

    They differ only in their rules for names, and are scored by those. So numbers alone have just the first.
    """
    laws = [law for each in numbers for law in each.laws]
    notes = tuple(_notes(names, numbers))

    made: dict[str, Program] = {}

    def text_of(lists: Sequence[RuleList]) -> str:
        program = replace(named([*lists, *laws], cases.schema.names), notes=notes)
        made[str(program)] = program
        return str(program)

    if not names:
        return with_remarks(made[text_of([])], cases) if laws else None, []
    fronts = [each.front for each in names]
    leading = tuple(each.leading for each in names)
    signals = Signals.of(cases)
    counted = np.flatnonzero(cases.weights)

    @cache
    def answered(name: Finding, rules: FoundRules) -> _Answered:
        target = name.validator.sample.target
        head = RuleHead(RulePlan(rules.written), target, cases)
        _, answers = signals.stacked(head.inputs).take(counted, axis=1).astype(np.int64)
        return _Answered(head.coverage()[0].counted(), target.labels[counted], answers)

    def scored(choice: Choice) -> ScoredProgram:
        outputs = list(map(answered, names, choice))
        both = np.array([np.concatenate([each.truth, each.answers]) for each in outputs])
        truth, answers = np.split(np.unique(both, axis=1, return_inverse=True)[1].ravel(), 2)
        by_output = {
            name.output: accuracy(each.truth, each.answers) for name, each in zip(names, outputs, strict=True)
        }
        text = text_of([each.rules for each in outputs])
        return ScoredProgram(text, accuracy(truth, answers), macro_f1(truth, answers), by_output)

    shortest = tuple(front[0] for front in fronts)
    longest = tuple(front[-1] for front in fronts)
    lead = scored(leading)
    programs: list[ScoredProgram] = []
    for choice in (*_path(fronts, shortest, leading), *_path(fronts, leading, longest), longest):
        own = scored(choice)
        if choice == leading:
            programs = [*(each for each in programs if each.accuracy < lead.accuracy), lead]
        elif not programs or own.accuracy > programs[-1].accuracy:
            programs.append(own)
    if len(names) == 1 and (sums := names[0].sums):
        target = names[0].validator.sample.target
        head = OddsHead(sums, target, cases)
        answers = head.predict(signals.stacked(head.inputs).take(counted, axis=1)).code
        figures = accuracy(target.labels[counted], answers), macro_f1(target.labels[counted], answers)
        lead = ScoredProgram(text_of([head.coverage()[0].counted()]), *figures, {names[0].output: figures[0]})
        shorter = [
            each
            for each in programs
            if size_of(each.text) < size_of(lead.text) and each.accuracy < lead.accuracy
        ]
        programs = [*shorter, lead, *(each for each in programs if each.accuracy > lead.accuracy)]
    program = with_remarks(made[lead.text], cases)
    return program, [replace(each, text=str(program)) if each is lead else each for each in programs]


def _notes(names: Sequence[Finding], numbers: Sequence[NumberFinding]) -> Iterator[str]:
    """Comments that name each output which the rules leave out, or do not do justice to."""
    if len(names) == 1 and numbers and names[0].output != NAME:
        yield f"The rules under `{NAME}` are those of {names[0].output!r}."
    for each in names:
        if each.lacks_memory:
            yield f"{each.output!r} also depends on the past, but no rules were found that say how."
        elif each.behaviour == UNPREDICTABLE:
            yield f"{each.output!r} is unpredictable: its rule only gives the commonest value."
    for number in numbers:
        if number.behaviour == UNPREDICTABLE:
            yield f"{number.output!r} is left out: nothing in the log explains it."
        elif not number.laws:
            yield f"{number.output!r} is left out: no short law was found. A clone learns it from cases."


def _path(fronts: Sequence[Sequence[FoundRules]], choice: Choice, goal: Choice) -> Iterator[Choice]:
    """The choices before a goal. Each lengthens the list that then saves most errors for its nats."""
    while choice != goal:
        yield choice
        steps = [
            (place, own, fronts[place][fronts[place].index(own) + 1])
            for place, own in enumerate(choice)
            if own is not goal[place]
        ]
        place, _, longer = max(steps, key=lambda step: _saving_per_nat(*step[1:]))
        choice = (*choice[:place], longer, *choice[place + 1 :])


def _saving_per_nat(shorter: FoundRules, longer: FoundRules) -> float:
    saved = shorter.error_rate - longer.error_rate
    return saved / (longer.own_length - shorter.own_length + 1)
