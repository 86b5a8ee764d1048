"""`first_errors`: how well a person's rules repeat the runs of their clone, and where to revise them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from watchlearn._base.messages import counted
from watchlearn.clone.clone import Clone, fitted_of
from watchlearn.diagnosis.checking.check import check
from watchlearn.diagnosis.checking.result import Departure
from watchlearn.diagnosis.checking.written import WrittenRules
from watchlearn.induction.fitting.local_search import SLIPS
from watchlearn.induction.fitting.scores import tolerance_of


@dataclass(frozen=True)
class FirstErrors:
    """The steps at which written rules differ from the expert. A number may be off by 1% of its range.

    Attributes:
        wrong: how many of the `steps` do.
        errors: the first stretch of them in each run that has one.
    """

    steps: int
    wrong: int
    errors: list[Departure]

    @property
    def explains(self) -> bool:
        """Whether the errors are few enough to be the expert's slips."""
        return self.wrong <= SLIPS * self.steps

    @property
    def summary(self) -> str:
        steps = counted(self.steps, "step")
        if not self.wrong:
            return f"The rules err at none of {steps}."
        verdict = "Those may be slips." if self.explains else "They do not explain this log."
        return f"The rules err at {self.wrong:,} of {steps}, in {counted(len(self.errors), 'run')}. {verdict}"

    def to_dict(self) -> dict[str, Any]:
        shown = ("run", "step", "output", "expected", "happened", "rule")
        errors = [{name: own[name] for name in shown} for own in map(Departure.to_dict, self.errors)]
        return {"explains": self.explains, "steps": self.steps, "wrong": self.wrong, "errors": errors}


def first_errors(clone: Clone) -> FirstErrors:
    """Where the rules that a person wrote for a clone first err in each of its training runs.

    Log odds make no errors, and what a program leaves open is not judged.
    """
    fitted = fitted_of(clone)
    cases = fitted.cases
    if not WrittenRules(fitted).cues:
        return FirstErrors(int(np.count_nonzero(cases.weights)), 0, [])
    numbers = zip(cases.schema.actions.parameters, cases.label_parameters.T, strict=True)
    tolerance = {name: tolerance_of(each[np.isfinite(each)]) for name, each in numbers}
    found = check(clone, clone.runs, strict=True, tolerance=tolerance or None)
    firsts: dict[str, Departure] = {}
    for each in found.departures:
        firsts.setdefault(each.run, each)
    return FirstErrors(found.steps, sum(each.unlikely for each in found.departures), list(firsts.values()))
