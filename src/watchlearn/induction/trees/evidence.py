"""How many nats it takes to code some labels, with a prior that expects an expert to be nearly deterministic.

Splitting labels into groups is worth something only if it makes their code shorter. Trees are pruned, and
cues and machines screened, by that one measure: the Dirichlet marginal likelihood.
"""

import numpy as np

from watchlearn._base.compiled import kernel

_CONCENTRATION = 0.6  # the prior's pseudo-count, over all labels together
EACH, ALL, ENTROPY = 0, 1, 2


def tables(rows: int, labels: int) -> np.ndarray:
    """By count: what one label's count takes off the length, what the total adds, and count * log(count)."""
    counts = np.arange(rows + 1.0)
    logs = [np.log(counts[:-1] + _CONCENTRATION / labels), np.log(counts[:-1] + _CONCENTRATION)]
    return np.array(
        [*(np.append(0, np.cumsum(each)) for each in logs), counts * np.log(np.maximum(counts, 1))]
    )


@kernel
def code_length(counts: np.ndarray, groups: int, labels: int, table: np.ndarray) -> float:
    """The length of the first `groups` groups, where `counts[group * labels + label]` counts their labels."""
    length = 0.0
    for group in range(groups):
        total = 0
        for at in range(group * labels, (group + 1) * labels):
            total += counts[at]
            length -= table[EACH, counts[at]]
        length += table[ALL, total]
    return length
