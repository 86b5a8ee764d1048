"""Weighted sums of numbers, for experts whose boundaries are slanted, as a PID controller's are.

A tree follows a slanted boundary only in steps. Without blends, its mistakes there would pass for memory.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn.induction.search.judge import Verdict
from watchlearn.programs.cue import Cue

_MAX_TERMS = 10
_MAX_ROWS = 3_000
_RIDGE = 0.01


def slanted(verdict: Verdict, more: Sequence[Cue] = ()) -> Verdict:
    """The verdict with blends of its numbers and some more, where they help."""
    if verdict.settled:
        return verdict
    judge = verdict.judge
    columns = [*more, *(verdict.columns[f] for f in verdict.fitted[0].used()), *verdict.columns]
    columns = [part for cue in columns for part in (cue.inputs if cue.operator == "blend" else [cue])]
    numbers = [c for c in columns if judge.column(c).distinct > 4 and not judge.column(c).nominal]
    for blend in _blends(verdict, numbers, 1 if more else 3):
        better = judge((*verdict.cues, blend))
        verdict = better if better.beats(verdict) else verdict
    return verdict


def _blends(verdict: Verdict, numbers: Sequence[Cue], most: int) -> Iterator[Cue]:
    """For the pairs of actions that the tree confuses most, the direction that best parts them."""
    judge, numbers = verdict.judge, [cue for cue in dict.fromkeys(numbers) if cue.operator != "blend"]
    if len(numbers := numbers[:_MAX_TERMS]) < 2:
        return
    values = np.nan_to_num(np.array([judge.sample.signal(cue)[judge.rows] for cue in numbers], np.float64)).T
    for a, b in verdict.confused[:most]:
        rows = np.flatnonzero((judge.labels == a) | (judge.labels == b))
        rows = rows[:: 1 + len(rows) // _MAX_ROWS]
        terms = np.flatnonzero(values[rows].std(axis=0) > 0)
        # A second fit leaves out the terms that the first found to be noise.
        for _ in range(2):
            if len(terms) > 1:
                factors, sureness = _logistic(values[np.ix_(rows, terms)], judge.labels[rows] == a)
                terms, factors = terms[sureness > 2.5], factors[sureness > 2.5]
        if len(terms) > 1:
            factors = factors / factors[np.abs(factors).argmax()]
            yield Cue("blend", tuple(numbers[i] for i in terms), tuple(float(f"{f:.4g}") for f in factors))


def _logistic(values: np.ndarray, wanted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Logistic regression's factors, and each in standard errors, which scikit-learn does not give."""
    scale = values.std(axis=0)
    design = np.column_stack([(values - values.mean(axis=0)) / scale, np.ones(len(values))])
    factors, ridge = np.zeros(design.shape[1]), _RIDGE * np.eye(design.shape[1])
    for _ in range(14):
        chances = (1 + np.tanh(design @ factors / 2)) / 2
        spread = np.linalg.inv((design.T * (chances * (1 - chances))) @ design + ridge)
        factors += spread @ (design.T @ (wanted - chances) - ridge @ factors)
    return factors[:-1] / scale, (np.abs(factors) / np.sqrt(np.abs(np.diag(spread))))[:-1]
