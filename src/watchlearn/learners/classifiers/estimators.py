"""scikit-learn's classifiers as learners, to compare with. They are fitted again when a clone is loaded."""

from __future__ import annotations

import warnings
from abc import abstractmethod
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.options import check_whole
from watchlearn.learners.baselines import typical_parameters
from watchlearn.learners.classifiers.vectors import (
    PADDING,
    Layout,
    OnVectors,
    check_size,
    order_by_values,
    saved_order,
    without_a_choice,
)
from watchlearn.learners.decisions import Decision, Joint, Predictions
from watchlearn.learners.model import Learned, Model, Runner, State
from watchlearn.models.numbers.ranges import Ranges
from watchlearn.runs.arrays import Arrays, Moment

_BATCH_CELLS = 4_000_000


@dataclass(frozen=True)
class Classifier(OnVectors):
    """Classifies the present observation, with the observations and actions of `window` steps before it."""

    window: int = 0
    most_names: ClassVar[int] = 1_000

    def __post_init__(self) -> None:
        super().__post_init__()
        check_whole("window", self.window, 0, 10_000)

    @property
    def looks_back(self) -> bool:
        return self.window > 0

    @abstractmethod
    def unfitted(self) -> Any:
        """A new scikit-learn estimator."""

    def regressor(self) -> Any:
        """A new scikit-learn estimator for the action's numbers, or None to give each name's medians."""
        return None

    def learn(self, cases: Arrays) -> Model:
        return self.restore(cases, {"order": order_by_values(cases)})

    def restore(self, cases: Arrays, learned: Learned) -> Model:
        layout = Layout(cases, self.weights, self.labels, self.looks_back, saved_order(cases, learned))
        counted = np.flatnonzero(cases.weights)
        labels = cases.labels[counted]
        names = len(np.unique(labels))
        if names > self.most_names:
            raise InputError(
                f"There are {names:,} different actions; the limit for this classifier is "
                f"{self.most_names:,}. Use a case-based learner, such as auto."
            )
        regressor = self.regressor() if cases.schema.actions.parameters else None
        if not layout.columns or (names == 1 and regressor is None):
            return without_a_choice(cases)
        vectors = _windows(layout.of_runs(cases), cases.positions, counted, self.window, layout.present)
        weights = cases.weights[counted].astype(np.float64)
        fitted = _fit(self.unfitted() if names > 1 else _constant(), vectors, labels, weights)
        numbers = None if regressor is None else _Regression(regressor, vectors, cases, counted)
        return _Classification(fitted, layout, self.window, cases, numbers)


@dataclass(frozen=True)
class Tree(Classifier):
    """A pruned decision tree, like Weka's J48."""

    def unfitted(self) -> Any:
        from watchlearn.learners.classifiers.weka import PrunedTree

        return PrunedTree(self.seed)


@dataclass(frozen=True)
class Svm(Classifier):
    """Linear support vector machines, like Weka's SMO."""

    most_names: ClassVar[int] = 200  # a machine for each pair

    def unfitted(self) -> Any:
        from watchlearn.learners.classifiers.weka import PairwiseSVM

        return PairwiseSVM(self.seed)


@dataclass(frozen=True)
class NaiveBayes(Classifier):
    """Gaussian naive Bayes, like Weka's."""

    def unfitted(self) -> Any:
        from watchlearn.learners.classifiers.weka import RoundedGaussianNB

        return RoundedGaussianNB()


@dataclass(frozen=True)
class Boosting(Classifier):
    """Histogram gradient boosting."""

    most_names: ClassVar[int] = 200  # a hundred trees for each

    def unfitted(self) -> Any:
        from sklearn.ensemble import HistGradientBoostingClassifier

        # Without the penalty a rare action's leaves diverge. Early stopping would validate on shuffled steps.
        return HistGradientBoostingClassifier(
            l2_regularization=1.0, min_samples_leaf=5, early_stopping=False, random_state=self.seed
        )


@dataclass(frozen=True)
class Mlp(Classifier):
    """Multi-layer perceptrons with two layers of 64, for the names and for the numbers."""

    def unfitted(self) -> Any:
        from sklearn.neural_network import MLPClassifier

        return self._standardised(MLPClassifier)

    def regressor(self) -> Any:
        from sklearn.neural_network import MLPRegressor

        return self._standardised(MLPRegressor)

    def _standardised(self, network: Any) -> Any:
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler

        return make_pipeline(
            StandardScaler(), network(hidden_layer_sizes=(64, 64), max_iter=500, random_state=self.seed)
        )


@dataclass(frozen=True)
class Estimator(Classifier):
    """The user's own classifier. A copy is fitted, with `seed` wherever its `random_state` is None."""

    estimator: Any = None

    def __post_init__(self) -> None:
        from sklearn.base import BaseEstimator, is_classifier

        super().__post_init__()
        if not (isinstance(self.estimator, BaseEstimator) and is_classifier(self.estimator)):
            raise InputError(
                f"{self.estimator!r} is not a scikit-learn classifier. "
                "Give one, such as LogisticRegression()."
            )

    def unfitted(self) -> Any:
        from sklearn.base import clone

        copy = clone(self.estimator)
        unseeded = [k for k, v in copy.get_params().items() if k.endswith("random_state") and v is None]
        return copy.set_params(**dict.fromkeys(unseeded, self.seed))


def _constant() -> Any:
    from sklearn.dummy import DummyClassifier

    return DummyClassifier()


