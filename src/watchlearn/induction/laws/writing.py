"""A law as rules, with round constants."""

from __future__ import annotations

import numpy as np

from watchlearn.induction.fitting.candidates import domains_of
from watchlearn.induction.fitting.margins import Margins
from watchlearn.induction.fitting.problem import Problem
from watchlearn.induction.fitting.rounding import rounded
from watchlearn.induction.fitting.scores import NumberScore
from watchlearn.induction.laws.problem import LawProblem, filled, sketch_of
from watchlearn.induction.laws.tidying import is_number, tidy
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic, counters, logic
from watchlearn.programs.program import Rule, RuleList


def finished(cue: Cue, whole: LawProblem) -> Cue:
    """A formula whose constants are fitted to all the rows, and are then as round as those allow."""
    with np.errstate(all="ignore"):
        cue = whole.fitted(whole.scored(cue)).cue
    sketch, setting = sketch_of(cue)
    if not len(setting):
        return cue
    score = NumberScore(RuleList("", (Rule(sketch),)), whole.numbers, whole.rows, whole.period)
    problem = Problem(whole.signals, [score], Margins(whole.meanings))
    best = rounded(problem, domains_of(problem.cues, problem.sites, whole.meanings), problem.outcome(setting))
    return tidy(tidy(filled(cue, best.setting)).rewritten(_with_factor_outside))


def _with_factor_outside(cue: Cue) -> Cue:
    """`2 * total(x)` for `total(2 * x)`, so that the total keeps the unit of what it adds up."""
    match cue:
        case Cue(counters.total, (Cue(arithmetic.product, (factor, added)), reset)) if is_number(factor):
            return arithmetic.product(factor, counters.total(added, reset))
    return cue


def rules_of(cue: Cue, typical: float) -> tuple[Rule, ...]:
    """A formula's outer choices as rules. The number is `typical` where an input is missing."""
    if cue.operator is arithmetic.choice:
        event, value, other = cue.inputs
        return Rule(value.constants[0] if is_number(value) else value, event), *rules_of(other, typical)
    return (Rule(cue.constants[0]),) if is_number(cue) else (Rule(cue), Rule(typical))


def formula_of(law: RuleList) -> Cue:
    """The reverse of `rules_of`."""
    results = [
        each.result if isinstance(each.result, Cue) else arithmetic.number(float(each.result or 0))
        for each in law.rules
    ]
    count = next(place for place, each in enumerate(law.rules, 1) if each.condition is logic.ALWAYS)
    return arithmetic.first_of([each.condition for each in law.rules[:count]], results[:count])
