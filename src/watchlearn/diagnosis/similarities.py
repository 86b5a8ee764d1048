"""The paper's similarities on a search's held-out rows, for comparison."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.learners.auto.plan import NeighbourPlan
from watchlearn.programs.cue import Cue
from watchlearn.runs.arrays import Arrays

SPECS = ("reactive:neighbours=5", "tb", "k-ordered", "k-unordered", "ordered", "unordered", "weighted")
_WORK = 20_000_000  # queries times cases, where an object counts as several cases
_OBJECT_WORK = 8
_QUERIES = 500
_LEAST_QUERIES = 170  # from one stretch


def held_out_votes(
    validator: CrossValidator, used: Sequence[Cue]
) -> Iterator[tuple[NeighbourPlan, np.ndarray]]:
    """Each similarity's vote at the validator's rows, on the features that the `used` cues read.

    Retrieval is quadratic, so only some rows of one fold are asked; the others are NaN.
    """
    sample = validator.sample
    read = {
        part.constants[0] for cue in used for part in cue.parts() if part.operator.source and part.constants
    }
    read &= set(sample.cases.schema.names)
    weights = {name: float(name in read or not read) for name in sample.cases.schema.names}
    cases = _with_labels(sample.as_cases(), sample.labels)
    held = sample.folds == sample.folds[validator.rows[0]]
    stored = np.flatnonzero(~held)[: _WORK // (_QUERIES * _work_per_case(cases, weights))]
    asked = _asked(sample.starts, held & sample.counted)
    if not sample.counted[stored].any() or not len(asked):
        return
    breaks = np.flatnonzero((np.diff(stored) > 1) | np.isin(stored[1:], sample.starts)) + 1
    train = cases.part(stored, np.r_[0, breaks, len(stored)])
    for spec in SPECS:
        plan = NeighbourPlan(spec, weights)
        predictions = plan.recipe("nearest").learn(train).predict(cases, asked, parameters=False)
        votes = np.full((len(cases), validator.n_classes), np.nan)
        votes[asked] = predictions.decision.probabilities[:, validator.classes]
        yield plan, votes[validator.rows]


def _with_labels(cases: Arrays, labels: np.ndarray) -> Arrays:
    """The cases without numbers, and with the labels for names if those are not the actions' own."""
    actions = replace(cases.schema.actions, parameters=(), kinds=())
    if not np.array_equal(labels, cases.labels):
        keys = tuple((label,) for label in range(labels.max() + 1))
        actions = replace(actions, naming=("label",), keys=keys, name_columns={})
        codes = labels.astype(cases.labels.dtype)
        cases = replace(cases, done=codes, labels=codes)
    none = np.empty((len(cases), 0))
    return replace(
        cases, schema=replace(cases.schema, actions=actions), done_parameters=none, label_parameters=none
    )


def _work_per_case(cases: Arrays, weights: dict[str, float]) -> int:
    sets = zip(cases.schema.sets, cases.sets, strict=True)
    return 1 + _OBJECT_WORK * sum(len(rows) for each, (_, rows) in sets if weights[each.name]) // len(cases)


def _asked(starts: np.ndarray, is_held_out: np.ndarray) -> np.ndarray:
    """About `_QUERIES` held-out steps: the first ones of each stretch, since a query reads all before it."""
    stretches = [first + np.flatnonzero(is_held_out[first:stop]) for first, stop in pairwise(starts.tolist())]
    stretches = [each for each in stretches if len(each)]
    most = max(_QUERIES // max(len(stretches), 1), _LEAST_QUERIES)
    return np.concatenate([np.empty(0, np.int64), *(each[:most] for each in stretches)])[:_QUERIES]
