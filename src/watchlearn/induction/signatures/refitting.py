"""The constants of the blocks that some rules test, fitted again together with the bounds on them."""

from __future__ import annotations

from dataclasses import replace
from functools import reduce

import numpy as np

from watchlearn.induction.fitting.candidates import domains_of
from watchlearn.induction.fitting.local_search import LocalSearch
from watchlearn.induction.fitting.margins import Margins
from watchlearn.induction.fitting.problem import Problem
from watchlearn.induction.fitting.rounding import rounded
from watchlearn.induction.fitting.scores import NameScore
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.writing import written
from watchlearn.induction.signatures.calls import Sketch, opened
from watchlearn.induction.signatures.entrant import CONSTANT_NATS, INSTRUCTION_WORK
from watchlearn.programs.cue import Cue
from watchlearn.programs.forms import Call
from watchlearn.programs.holes import Hole, Site
from watchlearn.programs.operators import logic
from watchlearn.programs.program import Rule, RuleList

_TRIES = 3  # local searches: from the present constants, and then with some drawn again
_MOST_WORK = 500_000  # of those together. Taking one optional constant out gets half as much
_DIGITS = (17, 2, 1)  # to which all constants are rounded at once
_SCORING = 2.5  # times the work of computing the rules


def refitted(rules: DecisionList, rival: DecisionList, random: np.random.Generator) -> list[Cue]:
    """Each block that a list reads, with the constants at which the list errs least, and with rounder ones.

    There are none if that mends next to nothing, and the list still errs clearly more than a rival.
    """
    table = rules.table
    if rules.errors > table.settings.slip_share * table.size:
        return []  # the rules must change first
    calls = dict.fromkeys(part for cue in rules.cues for part in cue.parts() if isinstance(part.form, Call))
    sketches: dict[Cue, Sketch] = {}
    values: dict[Site, float] = {}
    for line, call in enumerate(calls, 1):
        assert isinstance(call.form, Call)
        sketches[call], setting = opened(call.form, table.settings.blocks, line)
        values |= zip(sketches[call].sites, setting, strict=True)
    if not values or (rules.wrong and not _fit(rules, rival, sketches, values, random)):
        return []
    cues = []
    for digits in _DIGITS:  # a bound on the block may have to move with them, which the rules see to
        filled = {
            call: each.filled([float(f"{values[site]:.{digits}g}") for site in each.sites])
            for call, each in sketches.items()
        }
        cues += [reduce(lambda own, pair: own.replaced(*pair), filled.items(), cue) for cue in rules.cues]
    return [cue for cue in dict.fromkeys(cues) if cue not in rules.cues]


def _fit(
    rules: DecisionList,
    rival: DecisionList,
    sketches: dict[Cue, Sketch],
    values: dict[Site, float],
    random: np.random.Generator,
) -> bool:
    """Improve the values of the calls' holes in place. Returns whether the new ones are worth a try."""
    table = rules.table
    problem = _problem_of(rules, sketches, values)
    if not problem.sites:
        return False
    domains = domains_of(problem.cues, problem.sites, table.sample.meanings)
    most_work = _MOST_WORK / (_SCORING * INSTRUCTION_WORK)
    search = LocalSearch(problem, domains, random, most_work)
    best = search.improved(np.array([values[site] for site in problem.sites]))
    for _ in range(_TRIES - 1):
        is_unsure = not search.leaves_slips(best) or (len(best.wrong) and not table.slip_rate)
        if is_unsure and problem.work < most_work:
            best = min(best, search.improved(search.shaken(best.setting)), key=lambda each: each.loss)
    usual = {
        site: value
        for each in sketches.values()
        for site, value in zip(each.sites, each.defaults.values(), strict=True)
    }
    defaults = np.array([usual.get(site, np.nan) for site in problem.sites])
    plain = problem.outcome(np.where(np.isnan(defaults), best.setting, defaults))
    best = plain if plain.loss <= best.loss else best
    for place, value in enumerate(defaults.tolist()):
        # An optional constant may only make up for a wrong value of another.
        if not np.isnan(value) and best.setting[place] != value:
            held = [*domains[:place], replace(domains[place], least=value, most=value), *domains[place + 1 :]]
            start = np.where(np.arange(len(held)) == place, value, best.setting)
            found = LocalSearch(problem, held, random, problem.work + most_work / 2).improved(start)
            if found.loss <= best.loss + CONSTANT_NATS:
                best, domains = found, held
    few = table.settings.least_support
    is_worth_a_try = len(best.wrong) <= max(rival.errors + few, rules.errors - few)
    if is_worth_a_try:
        problem.smooth = []  # to let the other holes make up for each rounded one would take seconds
        values |= zip(problem.sites, rounded(problem, domains, best).setting.tolist(), strict=True)
    table.budget.spend(_SCORING * INSTRUCTION_WORK * problem.work)
    return is_worth_a_try


def _problem_of(rules: DecisionList, sketches: dict[Cue, Sketch], values: dict[Site, float]) -> Problem:
    """A list with holes in its calls and in the bounds on them. The bounds are added to `values`."""

    def with_holes(part: Cue) -> Cue:
        if part.operator in logic.OPPOSITES and any(each.form for each in part.parts()):
            site = Site(0, -1 - len(values))
            values[site] = part.constants[0]
            return part.with_constant(0, Hole(site))
        return sketches[part].cue if part in sketches else part

    own = written(rules)
    sketched = RuleList(
        own.output, tuple(Rule(each.result, each.condition.rewritten(with_holes)) for each in own.rules)
    )
    sample = rules.table.sample
    margins = Margins(sample.meanings)
    score = NameScore(sketched, sample.target.meaning, sample.labels, rules.table.rows.steps, margins)
    return Problem(sample.signals, [score], margins)
