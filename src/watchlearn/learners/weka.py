"""Where scikit-learn's classifiers differ from Weka's SMO and NaiveBayes in ways that change answers."""

import warnings
from itertools import combinations
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import LinearSVC

MAX_CLASSES = 200


class PairwiseSVM(ClassifierMixin, BaseEstimator):
    """A linear machine with hinge loss and C = 1 for each pair of classes; the shares are the pairs' votes.

    `SVC(kernel="linear")` is the same model, but its time grows with the square of the steps.
    """

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        if len(self.classes_) > MAX_CLASSES:
            raise ValueError(f"there are {len(self.classes_):,} actions, and the limit is {MAX_CLASSES}")
        self.pairs_ = np.array(list(combinations(range(len(self.classes_)), 2)))
        planes = []
        for first, second in self.pairs_:
            among = (y == first) | (y == second)
            # liblinear penalises the intercept, which SMO does not; about the mean it is small.
            mean = X[among].mean(axis=0, dtype=np.float64)
            machine = LinearSVC(loss="hinge", dual=True, tol=0.1, random_state=self.random_state)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                weights = None if sample_weight is None else sample_weight[among]
                machine.fit(X[among] - mean, y[among] == second, weights)
            planes.append(np.r_[machine.coef_[0], machine.intercept_ - machine.coef_ @ mean])
        self.planes_ = np.array(planes).T
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        winners = np.where(X @ self.planes_[:-1] + self.planes_[-1] > 0, self.pairs_[:, 1], self.pairs_[:, 0])
        return np.column_stack([(winners == each).mean(axis=1) for each in range(len(self.classes_))])


class RoundedGaussianNB(GaussianNB):
    """No deviation is below a sixth of the mean gap between a column's values.

    Otherwise a column that happens to be constant within one class overrules all the others.
    """

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        super().fit(X.astype(np.float64), y, sample_weight)
        gaps = np.count_nonzero(np.diff(np.sort(X, axis=0), axis=0), axis=0)
        precision = np.where(gaps, np.ptp(X, axis=0) / np.maximum(gaps, 1), 0.01)
        self.var_: np.ndarray = np.maximum(self.var_, (precision / 6) ** 2)
        return self
