import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from watchlearn.induction.search.loops import repeats
from watchlearn.induction.search.sample import keeping_rare
from watchlearn.induction.trees.growing import Grower, Sorted
from watchlearn.induction.trees.trees import LEAF

SEEDS = st.integers(0, 10_000)


def grower_of(columns, labels, nominal=False):
    return Grower([Sorted.of(np.float32(each), nominal) for each in columns], labels, labels.max() + 1)


def entropy(labels):
    counts = np.unique(labels, return_counts=True)[1]
    return -(counts * np.log(counts / max(len(labels), 1))).sum()


@given(SEEDS, st.booleans())
def test_the_first_split_leaves_the_least_entropy(seed, nominal):
    random = np.random.default_rng(seed)
    column, labels = random.permutation(40) % 6, random.permutation(40) % 3
    grower = grower_of([column], labels, nominal)
    tree, _ = grower.grow(np.ones(40, bool), strictness=0)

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
    tree, chances = grower.grow(rows, strictness=0)
    assert (chances.argmax(axis=1)[tree.leaves(grower.values)] == labels)[rows].all()


def test_pruning_drops_noise_and_keeps_two_columns_that_only_help_together():
    bits = np.random.default_rng(0).integers(0, 2, (7, 400))
    noise, _ = grower_of(bits[:6], bits[6]).grow(np.ones(400, bool))
    both, _ = grower_of(bits, bits[2] ^ bits[4]).grow(np.ones(400, bool))
    assert noise.columns.tolist() == [LEAF]
    assert sorted(both.used()) == [2, 4]


def test_a_forest_has_different_trees_that_stop_at_small_nodes():
    random = np.random.default_rng(0)
    grower = grower_of(random.random((6, 300)), np.arange(300) % 2)
    small, large = (grower.forest(np.ones(300, bool), 8, least, random) for least in (20, 1))
    assert len(set(large.columns[large.roots].tolist())) > 1
    assert len(small.columns) < len(large.columns) / 2


def test_laps_are_repeats_unless_they_end_differently_or_lie_in_another_run():
    lap = np.arange(200, dtype=np.float32) % 50
    labels, one_run = np.zeros(200, int), np.array([0, 200])
    assert repeats([lap], labels, one_run)[82:].all()
    assert not repeats([lap], labels, one_run)[:50].any()
    assert not repeats([lap], labels, np.arange(0, 201, 50)).any()
    labels[199] = 1
    assert not repeats([lap], labels, one_run)[[149, 199]].any()


def test_a_sample_thins_only_the_common_labels():
    labels = np.repeat([0, 1], [9_950, 50])
    counts = np.bincount(labels[keeping_rare(labels, labels >= 0, 1_000, np.random.default_rng(0))])
    assert 850 < counts[0] < 1_050
    assert counts[1] == 50
