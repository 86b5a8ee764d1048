"""How far back the cues look, measured by hiding the older past from them."""

from bisect import bisect_left

import numpy as np

from watchlearn.induction.search.judge import Verdict
from watchlearn.induction.trees.trees import filled
from watchlearn.programs.circuit import Program
from watchlearn.runs.columns import offsets_of

_STEPS = 120
_KEPT = 0.97  # of the decisions


def reach(verdict: Verdict, memoryless: Verdict) -> int | None:
    """The fewest earlier steps with which the decisions that need memory stay as they are.

    None if that takes most of a run, since the expert then remembers from the run's start.
    """
    judge, sample, (tree, leaves) = verdict.judge, verdict.judge.sample, verdict.fitted
    rows = np.sort(np.argsort(verdict.losses - memoryless.losses, kind="stable")[: 4 * _STEPS])
    rows = rows[verdict.losses[rows] < memoryless.losses[rows] - 0.1]
    if not len(rows):
        return None
    rows = rows[:: 1 + len(rows) // _STEPS]
    steps = judge.rows[rows]
    firsts = sample.starts[np.searchsorted(sample.starts, steps, side="right") - 1]
    program, answers = Program(verdict.columns, sample.schema), verdict.answers

    def is_enough(earlier: int) -> bool:
        pasts = [np.arange(max(first, t - earlier), t + 1) for first, t in zip(firsts, steps, strict=True)]
        starts = offsets_of([len(each) for each in pasts])
        values = program.columns(sample.cases.part(sample.steps[np.concatenate(pasts)], starts))
        found = tree.leaves(filled(values.take(starts[1:] - 1, axis=1)))
        return np.mean(answers[found] == answers[leaves[rows]]) >= _KEPT

    most = int(np.quantile(steps - firsts, 0.5))
    return bisect_left(range(1, most), True, key=is_enough) + 1 if most and is_enough(most) else None
