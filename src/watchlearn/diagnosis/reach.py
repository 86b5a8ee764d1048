"""How far back some cues look in the recorded runs, measured by hiding the older past from them."""

from bisect import bisect_left

import numpy as np

from watchlearn.induction.selection.cross_validation import CrossValidator, FittedTree
from watchlearn.models.trees.trees import filled
from watchlearn.programs.circuit import Circuit
from watchlearn.runs.columns import offsets_of

_MOST_STEPS = 1_000_000  # of shortened pasts, that are computed at once
_LONGEST = 2_000  # steps; a longer reach is not measured


def reach(validator: CrossValidator, fitted: FittedTree) -> int | None:
    """The fewest earlier steps with which a tree decides as it does at every scored step.

    None if that takes most of a run, since the expert then remembers from the run's start.
    """
    cases = validator.sample.cases
    steps = validator.sample.steps[validator.rows]
    positions = cases.positions[steps]
    circuit = Circuit(fitted.used, cases.schema)
    places = [fitted.columns.index(cue) for cue in fitted.used]
    answers = fitted.answers[fitted.leaves]

    def keeps_answers(rows: np.ndarray, earlier: int) -> bool:
        pasts = (steps[rows, None] + np.arange(-earlier, 1)).ravel()
        starts = offsets_of(np.full(len(rows), earlier + 1))
        values = np.zeros((len(fitted.columns), len(rows)))
        values[places] = filled(circuit.columns(cases.part(pasts, starts))[:, starts[1:] - 1])
        return bool((fitted.answers[fitted.tree.leaves(values)] == answers[rows]).all())

    def is_enough(earlier: int) -> bool:
        rows = np.flatnonzero(positions > earlier)
        blocks = np.array_split(rows, 1 + len(rows) * earlier // _MOST_STEPS)
        return all(keeps_answers(block, earlier) for block in blocks if len(block))

    most = min(int(np.median(positions)), _LONGEST)
    doublings = [*(2**power for power in range(most.bit_length()) if 2**power < most), most]
    enough = next((each for each in doublings if each and is_enough(each)), None)
    return None if enough is None else bisect_left(range(enough), True, enough // 2 + 1, key=is_enough)
