import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as oracle

from watchlearn.validation.metrics import absolute_error, accuracy, f1_by_action, log_loss, macro_f1


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1))
def test_metrics_match_scikit_learn(pairs):
    truth, predicted = np.array(pairs, np.int16).T
    present = np.unique(truth)
    f1 = oracle.f1_score(truth, predicted, labels=present, average=None)
    assert accuracy(truth, predicted) == pytest.approx(oracle.accuracy_score(truth, predicted))
    assert f1_by_action(truth, predicted)[present] == pytest.approx(f1)
    assert macro_f1(truth, predicted) == pytest.approx(f1.mean())


def test_an_action_that_is_only_predicted_has_no_f1():
    assert f1_by_action(np.array([0, 0]), np.array([0, 1]), 3) == pytest.approx(
        [2 / 3, np.nan, np.nan], nan_ok=True
    )


def test_the_weighted_f1_is_scikit_learns():
    random = np.random.default_rng(0)
    truth = random.choice([0, 2, 3], 50)
    predicted = random.integers(5, size=50)
    weights = random.random(50)
    expected = oracle.f1_score(truth, predicted, labels=[0, 2, 3], average="macro", sample_weight=weights)
    assert macro_f1(truth, predicted, weights) == pytest.approx(expected)


def test_the_log_loss_is_finite_where_the_truth_was_given_no_chance():
    assert log_loss(np.array([1, 0.0])) == pytest.approx(15 * np.log(10) / 2)


def test_no_steps_give_no_score():
    none = np.array([], int)
    assert np.isnan([accuracy(none, none), macro_f1(none, none)]).all()


def test_angles_wrap():
    truth, predicted = np.array([179.0, 10, 0]), np.array([-179.0, 730, 180])
    assert absolute_error(truth, predicted, 360).tolist() == [2, 0, 180]
    assert absolute_error(truth, predicted).tolist() == [358, 720, 180]
