import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

import watchlearn as wl


def echo(seed, lag, steps=200):
    """An expert who names the light of `lag` steps ago."""
    lights = np.random.default_rng(seed).choice(["red", "green"], steps).tolist()
    return wl.Run({"light": lights}, (["none"] * lag + lights)[:steps])


class Spy(DecisionTreeClassifier):
    def fit(self, X, y):
        Spy.vectors = X
        return super().fit(X, y)


@pytest.mark.parametrize("name", ["tree", "svm", "naive-bayes", "boosting"])
def test_a_window_reaches_just_as_far_as_it_says(name):
    def accuracy(window):
        clone = wl.learner(name, window=window).fit(echo(0, lag=2))
        return np.equal(clone.predict(echo(1, lag=2)), echo(1, lag=2).actions)[2:].mean()

    assert accuracy(1) < 0.7 and accuracy(2) == 1


def test_a_window_holds_observations_and_actions_and_stops_at_the_start_of_a_run():
    runs = [wl.Run([[0.0], [10.0]], ["a", "b"]), wl.Run([[5.0], [0.0]], ["b", "a"])]
    wl.learner(Spy(), window=1).fit(runs)
    # The observation, whether a or b came before, and the observation before.
    assert Spy.vectors.tolist() == [[0, 0, 0, -1], [1, 1, 0, 0], [0.5, 0, 0, -1], [0, 0, 1, 0.5]]


def test_weights_scale_columns_or_leave_them_out():
    run = wl.Run({"x": [0, 1], "y": [1, 0], "z": [0, 1]}, ["a", "b"])
    wl.learner(Spy(), weights={"x": 3, "y": 0}).fit(run)
    assert Spy.vectors.tolist() == [[0, 0], [3, 1]]
    with pytest.raises(wl.InputError, match="feature in weights: 'w'"):
        wl.learner("tree:weights.w=2").fit(run)


@pytest.mark.parametrize(
    "own", [RidgeClassifier(), make_pipeline(StandardScaler(), DecisionTreeClassifier())]
)
def test_any_classifier_is_a_learner_and_is_itself_left_unfitted(own):
    run = echo(0, lag=0).with_weights(np.tile([1, 2], 100))
    assert wl.learner(own).fit(run).predict(echo(1, lag=0)) == echo(1, lag=0).actions
    assert not hasattr(own, "classes_")


@pytest.mark.parametrize("name", ["svm", "boosting"])
def test_the_scale_of_the_steps_weights_does_not_matter(name):
    run = echo(0, lag=0).with_weights(np.tile([1e-9, 2e-9], 100))
    assert wl.learner(name).fit(run).predict(run) == run.actions


def test_parameters_are_the_median_for_the_name():
    actions = [wl.Action("go", {"speed": each}) for each in (1, 2, 90)] + [wl.Action("stop")] * 3
    clone = wl.learner("tree").fit(wl.Run([[0]] * 3 + [[1]] * 3, actions))
    assert clone.player().act([0]) == wl.Action("go", {"speed": 2})


def test_actions_that_are_only_numbers_draw_a_notice(caplog):
    assert wl.learner("tree").fit(wl.Run([[0], [1], [2]], [0.5, 1.5, 9.5])).player().act([2]) == 1.5
    assert "always answers with their median" in caplog.text


def test_what_cannot_be_learned_is_refused():
    with pytest.raises(wl.InputError, match="not a scikit-learn classifier"):
        wl.learner(LinearRegression())
    with pytest.raises(wl.InputError, match="cannot weigh steps"):
        wl.learner(KNeighborsClassifier()).fit(echo(0, lag=0).with_weights(np.tile([1, 2], 100)))
    with pytest.raises(wl.InputError, match="201 different actions; the limit for this classifier is 200"):
        wl.learner("svm").fit(wl.Run(np.arange(201.0), [f"a{each}" for each in range(201)]))
    with pytest.raises(wl.InputError, match="shorter window"):
        wl.learner("tree:window=10000").fit(echo(0, lag=0, steps=20_000))
    with pytest.raises(wl.InputError, match="window is -1"):
        wl.learner("tree:window=-1")
