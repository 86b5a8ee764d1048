"""A program's rules, each with the recorded steps at which it applies."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from watchlearn.clone.fitted import Fitted

Step = tuple[str, int]  # a run's name, and a step in it from 0


@dataclass(frozen=True)
class RuleCases:
    """One rule of a clone's program. One that never applies has no steps of either kind."""

    output: str
    text: str
    agreeing: list[Step] = field(repr=False)
    against: list[Step] = field(repr=False)


def rule_cases(fitted: Fitted) -> list[RuleCases]:
    program = fitted.model.program()
    if program is None:
        return []
    found = []
    for rules, cases, places, is_against, _ in fitted.model.coverage():
        for place, rule in enumerate(rules.rules):
            agreeing = _steps(fitted, cases[(places == place) & ~is_against])
            against = _steps(fitted, cases[(places == place) & is_against])
            found.append(RuleCases(rules.title, rule.text(program.names), agreeing, against))
    return found


def _steps(fitted: Fitted, cases: np.ndarray) -> list[Step]:
    archive = fitted.archive
    runs = archive.starts.searchsorted(cases, side="right") - 1
    names = map(archive.names.__getitem__, runs.tolist())
    return list(zip(names, (cases - archive.starts[runs]).tolist(), strict=True))
