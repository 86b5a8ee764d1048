import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import estimator_checks as checks

import watchlearn as wl

TYPES = ("ball", "player")
objects = st.fixed_dictionaries({"distance": st.integers(0, 5), "direction": st.integers(-2, 2)})
observations = st.lists(
    st.fixed_dictionaries(dict.fromkeys(TYPES, st.lists(objects, max_size=3))), min_size=1
)


def as_the_paper_says(training, seen):
    vector = []
    for kind in training[0]:
        known = [each for step in training for each in step[kind]]
        nearest = sorted(seen[kind], key=lambda each: (each["distance"], each["direction"]))
        for slot in range(max(len(step[kind]) for step in training)):
            for key in ("direction", "distance"):
                low, high = min(each[key] for each in known), max(each[key] for each in known)
                vector.append((nearest[slot][key] - low) / (high - low or 1) if slot < len(nearest) else -1)
    return vector


@checks.parametrize_with_checks([wl.PaddingTransformer()])
def test_it_passes_the_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    "check",
    [
        checks.check_dataframe_column_names_consistency,
        checks.check_get_feature_names_out_error,
        checks.check_set_output_transform,
        checks.check_transformer_get_feature_names_out,
        checks.check_transformer_get_feature_names_out_pandas,
    ],
)
def test_it_passes_the_checks_of_names(check):
    check("PaddingTransformer", wl.PaddingTransformer())


@given(observations)
def test_it_is_the_papers_transformation(training):
    expected = [as_the_paper_says(training, seen) for seen in training]
    np.testing.assert_allclose(wl.PaddingTransformer().fit_transform(training), expected, atol=1e-6)


def test_the_papers_maxima_give_a_vector_of_114():
    most = {"ball": 1, "flag": 16, "line": 1, "goal": 2, "teammate": 10, "opponent": 11, "unknown": 16}
    training = [{kind: [{"distance": 1, "direction": 0}] * count} for kind, count in most.items()]
    assert wl.PaddingTransformer().fit_transform(training).shape == (7, 114)


def test_a_later_observation_keeps_its_nearest_objects_and_is_never_taken_for_padding():
    def flags(*distances):
        return {"flag": [{"distance": each} for each in distances]}

    padding = wl.PaddingTransformer().fit([flags(20, 10)])
    assert padding.transform([flags(19, 15, 12), flags(0)]) == pytest.approx(
        np.array([[0.2, 0.5], [-0.5, -1]])
    )
    assert padding.get_feature_names_out().tolist() == ["flag.1.distance", "flag.2.distance"]


def test_categories_and_labels_get_a_column_for_each_value():
    seen = [
        {"mode": "on", "goal": [{"side": "own"}]},
        {"mode": "off", "goal": [{"side": "far"}]},
        {"goal": []},
    ]
    frame = wl.PaddingTransformer().set_output(transform="pandas").fit_transform(seen)
    assert frame.to_dict("list") == {
        "mode=on": [1, 0, 0],
        "mode=off": [0, 1, 0],
        "goal.1.side=far": [0, 1, -1],
        "goal.1.side=own": [1, 0, -1],
    }
    bare = wl.PaddingTransformer(labels=False).fit(pd.DataFrame(seen))
    assert bare.get_feature_names_out()[-1] == "goal.1.seen"


def test_it_serves_in_a_pipeline():
    seen = [{"ball": [{"distance": step}] * (step % 2)} for step in range(20)]
    pipeline = make_pipeline(wl.PaddingTransformer(), DecisionTreeClassifier())
    assert cross_val_score(pipeline, seen, ["turn", "dash"] * 10).min() == 1
