"""Whole programs from the fronts of their outputs, each scored by running it on the runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from watchlearn.diagnosis.result import ScoredProgram
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.writing import written
from watchlearn.learners.auto.heads.rules import RuleHead
from watchlearn.learners.auto.plan import RulePlan
from watchlearn.programs.naming import named
from watchlearn.programs.program import RuleList
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays
from watchlearn.validation.metrics import accuracy, macro_f1

Choice = tuple[DecisionList, ...]  # a list for each output


class _Answered(NamedTuple):
    rules: RuleList  # with their numbers of cases
    truth: np.ndarray
    answers: np.ndarray


def scored_programs(
    cases: Arrays, fronts: Sequence[Sequence[DecisionList]], leading: Choice
) -> tuple[ScoredProgram, list[ScoredProgram]]:
    """The leading program, and all that are more exact than any shorter one, from the shortest on."""
    signals = Signals.of(cases)
    counted = np.flatnonzero(cases.weights)

    @cache
    def answered(rules: DecisionList) -> _Answered:
        target = rules.table.sample.target
        head = RuleHead(RulePlan(written(rules)), target, cases)
        _, answers = signals.stacked(head.inputs).take(counted, axis=1).astype(np.int64)
        return _Answered(head.coverage()[0].counted(), target.labels[counted], answers)

    def scored(choice: Choice) -> ScoredProgram:
        outputs = [answered(each) for each in choice]
        both = np.array([np.concatenate([each.truth, each.answers]) for each in outputs])
        truth, answers = np.split(np.unique(both, axis=1, return_inverse=True)[1].ravel(), 2)
        text = str(named([each.rules for each in outputs], cases.schema.names))
        return ScoredProgram(text, accuracy(truth, answers), macro_f1(truth, answers))

    shortest = tuple(front[0] for front in fronts)
    longest = tuple(front[-1] for front in fronts)
    lead = scored(leading)
    programs: list[ScoredProgram] = []
    for choice in (*_path(fronts, shortest, leading), *_path(fronts, leading, longest), longest):
        program = scored(choice)
        if choice == leading:
            programs = [*(each for each in programs if each.accuracy < lead.accuracy), lead]
        elif not programs or program.accuracy > programs[-1].accuracy:
            programs.append(program)
    return lead, programs


def _path(fronts: Sequence[Sequence[DecisionList]], choice: Choice, goal: Choice) -> Iterator[Choice]:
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


def _saving_per_nat(shorter: DecisionList, longer: DecisionList) -> float:
    saved = (shorter.errors - longer.errors) / shorter.table.size
    return saved / (longer.own_length - shorter.own_length + 1)
