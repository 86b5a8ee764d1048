"""The fitter: an iterated local search over the values of a sketch's holes.

Each try starts from random values, or from the best so far with a few holes drawn again. It is improved on
the beginnings of the runs, which is cheap and spares it the errors that pile up after a wrong constant, and
then on all the steps. Cues on actions read the logged past throughout.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.progress import track
from watchlearn.induction.fitting.candidates import domains_of
from watchlearn.induction.fitting.local_search import LocalSearch
from watchlearn.induction.fitting.problem import Outcome, Problem
from watchlearn.induction.target import name_targets
from watchlearn.programs.holes import Hole, Site
from watchlearn.programs.program import Program
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.columns import offsets_of

MOST_HOLES = 200
_SIZES = (1_500, 12_000, 100_000)  # steps: to start a try on, to finish it on, and to confirm the best on
_LEAST_PIECE = 100  # steps of a run's beginning, unless the run is shorter
_REPEATS = 3  # tries that must end alike, for what they leave to be taken for slips
_MOST_TRIES = 150
_WORK = 4e10  # instructions times steps times settings, at a budget of 1


class Fit(NamedTuple):
    """A value for each hole that some rule of a sketch depends on, and whether those leave only slips."""

    values: dict[Site, Any]
    explains: bool


def fit_holes(program: Program, cases: Arrays, effort: float, seed: int) -> Fit:
    """The roundest of the best values that are found for a sketch's holes.

    Args:
        effort: multiplies the work that may be spent where no setting explains the cases.
    """
    first = Problem.of(program, cases)
    if not first.sites:
        return Fit({}, True)
    if len(first.sites) > MOST_HOLES:
        raise InputError(f"The sketch has {len(first.sites):,} holes; the limit is {MOST_HOLES}. Fill some.")
    names = _names_by_hole(program, cases)
    domains = domains_of(
        first.cues, first.sites, first.signals.meanings, {site: len(each) for site, each in names.items()}
    )
    random = np.random.default_rng(seed)
    sizes = dict.fromkeys(min(size, len(cases)) for size in _SIZES)
    problems = (
        first if size == len(cases) else Problem.of(program, beginnings(cases, size), first.sites)
        for size in sizes
    )
    searches = [LocalSearch(each, domains, random) for each in problems if each.scores]
    searches = searches or [LocalSearch(first, domains, random)]
    best = _best_of_tries(searches[0], searches[min(1, len(searches) - 1)], effort)
    last = searches[-1]
    if len(searches) > 2:
        best = last.improved(best.setting)
    best = last.plainest(best)
    values = {
        site: names[site][int(value)] if site in names else int(value) if domain.is_whole else value + 0.0
        for site, domain, value in zip(first.sites, domains, best.setting.tolist(), strict=True)
    }
    return Fit(values, last.leaves_slips(best))


def beginnings(cases: Arrays, size: int) -> Arrays:
    """About so many steps, from the beginnings of runs that lie evenly apart, where every state is known."""
    lengths = np.diff(cases.starts)
    most_runs = max(size // min(_LEAST_PIECE, int(np.median(lengths))), 1)
    runs = np.unique(np.linspace(0, len(lengths) - 1, most_runs).round().astype(int))
    # Steps of weight 0 are only the past of later ones, so they are taken without being counted.
    counted = np.cumsum(cases.weights > 0)
    before = np.append(0, counted)[cases.starts[runs]]
    stops = np.minimum(counted.searchsorted(before + -(-size // len(runs))) + 1, cases.starts[runs + 1])
    steps = np.concatenate([np.arange(*each) for each in zip(cases.starts[runs], stops, strict=True)])
    return cases.part(steps, offsets_of(stops - cases.starts[runs]))


def _best_of_tries(quick: LocalSearch, whole: LocalSearch, effort: float) -> Outcome:
    """The best try. Tries end at an exact one, at a repeat of one that leaves slips, or with the work."""
    best = whole.improved(quick.improved(quick.drawn()).setting)
    repeats = 1
    for attempt in track(range(1, _MOST_TRIES), "Fitting the holes"):
        is_spent = quick.problem.work + whole.problem.work > effort * _WORK
        if best.is_exact or (whole.leaves_slips(best) and repeats >= _REPEATS) or is_spent:
            break
        start = quick.drawn() if attempt % 2 else quick.shaken(best.setting)
        found = whole.problem.outcome(quick.improved(start).setting)
        if len(found.wrong) <= 3 * len(best.wrong) + 0.02 * len(whole.problem):
            found = whole.improved(found.setting)
        allowance = whole.problem.allowance(best)
        if found.loss < best.loss - allowance:
            repeats = 1
        elif found.loss <= best.loss + allowance:
            repeats += attempt % 2
        best = min(best, found, key=lambda each: each.loss)
    return best


def _names_by_hole(program: Program, cases: Arrays) -> dict[Site, tuple[Any, ...]]:
    """The names that each hole may be which is the result of a rule for a name."""
    values = {each.name: each.values for each in name_targets(cases) if cases.schema.actions.naming}
    rules = ((each.output, rule) for each in program.outputs if each.output in values for rule in each.rules)
    return {rule.result.site: values[output] for output, rule in rules if isinstance(rule.result, Hole)}
