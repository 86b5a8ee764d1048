"""What the decision tree learned, in metres and degrees."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

import watchlearn as wl

SHOWN = 4


@dataclass(frozen=True)
class TreeShape:
    decisions: int
    tests: list[str]  # those that gain the most information


def tree_shape(run: wl.Run, types: Collection[str]) -> TreeShape:
    """The shape of the `tree` learner's tree. A clone does not show it, so the same one is grown here."""
    padding = wl.PaddingTransformer()
    vectors = padding.fit_transform([{kind: seen[kind] for kind in types} for seen in run.observations])
    if not vectors.shape[1]:
        return TreeShape(0, [])
    names = padding.get_feature_names_out()
    fitted = wl.PrunedTree(0).fit(vectors, np.array(run.actions))
    tree = fitted.grown_
    nodes = fitted.decisions_
    entropy = tree.impurity * tree.n_node_samples
    gains = entropy[nodes] - entropy[tree.children_left[nodes]] - entropy[tree.children_right[nodes]]
    tests = []
    for node in nodes[np.argsort(-gains, kind="stable")]:
        column = tree.feature[node]
        threshold = tree.threshold[node]
        value = padding.data_min_[column] + threshold * padding.data_range_[column]
        name = names[column]
        tests.append(f"{name.rpartition('.')[0]} unseen" if threshold < 0 else f"{name} <= {value:.3g}")
    return TreeShape(len(nodes), list(dict.fromkeys(tests))[:SHOWN])
