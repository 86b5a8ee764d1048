import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from watchlearn.models.trees.growing import Grower, SortedColumn
from watchlearn.models.trees.trees import LEAF

SEEDS = st.integers(0, 10_000)


def grower_of(columns, labels, nominal=False):
    return Grower([SortedColumn.of(np.float64(each), nominal) for each in columns], labels, labels.max() + 1)


def entropy(labels):
    counts = np.unique(labels, return_counts=True)[1]
    return -(counts * np.log(counts / max(len(labels), 1))).sum()


@given(SEEDS, st.booleans())
def test_the_first_split_leaves_the_least_entropy(seed, nominal):
    random = np.random.default_rng(seed)
    column, labels = random.permutation(40) % 6, random.permutation(40) % 3
    grower = grower_of([column], labels, nominal)
    tree, _ = grower.tree(np.ones(40, bool), pruning=0)

    def left(threshold):
        goes = column == threshold if nominal else column > threshold
        return entropy(labels[goes]) + entropy(labels[~goes])

    assert left(tree.thresholds[0]) == pytest.approx(min(map(left, range(6))))


@given(SEEDS)
def test_a_whole_tree_gives_its_rows_their_labels_back(seed):
    random = np.random.default_rng(seed)
    columns, labels, rows = random.random((3, 60)), np.arange(60) % 4, random.random(60) < 0.7
    columns[0, ::5] = np.nan
    grower = grower_of(columns, labels)
    tree, chances = grower.tree(rows, pruning=0)
    assert (chances.argmax(axis=1)[tree.leaves(grower.values)] == labels)[rows].all()


def test_pruning_drops_noise_and_keeps_two_columns_that_only_help_together():
    bits = np.random.default_rng(0).integers(0, 2, (7, 400))
    noise, _ = grower_of(bits[:6], bits[6]).tree(np.ones(400, bool))
    both, _ = grower_of(bits, bits[2] ^ bits[4]).tree(np.ones(400, bool))
    assert noise.columns.tolist() == [LEAF]
    assert sorted(both.used()) == [2, 4]


def test_a_forest_has_different_trees_that_stop_at_small_nodes():
    random = np.random.default_rng(0)
    grower = grower_of(random.random((6, 300)), np.arange(300) % 2)
    small, large = (grower.forest(np.ones(300, bool), 8, least, random) for least in (20, 1))
    assert len(set(large.columns[large.roots].tolist())) > 1
    assert len(small.columns) < len(large.columns) / 2


def test_a_missing_value_and_both_infinities_are_told_apart():
    column = np.tile([np.nan, -np.inf, 0, np.inf], 10)
    grower = grower_of([column], np.arange(40) % 4)
    tree, chances = grower.tree(np.ones(40, bool))
    assert chances.argmax(axis=1)[tree.leaves(grower.values)][:4].tolist() == [0, 1, 2, 3]
