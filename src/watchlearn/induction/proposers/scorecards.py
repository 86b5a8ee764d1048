"""Scorecards: a few points for each test that holds, as in a medical score or a vote of three in five."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn.induction.proposer import Proposal, Proposer
from watchlearn.induction.round import Posed, Round, Sides
from watchlearn.induction.rules.decision_list import DecisionList
from watchlearn.induction.rules.table import Table
from watchlearn.induction.thresholds import least_errors
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators import arithmetic
from watchlearn.programs.operators.logic import negation

_LEAST_CLAUSES = 3  # with one result and several tests, from which a list may be spelling out a score
_LEAST_VALUES = 3  # that a score reads
_MOST_EVENTS = 60
_MOST_PATTERNS = 1_500
_MOST_POINTS = 12
_ERROR_POINTS = 1.0  # what it costs that one row is one point on the wrong side
_FEWER = 0.5  # of the errors of unsolved rules, that a score may leave
_PATTERN_WORK = 60


class Scorecards(Proposer):
    """Rules need a clause for each combination of tests that reaches a score's bound."""

    name = "scorecards"
    work = 70_000
    needs_memory = False

    def __init__(self) -> None:
        self._posed = Posed()

    def propose(self, now: Round) -> Iterator[Proposal]:
        events = _events(now.rules)
        for sides in _contrasts(now.rules):
            if self._posed.is_new(frozenset(events), sides) and (score := _score(now.rules, events, sides)):
                yield Proposal([score], now.rules.emptied())
                yield Proposal([score])


def _contrasts(rules: DecisionList) -> Iterator[Sides]:
    """Each label that takes many clauses, against the other rows that get as far."""
    table = rules.table
    for label in range(len(table.labelled)):
        places = [place for place, clause in enumerate(rules.clauses) if clause.result == label]
        if sum(len(rules.clauses[place].tests) > 1 for place in places) >= _LEAST_CLAUSES:
            rows = rules.reaching[places[0]]
            yield rows & table.labelled[label], rows & ~table.labelled[label]


def _events(rules: DecisionList) -> list[Cue]:
    """The list's tests, and the terms of any score that it has. Each is turned to hold at the fewer rows."""
    table = rules.table
    terms = [term for cue in filter(arithmetic.is_score, rules.cues) for _, term in arithmetic.terms_of(cue)]
    tests = [each for each in rules.tests if not arithmetic.is_score(table.test(each).value)]
    by_rows: dict[int, Cue] = {}
    for event in (*terms, *tests):
        is_common = 2 * table.test(event).holds.bit_count() > table.size
        rare = negation(event) if is_common else event
        by_rows.setdefault(table.test(rare).holds, rare)
    return list(by_rows.values())[:_MOST_EVENTS]


def _score(rules: DecisionList, events: Sequence[Cue], sides: Sides) -> Cue | None:
    """The sum of the fewest points that tells two sides apart, if it does so as well as some rules."""
    table = rules.table
    if len(events) < _LEAST_VALUES:
        return None
    rows = sides[0] | sides[1]
    columns = [table.flags(each) for each in (sides[0], *(table.test(event).holds for event in events))]
    patterns, counts = np.unique(np.column_stack(columns)[table.places(rows)], axis=0, return_counts=True)
    kept = np.argsort(-counts, kind="stable")[:_MOST_PATTERNS]
    table.budget.spend(_PATTERN_WORK * len(kept))
    points = least_points(patterns[kept, 1:], patterns[kept, 0], counts[kept])
    points *= np.sign(points.sum()) or 1
    terms = [
        (abs(own), each if own > 0 else negation(each)) for own, each in zip(points, events, strict=True)
    ]
    terms = sorted((pair for pair in terms if pair[0]), key=lambda pair: _place_of(table, pair[1]))
    if (
        len({table.test(event).value for _, event in terms}) < _LEAST_VALUES
        or max(abs(points)) > _MOST_POINTS
    ):
        return None
    score = arithmetic.linear(terms)
    contrast = table.contrast(*sides)
    (errors,) = least_errors(table.sample.signals[score][None, contrast.steps], contrast.wanted)
    # Steps can follow any curve a little better than rules do, so unsolved rules must be beaten clearly.
    allowed = (rules.wrong & rows).bit_count() * (1 if rules.is_solved else _FEWER)
    return score if errors <= allowed + table.slip_rate * len(contrast.steps) else None


def _place_of(table: Table, event: Cue) -> tuple[str, int]:
    """The order of a score's terms: by their value, and then from the mildest test on."""
    test = table.test(event)
    return repr(test.value), -test.holds.bit_count()


def least_points(holds: np.ndarray, wanted: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Whole points for some events, with which the wanted patterns score at least one more than the others.

    This is the linear relaxation of SLIM (Ustun and Rudin, 2016). It minimises the points and the shortfalls.

    Args:
        holds: whether each event holds, as (patterns, events).
        counts: the rows that have each pattern.
    """
    from scipy import optimize, sparse

    n_events = holds.shape[1]
    signs = np.where(wanted, -1.0, 1.0)[:, None]
    # The unknowns are the points gained and lost for each event, the bound, and each pattern's shortfall.
    scores = signs * np.column_stack([holds, -1.0 * holds, -np.ones(len(holds))])
    solved = optimize.linprog(
        np.concatenate([np.ones(2 * n_events), [0], _ERROR_POINTS * np.sqrt(counts)]),
        A_ub=sparse.hstack([sparse.csr_array(scores), -sparse.eye_array(len(holds))]),
        b_ub=np.full(len(holds), -0.5),
        bounds=[(0, None)] * (2 * n_events) + [(None, None)] + [(0, None)] * len(holds),
    )
    return np.rint(solved.x[:n_events] - solved.x[n_events : 2 * n_events])
