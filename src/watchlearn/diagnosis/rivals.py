"""Another program that fits the runs as well, with an input that would tell the two apart."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from watchlearn.diagnosis.finding import Finding
from watchlearn.diagnosis.result import RivalProgram
from watchlearn.induction.fitting.fitter import beginnings
from watchlearn.programs.meanings import Meanings
from watchlearn.programs.naming import named
from watchlearn.programs.operators import log
from watchlearn.programs.printer import written_parts
from watchlearn.programs.signals import Signals
from watchlearn.runs.arrays import Arrays

_STEPS = 10_000
_TRIES = 4
_SHOWN_STEPS = 5


def rival_of(finding: Finding, cases: Arrays) -> RivalProgram | None:
    """None unless there is such a program, and the two part where the columns are from different times."""
    if not finding.rival or cases.sets:
        return None
    lists = finding.leading.written, finding.rival.written
    target = finding.validator.sample.target
    cases = beginnings(cases, _STEPS)
    random = np.random.default_rng(0)
    answers = [each.as_cues(target.meaning, Meanings(cases.schema))[1] for each in lists]
    read = [each for each in cases.schema.features if log.feature(each.name) in set(written_parts(answers))]
    for _ in range(_TRIES):
        columns = tuple(np.roll(each, random.integers(len(cases))) for each in cases.columns)
        signals = Signals.of(replace(cases, columns=columns))
        own, other = signals.stacked(answers).astype(int)
        if len(steps := np.flatnonzero(own != other)):
            step = int(steps[cases.positions[steps].argmin()])
            count = (
                min(cases.positions[step] + 1, _SHOWN_STEPS) if any(each.remembers for each in answers) else 1
            )
            observations = [
                {
                    each.name: signals.meanings.decode(
                        log.feature(each.name), signals[log.feature(each.name)][at]
                    )
                    for each in read
                }
                for at in range(step + 1 - count, step + 1)
            ]
            text = str(named(lists[1:], cases.schema.names))
            return RivalProgram(text, observations, target.values[own[step]], target.values[other[step]])
    return None
