"""The program that a report leads with: its text, its rules with some of their cases, and its constants."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from watchlearn.clone.clone import Learner, fitted_of
from watchlearn.clone.fitted import Fitted
from watchlearn.clone.learner import learner
from watchlearn.diagnosis import Diagnosis
from watchlearn.induction.audit.constants import constants_of
from watchlearn.induction.audit.replay import replays
from watchlearn.programs.constants import literal_text
from watchlearn.programs.coverage import Coverage
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import machines
from watchlearn.programs.printer import text_of
from watchlearn.programs.program import NUMBERS_HEADING, Learn, Program, RuleList
from watchlearn.programs.sections import CUES_HEADING, INDENT, cue_sections
from watchlearn.report.page.details import spaced
from watchlearn.report.page.inputs import coverages_of, rules_of
from watchlearn.report.page.names import Cited, case_names
from watchlearn.report.page.traces import label
from watchlearn.report.text import clipped
from watchlearn.runs.action_schema import ActionSchema
from watchlearn.runs.run import Run

_LISTED = 4  # cases of each kind, for one rule
_LONGEST_LINE = 600  # characters


@dataclass(frozen=True, eq=False)
class Lead:
    """The program at the top of a report, which is fitted on all the runs and explains each step.

    Attributes:
        is_given: whether a person wrote it. Otherwise it is the diagnosis's.
        verdict, reason: "exact", "approximate" or "none", and the evidence for that in words.
        names: the page's name for each run that `fitted` names.
    """

    fitted: Fitted
    program: Program
    text: str
    is_given: bool
    verdict: str
    reason: str
    names: dict[str, str]

    @classmethod
    def given(cls, recipe: Learner, runs: list[Run]) -> Lead | None:
        """A person's program, unless a learned model decides an output that it leaves out."""
        fitted = fitted_of(recipe.fit(runs))
        if not (fitted.model.program() and (program := rules_of(fitted))):
            return None
        verdict = fitted.verdict
        return cls(fitted, program, str(program), True, verdict.kind, str(verdict), case_names(fitted, runs))

    @classmethod
    def found(cls, diagnosis: Diagnosis, runs: list[Run], actions: ActionSchema) -> Lead | None:
        """The diagnosis's program, if it has one."""
        if not (diagnosis.shows_program and diagnosis.program):
            return None
        text = diagnosis.program
        # Numbers that it leaves open are not shown, so the least model will do for them.
        rest = f"\n{NUMBERS_HEADING}\n  learn forest(never)" if actions.parameters else ""
        fitted = fitted_of(learner("program", text=text + rest).fit(runs))
        if not (program := rules_of(fitted)):
            return None
        program = replace(program, outputs=tuple(filter(has_rules, program.outputs)))
        return cls(
            fitted, program, text, False, diagnosis.verdict, diagnosis.reason, case_names(fitted, runs)
        )

    @property
    def answered(self) -> list[str]:
        """The outputs that it gives."""
        parts = self.fitted.schema.actions.parts
        return parts if self.is_given else [each.output for each in self.program.outputs]

    @cached_property
    def outputs(self) -> list[dict[str, Any]]:
        """Each list of rules, with some cases for and against each rule."""
        coverages = [each for each in coverages_of(self.fitted) if self.is_given or has_rules(each.rules)]
        return [
            {"name": each.rules.output, "title": each.rules.title, "rules": self._rules(each)}
            for each in coverages
        ]

    @property
    def cited(self) -> list[Cited]:
        rules = (rule for output in self.outputs for rule in output["rules"])
        return [case for rule in rules for kind in rule["kinds"] for case in kind["cases"]]

    @property
    def sections(self) -> list[dict[str, Any]]:
        """The program's own blocks, named cues and modes. A machine's table is left to its drawing."""
        names = self.program.names
        drawn = [(name, cue) for name, cue in self.program.cues if cue.operator is machines.machine]
        others = [each for each in self.program.cues if each not in drawn]
        sections = [*self.program.blocks, *cue_sections(others, names)]
        if drawn:
            lines = [f"{name} = machine({text_of(cue.inputs[0], names)}, …)" for name, cue in drawn]
            sections.append([CUES_HEADING, *lines])
        return [
            {
                "heading": heading,
                "lines": [clipped(each.removeprefix(INDENT), _LONGEST_LINE) for each in lines],
            }
            for heading, *lines in sections
        ]

    @cached_property
    def constants(self) -> list[dict[str, str]]:
        """Each constant with the values that would fit the runs as well."""
        return [
            {
                "text": clipped(each.text, 120),
                "value": _number(each.value),
                "range": _range(each.low, each.high),
            }
            for each in constants_of(replays(self.program.outputs, self.fitted.cases), self.program.names)
        ]

    def _rules(self, coverage: Coverage) -> list[dict[str, Any]]:
        names = self.program.names
        shown = []
        for place, rule in enumerate(coverage.counted().rules):
            kinds = []
            for is_against in (False, True):
                cases = coverage.cases[(coverage.places == place) & (coverage.is_against == is_against)]
                if len(cases):
                    chosen = dict.fromkeys([_telling(cases), *cases[spaced(len(cases), _LISTED)].tolist()])
                    kinds.append({"is_against": is_against, "cases": list(map(self._cited, chosen))})
            is_name = not isinstance(rule.result, Cue | Learn)
            shown.append(
                {
                    "result": rule.result_text(names),
                    "action": label(rule.result) if is_name and self._is_named(coverage.rules) else None,
                    "condition": rule.condition_text(names),
                    "cases": rule.cases,
                    "against": rule.against,
                    "kinds": kinds,
                }
            )
        return shown

    def _is_named(self, rules: RuleList) -> bool:
        return rules.output in self.fitted.schema.actions.named_outputs

    def _cited(self, case: int) -> Cited:
        run, step = self.fitted.archive.locate(case)
        return Cited(self.names[self.fitted.archive.names[run]], step)


def has_rules(rules: RuleList) -> bool:
    """Whether a list has any rule but a line for a learned model."""
    return not all(isinstance(each.result, Learn) for each in rules.rules)


def _telling(cases: np.ndarray) -> int:
    """A case at which the rule begins to apply, from the middle of those."""
    beginnings = cases[np.diff(cases, prepend=-2) > 1]
    return int(beginnings[len(beginnings) // 2])


def _range(low: float | None, high: float | None) -> str:
    if low is None:
        return "any value" if high is None else f"up to {_number(high)}"
    if high is None:
        return f"{_number(low)} or more"
    return f"only {_number(low)}" if low == high else f"{_number(low)} to {_number(high)}"


def _number(value: float) -> str:
    return literal_text(float(f"{value:.7g}"))
