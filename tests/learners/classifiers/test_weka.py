import numpy as np
import pytest
from scipy.stats import binom
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from watchlearn.learners.classifiers.weka import (
    PairwiseSVM,
    PrunedTree,
    RoundedGaussianNB,
    _pessimistic_errors,
)


def test_a_tree_keeps_the_rule_and_prunes_the_slips():
    random = np.random.default_rng(0)
    X = random.random((1_000, 3))
    rule = (X[:, 0] > 0.3) & (X[:, 1] > 0.6)
    tree = PrunedTree(0).fit(X, rule ^ (random.random(1_000) < 0.1))
    assert tree.grown_.node_count > 100 and len(tree.decisions_) == 2
    shares = tree.predict_proba(X)
    assert len(np.unique(shares, axis=0)) == 3 and (shares.argmax(axis=1) == rule).mean() > 0.99


def test_a_tree_learns_an_exclusive_or():
    X = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (3, 1))
    assert PrunedTree(0).fit(X, X[:, 0] ^ X[:, 1]).predict_proba(X[:4])[:, 1].tolist() == [0, 1, 1, 0]


def test_a_tree_with_nothing_to_split_on_gives_the_weighted_shares():
    tree = PrunedTree(0).fit(np.zeros((2, 1)), np.array([0, 1]), np.array([1.0, 3.0]))
    assert tree.predict_proba(np.ones((1, 1))).tolist() == [[0.25, 0.75]]


@pytest.mark.parametrize(("steps", "errors"), [(6, 0), (16, 1), (200, 37)])
def test_as_few_errors_as_were_seen_have_a_chance_of_a_quarter_at_the_pessimistic_rate(steps, errors):
    rate = _pessimistic_errors(np.array(steps), np.array(1 - errors / steps)) / steps
    assert binom.cdf(errors, steps, rate) == pytest.approx(0.25)


def test_the_svm_answers_as_libsvm_does_on_normalised_columns():
    random = np.random.default_rng(0)
    y = random.integers(3, size=600)
    X = (random.normal(size=(600, 3)) + 2 * np.eye(3)[y]) * [1, 100, 0.01] + 50
    expected = SVC(kernel="linear").fit(minmax_scale(X), y).predict(minmax_scale(X))
    assert (PairwiseSVM(0).fit(X, y).predict_proba(X).argmax(axis=1) == expected).mean() > 0.98


def test_a_column_that_is_constant_in_one_class_does_not_overrule_the_others():
    X = np.array([[0, 0], [0, 1], [0, 0], [0, 1], [0, 10], [1, 11], [0, 11], [1, 10]])
    y, query = np.repeat([0, 1], 4), [[1, 0]]
    assert GaussianNB().fit(X, y).predict(query) == [1]
    assert RoundedGaussianNB().fit(X, y).predict(query) == [0]
