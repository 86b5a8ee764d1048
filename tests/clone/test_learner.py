import pickle

import pytest

import watchlearn as wl
from watchlearn.learners.spec import parse


def test_a_spec_is_a_name_and_typed_options():
    assert parse(" K_Ordered : k=3, penalty=.5,labels=False,weights.arm.1=2,compare.x=within(1e-3)") == (
        "k-ordered",
        {"k": 3, "penalty": 0.5, "labels": False, "weights": {"arm.1": 2}, "compare": {"x": "within(1e-3)"}},
    )


@pytest.mark.parametrize("spec", ["tb", "k-ordered:k=3,neighbours=1", "reactive:labels=false,weights.x=0.5"])
def test_a_learner_gives_back_its_spec_and_survives_pickling(spec):
    learner = wl.learner(spec)
    assert learner.spec == spec
    assert pickle.loads(pickle.dumps(learner)) == learner


def test_keywords_override_the_spec_and_later_changes_do_not_reach_the_learner():
    weights = {"x": 2}
    learner = wl.learner("edit:k=3", k=5, weights=weights)
    weights["x"] = 9
    assert learner == wl.learner("edit:k=5,weights.x=2")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("k-orderd", "Did you mean 'k-ordered'"),
        ("k-ordered:neighbors=3", "Did you mean 'neighbours'"),
        ("ordered:k=3", "Unknown option for ordered: 'k'"),
        ("majority:k=3", "Unknown option for majority"),
        ("k-ordered:k", "not key=value"),
        ("k-ordered:k=1,k=2", "twice"),
        ("k-ordered:k=0", "from 1 to 10,000"),
        ("k-ordered:k=2.5", "whole number"),
        ("k-ordered:k=true", "whole number"),
        ("tb:threshold=2", "from 0 to 1"),
        ("tb:ties=some", "Choose from 'first', 'all'"),
        ("tb:matcher=best", "Choose from 'greedy'"),
        ("own", "needs your similarity"),
        (3, "not a learner"),
    ],
)
def test_a_bad_spec_is_refused_with_the_remedy(spec, message):
    with pytest.raises(wl.InputError, match=message):
        wl.learner(spec)


def test_the_baselines():
    run = wl.Run([[0]] * 4, ["a", "a", "b", "c"], weights=[1, 1, 3, 1])
    query = wl.Run([[0]] * 4, ["c", "new", "a", "a"])
    assert wl.learner("majority").fit(run).predict(query) == ["b"] * 4
    assert wl.learner("majority").fit(run).probabilities(query)[0] == {"a": 2 / 6, "b": 3 / 6, "c": 1 / 6}
    assert wl.learner("repeat").fit(run).predict(query) == ["b", "c", "b", "a"]


def test_the_baselines_give_parameters():
    run = wl.Run([[0]] * 3, [1.5, 9.5, 2.5])
    assert wl.learner("majority").fit(run).predict(run) == [2.5] * 3
    assert wl.learner("repeat").fit(run).predict(run) == [2.5, 1.5, 9.5]
