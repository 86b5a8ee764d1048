"""The transformation of Floyd and Esfandiari's comparison of classifiers, for scikit-learn pipelines."""

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from watchlearn.learners.classifiers.vectors import Layout
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.run import Run, Steps, steps_of
from watchlearn.runs.schema import Schema


class PaddingTransformer(TransformerMixin, BaseEstimator):
    """Turns observations with object sets into vectors of one length.

    Each type of object gets as many slots as training saw of it at once, filled nearest first; a later
    observation with more objects keeps the nearest. Numbers are scaled so that their training range is 0 to
    1, and empty slots and missing numbers are -1. A category gets a column for each value.

    It takes a list of observations as dicts, a DataFrame, or an array of numbers.

    Args:
        labels: whether objects' labels (attributes that are categories) get columns.

    Attributes:
        data_min_, data_range_: for each column of the result, the value that became 0 and the span that
            became 1.
    """

    def __init__(self, labels: bool = True) -> None:
        self.labels = labels

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the slots and the scales."""
        steps = self._steps(X, reset=True)
        self._schema = Schema.infer(steps)
        self._layout = Layout(self._arrays(steps), {}, self.labels, actions=False)
        self.data_min_ = np.array([low for _, low, _ in self._layout.columns])
        self.data_range_ = np.array([span for _, _, span in self._layout.columns])
        return self

    def transform(self, X: Any) -> np.ndarray:
        """A row for each observation."""
        check_is_fitted(self)
        return self._layout.of_runs(self._arrays(self._steps(X, reset=False)))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names such as "flag.2.distance", the distance of the second nearest flag."""
        check_is_fitted(self)
        if input_features is not None:
            known = getattr(self, "feature_names_in_", input_features)
            if not np.array_equal(input_features, known):
                raise ValueError("input_features is not equal to feature_names_in_. Leave it out.")
            if len(input_features) != getattr(self, "n_features_in_", len(input_features)):
                raise ValueError(f"input_features should have length equal to {self.n_features_in_}.")
        return np.array([name for name, _, _ in self._layout.columns], object)

    def _steps(self, X: Any, reset: bool) -> Steps:
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
        elif not _holds_dicts(X):
            X = validate_data(self, X, reset=reset, dtype=np.float64, ensure_all_finite="allow-nan")
        return steps_of(Run(X, np.zeros(len(X))))

    def _arrays(self, steps: Steps) -> Arrays:
        return Arrays.of_query(steps, self._schema, "The data")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def _holds_dicts(X: Any) -> bool:
    return not issparse(X) and np.iterable(X) and isinstance(next(iter(X), None), Mapping)
