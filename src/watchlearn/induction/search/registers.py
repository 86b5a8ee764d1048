"""Registers as candidate cues: the contrasts that a result's errors pose, for the solver."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np

from watchlearn.induction.contrast import Contrast
from watchlearn.induction.search.cross_validation import CrossValidator, CVResult
from watchlearn.induction.search.vocabulary import Vocabulary
from watchlearn.induction.solvers.registers import RegisterSolver
from watchlearn.induction.solvers.registers.thresholds import count_errors
from watchlearn.programs.cue import Cue

_CONTRASTS = 2  # of one round
_ATTEMPTS = 2  # at one pair of labels, each with another cue to improve on
_LEAST_ERRORS = 8  # between two labels, where they are contested
_CONTESTED = 0.04  # the share of a leaf's rows with one of two labels that each must have, to be no slips
_WASTE = 0.1  # the share of the budget that contrasts without a helpful register may take
_HELPFUL = 0.5  # of a result's errors in a contrast, that a register may leave

Pair = tuple[int, int]


@dataclass
class _Solved:
    """The registers of each contrast that a search has posed, and the share of its budget spent in vain."""

    registers: dict[tuple[Pair, Cue | None], list[Cue]] = field(default_factory=dict)
    waste: float = 0.0


_SOLVED: WeakKeyDictionary[CrossValidator, _Solved] = WeakKeyDictionary()


def registers_for(
    validator: CrossValidator, base: CVResult, vocabulary: Vocabulary, with_actions: bool
) -> list[tuple[Cue, ...]]:
    """Registers for what a result leaves unexplained. Those in one tuple are to be tried together."""
    solved = _SOLVED.setdefault(validator, _Solved())
    budget = validator.budget
    solver = RegisterSolver(vocabulary, vocabulary.values, vocabulary.salient, budget)
    best = []
    for pair, contrast, errors in islice(_contrasts(validator, base), _CONTRASTS):
        attempts = Counter(posed for posed, _ in solved.registers)[pair]
        if (pair, contrast.tested) not in solved.registers and attempts < _ATTEMPTS and solved.waste < _WASTE:
            spent = budget.spent
            found = solved.registers[pair, contrast.tested] = solver.solve(contrast)
            if not found or count_errors(validator.sample, found[0], contrast) > _HELPFUL * errors:
                solved.waste += budget.spent - spent
        own = [cue for (posed, _), cues in solved.registers.items() if posed == pair for cue in cues]
        usable = [cue for cue in own if cue not in base.cues and (with_actions or not cue.uses_actions)]
        best += sorted(usable, key=lambda cue: count_errors(validator.sample, cue, contrast))[:1]
    return list(dict.fromkeys([*((cue,) for cue in best), tuple(best)])) if best else []


def _contrasts(validator: CrossValidator, base: CVResult) -> Iterator[tuple[Pair, Contrast, int]]:
    """Pairs of labels where the present alone leaves both open, by a result's errors between them there."""
    leaves = validator.fit(tuple(validator.present)).leaves
    counts = np.zeros((leaves.max() + 1, validator.n_classes))
    np.add.at(counts, (leaves, validator.labels), 1)
    contested = []
    for pair in validator.confusions(base)[: 3 * _CONTRASTS]:
        own = counts[:, pair]
        is_open = (own.min(axis=1) >= _CONTESTED * own.sum(axis=1)) & (
            2 * own.sum(axis=1) > counts.sum(axis=1)
        )
        rows = np.isin(validator.labels, pair) & is_open[leaves]
        errors = np.count_nonzero(rows & base.is_wrong & np.isin(base.answers, pair))
        if errors >= _LEAST_ERRORS:
            contested.append((errors, pair, rows))
    for errors, pair, rows in sorted(contested, key=lambda each: -each[0]):
        contrast = Contrast(validator.rows[rows], validator.labels[rows] == pair[0])
        yield pair, contrast._replace(tested=_nearest(validator, base, contrast)), errors


def _nearest(validator: CrossValidator, base: CVResult, contrast: Contrast) -> Cue | None:
    """The result's cue that comes nearest to separating a contrast, if any is better than none."""
    sample = validator.sample
    numbers = [cue for cue in base.cues if cue.remembers and not sample.meanings.is_nominal(cue)]
    errors = {cue: count_errors(sample, cue, contrast) for cue in numbers}
    guessed = min(np.count_nonzero(contrast.wanted), np.count_nonzero(~contrast.wanted))
    return min((cue for cue in numbers if errors[cue] < guessed), key=errors.__getitem__, default=None)
