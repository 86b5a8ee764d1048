"""Where scikit-learn's classifiers differ from Weka's J48, SMO and NaiveBayes in ways that change answers."""

import warnings
from itertools import combinations
from typing import Any, Self

import numpy as np
from scipy.special import betaincinv
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

CONFIDENCE = 0.25  # of J48's pruning
_SVM_WORK = 30_000_000  # numbers read. Where classes overlap, the answers settle long before the solver does.


class PrunedTree(ClassifierMixin, BaseEstimator):
    """A decision tree that splits by entropy, with two steps or more in a leaf, and prunes as C4.5 does.

    A branch stays if it gains more bits than it takes to name its thresholds, and if it lowers a pessimistic
    estimate of the errors. C4.5 asks the first of each single split, and so cannot learn an exclusive or.

    Attributes:
        grown_: the tree before pruning.
        decisions_: the nodes of `grown_` that are still tests.
    """

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        grower = DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=2, random_state=self.random_state
        )
        self.grown_ = tree = grower.fit(X, y, sample_weight).tree_
        self.classes_ = grower.classes_
        self._shares = tree.value[:, 0].copy()
        # Counted in steps, whatever the scale of their weights.
        sizes = tree.weighted_n_node_samples * (len(y) / tree.weighted_n_node_samples[0])
        tests = np.flatnonzero(tree.children_left >= 0)
        columns, places = np.unique(tree.feature[tests], return_inverse=True)
        thresholds = np.minimum(_gaps(X[:, columns])[places], tree.n_node_samples[tests] - 1)
        tests = _worthwhile(tree, tests, sizes * tree.impurity, np.log2(thresholds))
        errors = _pessimistic_errors(sizes, self._shares.max(axis=1))
        self.decisions_ = _worthwhile(tree, tests, errors, np.full(len(tests), 0.1))
        for node in np.setdiff1d(np.flatnonzero(tree.children_left >= 0), self.decisions_):
            self._shares[[tree.children_left[node], tree.children_right[node]]] = self._shares[node]
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self._shares[self.grown_.apply(np.asarray(X, np.float32))]


def _worthwhile(tree: Any, tests: np.ndarray, as_leaf: np.ndarray, test_costs: np.ndarray) -> np.ndarray:
    """The tests of the pruning whose leaves' costs and tests' costs add up to the least."""
    left = tree.children_left.tolist()
    right = tree.children_right.tolist()
    costs = as_leaf.tolist()
    pays = set()
    for node, test_cost in zip(
        tests[::-1].tolist(), test_costs[::-1].tolist(), strict=True
    ):  # children first
        if (as_test := test_cost + costs[left[node]] + costs[right[node]]) < costs[node]:
            costs[node] = as_test
            pays.add(node)
    kept = []
    reached = [0]
    while reached:
        if (node := reached.pop()) in pays:
            kept.append(node)
            reached += left[node], right[node]
    return np.sort(np.array(kept, np.int64))


def _gaps(X: np.ndarray) -> np.ndarray:
    """One less than the number of different values in each column."""
    return np.count_nonzero(np.diff(np.sort(X, axis=0), axis=0), axis=0)


def _pessimistic_errors(sizes: np.ndarray, purities: np.ndarray) -> np.ndarray:
    """Each node's errors as a leaf, at the upper limit of the binomial's confidence interval."""
    return sizes * betaincinv(sizes * (1 - purities) + 1, sizes * purities, 1 - CONFIDENCE)


class PairwiseSVM(ClassifierMixin, BaseEstimator):
    """A linear machine with hinge loss and C = 1 for each pair of classes; the shares are the pairs' votes.

    `SVC(kernel="linear")` is the same model, but its time grows with the square of the steps.
    """

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        self.pairs_ = np.array(list(combinations(range(len(self.classes_)), 2)))
        spans = np.ptp(X, axis=0)
        planes = []
        spans[spans == 0] = 1  # SMO scales each column to a range of 1
        passes = min(max(_SVM_WORK // X.size, 50), 1_000)
        for first, second in self.pairs_:
            among = (y == first) | (y == second)
            # liblinear penalises the intercept, which SMO does not; about the mean it is small.
            mean = X[among].mean(axis=0, dtype=np.float64)
            machine = LinearSVC(
                loss="hinge", dual=True, tol=0.1, max_iter=passes, random_state=self.random_state
            )
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                weights = None if sample_weight is None else sample_weight[among]
                machine.fit((X[among] - mean) / spans, y[among] == second, weights)
            slopes = machine.coef_[0] / spans
            planes.append(np.r_[slopes, machine.intercept_ - slopes @ mean])
        self.planes_ = np.array(planes).T
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        winners = np.where(X @ self.planes_[:-1] + self.planes_[-1] > 0, self.pairs_[:, 1], self.pairs_[:, 0])
        return np.column_stack([(winners == each).mean(axis=1) for each in range(len(self.classes_))])


class RoundedGaussianNB(GaussianNB):
    """Gaussian naive Bayes in which no deviation is below a sixth of the mean gap between a column's values.

    Otherwise a column that happens to be constant within one class overrules all the others.
    """

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        super().fit(X.astype(np.float64), y, sample_weight)
        gaps = _gaps(X)
        precision = np.where(gaps, np.ptp(X, axis=0) / np.maximum(gaps, 1), 0.01)
        self.var_: np.ndarray = np.maximum(self.var_, (precision / 6) ** 2)
        return self
