"""The code length of labels in groups: their Dirichlet marginal likelihood, in nats.

A division of labels into groups is useful only if it shortens their code. That one measure prunes trees, and
screens cues and machines. Its prior expects an expert to be nearly deterministic.
"""

import numpy as np

from watchlearn._base.compiled import inner

CONCENTRATION = 0.6  # the prior's pseudo-count, over all labels together
EACH, ALL, ENTROPY = range(3)  # the rows of `log_tables`


def log_tables(n_rows: int, n_classes: int) -> np.ndarray:
    """Tables by count n: the nats that a label's count saves, that a group's size adds, and n log n."""
    counts = np.arange(n_rows + 1.0)
    each = np.cumsum(np.log(counts[:-1] + CONCENTRATION / n_classes))
    total = np.cumsum(np.log(counts[:-1] + CONCENTRATION))
    return np.array([np.append(0, each), np.append(0, total), counts * np.log(np.maximum(counts, 1))])


@inner
def groups_length(counts: np.ndarray, n_groups: int, n_classes: int, tables: np.ndarray) -> float:
    """The code length of the first groups, where `counts[group * n_classes + label]` counts their labels."""
    length = 0.0
    for group in range(n_groups):
        total = 0
        for place in range(group * n_classes, (group + 1) * n_classes):
            total += counts[place]
            length -= tables[EACH, counts[place]]
        length += tables[ALL, total]
    return length


def code_length(groups: np.ndarray, labels: np.ndarray, n_classes: int) -> float:
    """The code length of some labels, each within its group. Both are numbered from 0."""
    tables = log_tables(len(labels), n_classes)
    counts = np.bincount(groups * n_classes + labels)
    return float(tables[ALL, np.bincount(groups)].sum() - tables[EACH, counts].sum())
