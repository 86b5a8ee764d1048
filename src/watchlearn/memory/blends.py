"""Weighted sums of numbers, for experts whose boundaries are slanted, as a PID controller's are.

A tree follows a slanted boundary only in steps. Without blends, its mistakes there would pass for memory.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from watchlearn.memory.cue import Cue
from watchlearn.memory.judge import Verdict

_MAX_TERMS = 10
_MAX_ROWS = 3_000
_RIDGE = 0.01


def blends(verdict: Verdict, numbers: Sequence[Cue], most: int) -> Iterator[Cue]:
    """For the pairs of actions that the tree confuses most, the direction that best parts them."""
    judge, numbers = verdict.judge, [cue for cue in dict.fromkeys(numbers) if cue.operator != "blend"]
    if len(numbers := numbers[:_MAX_TERMS]) < 2:
        return
    values = np.nan_to_num(np.array([judge.sample.signal(cue)[judge.rows] for cue in numbers], np.float64)).T
    for a, b in _confused(verdict)[:most]:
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


def _confused(verdict: Verdict) -> list[tuple[int, int]]:
    """Pairs of labels by how much loss lies in the leaves that they share, or in leaves side by side."""
    judge, (tree, leaves) = verdict.judge, verdict.fitted
    twins = (leaves + 1) // 2
    loss, held = np.zeros((2, len(tree.columns) // 2 + 1, judge.names))
    np.add.at(loss, (twins, judge.labels), verdict.losses)
    np.add.at(held, (twins, judge.labels), 1)
    shared = loss.T @ (held / np.maximum(held.sum(axis=1, keepdims=True), 1))
    shared = np.triu(shared + shared.T, 1)
    order = np.argsort(-shared, axis=None)[:8]
    return [divmod(int(at), judge.names) for at in order if shared.flat[at] > 0]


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