def _fit(estimator: Any, vectors: np.ndarray, labels: np.ndarray, weights: np.ndarray) -> Any:
    """The estimator fitted, with the steps' weights if they differ."""
    from sklearn.utils.validation import has_fit_parameter

    name = type(estimator).__name__
    last = estimator
    key = "sample_weight"
    if hasattr(estimator, "steps"):  # a Pipeline hands an argument to the step that it names
        last_name, last = estimator.steps[-1]
        key = f"{last_name}__{key}"
    weighted = bool((weights != weights[0]).any())
    if weighted and not has_fit_parameter(last, "sample_weight"):
        raise InputError(f"{name} cannot weigh steps. Give weights of 0 and 1 only, or another classifier.")
    try:
        # At a mean of 1, or their scale would change how strongly a classifier is regularised.
        given = {key: weights / weights.mean()} if weighted else {}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Stochastic Optimizer: Maximum iterations")
            return estimator.fit(vectors, labels, **given)
    except ValueError as error:
        raise InputError(f"{name} cannot learn these runs: {error}. Try another learner.") from error


def _windows(
    rows: np.ndarray, positions: np.ndarray, at: np.ndarray, window: int, present: int
) -> np.ndarray:
    """The rows `at`, each followed by those before it, back to the observation `window` steps ago."""
    check_size(len(at), (window + 1) * rows.shape[1])
    lags = np.arange(window + 1)
    vectors = rows[np.maximum(at[:, None] - lags, 0)]
    vectors[positions[at, None] < lags] = PADDING
    return vectors.reshape(len(at), -1)[:, : window * rows.shape[1] + present]


class _Regression:
    """For each name, a fitted estimator of its numbers in standard units."""

    def __init__(self, regressor: Any, vectors: np.ndarray, cases: Arrays, counted: np.ndarray) -> None:
        from sklearn.base import clone

        self._n_parameters = len(cases.schema.actions.parameters)
        self._by_name = {}
        for code in np.unique(cases.labels[counted]).tolist():
            has_name = cases.labels[counted] == code
            numbers = cases.label_parameters[counted[has_name]]
            ranges = Ranges.of(numbers, cases.schema.actions.kinds)
            targets = ranges.standard(numbers)
            weights = cases.weights[counted[has_name]].astype(np.float64)
            wanted = targets if self._n_parameters > 1 else targets.ravel()
            self._by_name[code] = _fit(clone(regressor), vectors[has_name], wanted, weights), ranges

    def __call__(self, vectors: np.ndarray, codes: np.ndarray) -> np.ndarray:
        numbers = np.full((len(codes), self._n_parameters), np.nan)
        for code, (fitted, ranges) in self._by_name.items():
            if (has_name := codes == code).any():
                standard = fitted.predict(vectors[has_name].astype(np.float64)).reshape(
                    -1, self._n_parameters
                )
                numbers[has_name] = ranges.numbers(standard)
        return numbers


class _Classification(Model):
    """A fitted estimator, with the layout of its vectors."""

    def __init__(
        self, fitted: Any, layout: Layout, window: int, cases: Arrays, numbers: _Regression | None
    ) -> None:
        self._numbers = numbers
        self.layout = layout
        self.window = window
        self.reach = window
        self.recent_steps = window + 1
        self._typical = typical_parameters(cases)
        self._actions = cases.schema.actions
        self._fitted = fitted

    def start(self, state: State | None = None) -> Runner:
        runner = _ClassifierRunner(self)
        moments = state.moments if state else ()
        for moment in moments:
            runner.observe(moment)
        return runner

    def learned(self) -> Learned:
        return {"order": self.layout.order}

    def predict_blocks(self, query: Arrays, steps: np.ndarray, parameters: bool) -> Iterator[Predictions]:
        rows = self.layout.of_runs(query)
        positions = query.positions
        batch = max(_BATCH_CELLS // ((self.window + 1) * rows.shape[1] + len(self._typical)), 1)
        for first in range(0, len(steps), batch):
            vectors = self.vectors(rows, positions, steps[first : first + batch])
            decision = self.decision(self.shares(vectors))
            yield Predictions(decision, self.numbers(vectors, np.asarray(decision.code)))

    def vectors(self, rows: np.ndarray, positions: np.ndarray, at: np.ndarray) -> np.ndarray:
        return _windows(rows, positions, at, self.window, self.layout.present)

    def numbers(self, vectors: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """The action's numbers at some steps, given their names."""
        return self._numbers(vectors, codes) if self._numbers else self._typical[codes]

    def decision(self, shares: np.ndarray) -> Decision:
        """The likeliest name, at one step or at many."""
        return Joint(self._actions, shares.argmax(axis=-1), shares)

    def shares(self, vectors: np.ndarray) -> np.ndarray:
        """Each name's probability at some steps."""
        shares = np.zeros((len(vectors), len(self._typical)))
        if hasattr(self._fitted, "predict_proba"):
            shares[:, self._fitted.classes_] = self._fitted.predict_proba(vectors)
        else:
            shares[np.arange(len(vectors)), self._fitted.predict(vectors)] = 1
        return shares / shares.sum(axis=1, keepdims=True)


class _ClassifierRunner(Runner):
    def __init__(self, model: _Classification) -> None:
        self._model = model
        self._rows: deque[np.ndarray] = deque(maxlen=model.window + 1)

    def observe(self, moment: Moment) -> None:
        self._rows.append(self._model.layout.of_moment(moment))

    def decide(self) -> Decision:
        return self._model.decision(self._model.shares(self._vector())[0])

    def parameters(self, decision: Decision) -> np.ndarray:
        return self._model.numbers(self._vector(), np.array([decision.code]))[0]

    def _vector(self) -> np.ndarray:
        positions = np.arange(len(self._rows))
        return self._model.vectors(np.array(self._rows), positions, positions[-1:])
