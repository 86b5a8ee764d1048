"""What the decision tree learned, in metres and degrees."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

import watchlearn as wl
from watchlearn.learners.classifiers.weka import PrunedTree
from watchlearn.runs.run import Run

SHOWN = 4


@dataclass(frozen=True)
class TreeShape:
    decisions: int
    tests: list[str]  # those that gain the most information


def tree_shape(run: Run, types: Collection[str]) -> TreeShape:
    """A clone does not show its classifier, so the same tree is grown here from the same vectors."""
    padding = wl.PaddingTransformer()
    vectors = padding.fit_transform([{kind: seen[kind] for kind in types} for seen in run.observations])
    if not vectors.shape[1]:
        return TreeShape(0, [])
    fitted, names = PrunedTree(0).fit(vectors, np.array(run.actions)), padding.get_feature_names_out()
    tree, nodes = fitted.grown_, fitted.decisions_
    entropy = tree.impurity * tree.n_node_samples
    gains = entropy[nodes] - entropy[tree.children_left[nodes]] - entropy[tree.children_right[nodes]]
    tests = []
    for node in nodes[np.argsort(-gains, kind="stable")]:
        column, threshold = tree.feature[node], tree.threshold[node]
        value = padding.data_min_[column] + threshold * padding.data_range_[column]
        name = names[column]
        tests.append(f"{name.rpartition('.')[0]} unseen" if threshold < 0 else f"{name} <= {value:.3g}")
    return TreeShape(len(nodes), list(dict.fromkeys(tests))[:SHOWN])
