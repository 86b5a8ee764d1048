"""The paper's similarities as entries in `auto`'s contest."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from watchlearn.induction.search.judge import Verdict
from watchlearn.learners import spec as specs
from watchlearn.learners.auto.plan import Plan
from watchlearn.learners.neighbours.case_based import CaseBased
from watchlearn.runs.arrays import Arrays

SPECS = ("reactive:neighbours=5", "tb", "k-ordered", "k-unordered", "ordered", "unordered", "weighted")
_WORK = 20_000_000  # queries times cases, where an object counts as several cases
_OBJECT = 8
_QUERIES = 500
_STRETCH = 170  # queries from one run, unless they are needed to make up the number


def paper_recipe(plan: Plan, adapt: str = "validated") -> CaseBased:
    name, options = specs.parse(plan.spec)
    return CaseBased.of(name, options | {"weights": plan.weights, "ties": "all", "adapt": adapt})


def answers(best: Verdict) -> Iterator[tuple[Plan, np.ndarray]]:
    """Each similarity's vote for the judge's rows, on the features that mattered to the best verdict.

    Retrieval is quadratic, so only the beginnings of some held-out runs are asked; the other rows are NaN.
    """
    judge, sample = best.judge, best.judge.sample
    parts = [part for f in best.fitted[0].used() for part in best.columns[f].parts()]
    used = {
        part.constants[0]
        for part in parts
        if part.operator in ("feature", "seen", "nearest", "least", "most")
    }
    weights = {name: float(name in used or not used) for name in sample.schema.names}
    cases = _named(sample.cases.part(sample.steps, sample.starts), sample.labels)
    held = sample.folds == sample.folds[judge.rows[0]]
    stored = np.flatnonzero(~held)[: _WORK // (_QUERIES * _size(cases, weights))]
    if not sample.counted[stored].any():
        return
    breaks = np.flatnonzero((np.diff(stored) > 1) | np.isin(stored[1:], sample.starts)) + 1
    train, names = cases.part(stored, np.r_[0, breaks, len(stored)]), np.unique(sample.labels[judge.rows])
    queries = [(a, cases.part(np.arange(a, b), np.array([0, b - a]))) for a, b in _asked(sample.starts, held)]
    for spec in SPECS:
        plan, shares = Plan(spec=spec, weights=weights), np.full((len(cases), judge.names), np.nan)
        model = paper_recipe(plan, "nearest").learn(train)
        for first, query in queries:
            shares[first : first + len(query)] = model.predict(query).decision.probabilities[:, names]
        shares[~held] = np.nan
        yield plan, shares[judge.rows]


def _named(cases: Arrays, labels: np.ndarray) -> Arrays:
    """The cases with no parameters, and with the labels for names if they are finer than the actions' own."""
    actions, none = replace(cases.schema.actions, parameters=(), kinds=()), np.empty((len(cases), 0))
    if not np.array_equal(labels, cases.labels):
        actions = replace(actions, keys=tuple((label,) for label in range(labels.max() + 1)))
        cases = replace(cases, done=labels.astype(cases.done.dtype), labels=labels.astype(cases.labels.dtype))
    schema = replace(cases.schema, actions=actions)
    return replace(cases, schema=schema, done_parameters=none, label_parameters=none)


def _size(cases: Arrays, weights: dict[str, float]) -> int:
    """What it costs to compare with one case."""
    sets = zip(cases.schema.sets, cases.sets, strict=True)
    return 1 + _OBJECT * sum(len(rows) for each, (_, rows) in sets if weights[each.name]) // len(cases)


def _asked(starts: np.ndarray, held: np.ndarray) -> Iterator[tuple[int, int]]:
    runs = [(a, b) for a, b in pairwise(starts.tolist()) if held[a]]
    left = _QUERIES
    for first, stop in runs:
        if left > 0:
            yield first, (stop := min(stop, first + max(_QUERIES // len(runs), _STRETCH)))
            left -= stop - first
