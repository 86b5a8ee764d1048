"""Longer laws: a term added to one part, a part multiplied by a term, or a constant for each label.

A score test picks these without a fit. It needs only how the law would follow a small change of the part.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from watchlearn.induction.laws.problem import CONSTANT_NATS, Law, has_state
from watchlearn.induction.laws.terms import Vocabulary
from watchlearn.induction.laws.tidying import is_number, is_sum
from watchlearn.induction.regression.robust import TermTest, weights_of
from watchlearn.programs.cue import Cue
from watchlearn.programs.editing import Path, part_at, put_at, walk
from watchlearn.programs.operators import arithmetic
from watchlearn.programs.operators.arithmetic import ONE, number, plus, power, product

_FOR_EACH_PART = 2  # terms, in each of the two ways
_KEPT = 9  # changes, for each scale of the errors
_CAUTION = 0.01  # of its estimate, at which a new constant starts. The first step of the fit goes the rest
_NUDGE = 1e-5
_SCREEN_WORK = 0.003  # of one term at one row


class Site(NamedTuple):
    """A part of a law, its values, and how the law follows it at each row."""

    path: Path
    part: Cue
    values: np.ndarray
    slopes: np.ndarray


Change = tuple[float, Callable[[], list[Cue]]]  # its gain less its price, and the formulas that make it


def sites_of(cue: Cue, vocabulary: Vocabulary) -> list[Site]:
    """The numbers that a formula is made of at the present step. A sum counts as a whole."""
    problem = vocabulary.problem
    whole = problem.values(cue)
    sites = []
    for path, part in walk(cue, lambda each: not (each.is_event or has_state(each))):
        parent = part_at(cue, path[:-1]) if path else ONE
        is_inner = (is_sum(part) and is_sum(parent)) or parent.operator is arithmetic.table
        is_setting = is_number(part) and (parent.operator is not arithmetic.choice) and path
        if not (part.is_event or is_inner or is_setting):
            values = np.nan_to_num(problem.values(part), posinf=0, neginf=0)
            nudge = _NUDGE * (float(np.abs(values).mean()) or 1)
            slopes = (problem.values(put_at(cue, path, plus(part, number(nudge)))) - whole) / nudge
            sites.append(Site(path, part, values, np.nan_to_num(slopes, posinf=0, neginf=0)))
    problem.budget.spend(len(sites) * (300 + 0.05 * len(problem.signals)))
    return sites


def grown(law: Law, sites: list[Site], vocabulary: Vocabulary) -> Iterator[Cue]:
    """The likeliest changes, both for the large errors and for the typical ones."""
    problem = vocabulary.problem
    residuals, slopes = law.sketch.slopes(law.setting)
    sizes = np.abs(residuals)
    for scale in (2 * sizes.mean(), np.median(sizes)):
        test = TermTest(-residuals, slopes, weights_of(residuals, max(scale, problem.deviations.rounding)))
        changes = [each for site in sites for each in _changes(law.cue, site, test, vocabulary)]
        changes.sort(key=lambda each: -each[0])
        yield from (cue for _, make in changes[:_KEPT] for cue in make())


def _changes(cue: Cue, site: Site, test: TermTest, vocabulary: Vocabulary) -> Iterator[Change]:
    terms = vocabulary.terms
    ways = [(_multiplied, site.slopes * site.values)]
    if not (site.path and is_sum(part_at(cue, site.path[:-1]))):
        ways.append((_added, site.slopes))
    for way, times in ways:
        vocabulary.problem.budget.spend(_SCREEN_WORK * terms.values.size)
        gains, factors = test.of(terms.values, terms.squares, times)
        for place in np.argsort(terms.prices - gains)[:_FOR_EACH_PART].tolist():
            if factors[place]:
                change = partial(way, cue, site, terms.cues[place], _CAUTION * float(factors[place]))
                yield float(gains[place] - terms.prices[place]), change
        for key in vocabulary.keys:
            labels = vocabulary.labels(key)
            flags = np.array(list(labels.values()), float)
            gain = float(test.of(flags, flags, times)[0].sum())
            price = vocabulary.problem.nat_share * (CONSTANT_NATS * len(labels) + 4)
            yield gain - price, partial(_by_label, cue, site, key, list(labels), way is _added)


def _added(cue: Cue, site: Site, term: Cue, factor: float) -> list[Cue]:
    return [put_at(cue, site.path, plus(site.part, product(number(factor), term)))]


def _multiplied(cue: Cue, site: Site, term: Cue, factor: float) -> list[Cue]:
    """To first order these are all alike, so each is fitted."""
    if term.is_event:
        others = [arithmetic.choice(term, number(1 + factor), ONE)]
    elif term.operator is arithmetic.log:
        others = [power(*term.inputs, number(factor))]
    else:
        exponents = (1.0, -1.0) if term.inputs else (1.0, -1.0, 0.5, -0.5)
        others = [power(plus(ONE, product(number(factor / p), term)), number(p)) for p in exponents]
        others += [term, arithmetic.exp(product(number(factor), term))] * (not term.inputs)
    return [put_at(cue, site.path, product(site.part, each)) for each in others]


def _by_label(cue: Cue, site: Site, key: Cue, labels: list[object], is_added: bool) -> list[Cue]:
    start = _NUDGE if is_added else 1 + _NUDGE
    table = arithmetic.table(key, tuple((label, start) for label in labels))
    return [put_at(cue, site.path, (plus if is_added else product)(site.part, table))]
