import json
from datetime import datetime

import numpy as np
import pytest

import watchlearn as wl
from watchlearn import vacuum
from watchlearn.clone import saved_state
from watchlearn.retrieval import retriever

TOGGLE = wl.Run([{"wall": 1}] * 6, ["left", "right"] * 3)


def after(clone, observations):
    player = clone.player()
    for observation in observations:
        player.act(observation)
    return player


def test_a_player_that_has_not_acted_has_a_state_too():
    clone = wl.learner("tb").fit(TOGGLE)
    assert clone.player(state=clone.player().state()).act({"wall": 1}) == "left"


def test_a_state_survives_a_store_that_keeps_every_number_as_a_float():
    clone = wl.learner("reactive:ties=all").fit(wl.Run([{"$x": 0}] * 4, list("abcd")))
    player = clone.player(sample=True, seed=0)
    for value in (np.nan, np.inf, 2**70, 1.0):
        player.act({"$x": value}, time=datetime(2026, 1, 1))

    def shortest(text):
        return int(float(text)) if float(text).is_integer() else float(text)

    stored = json.loads(json.dumps(player.state(), allow_nan=False), parse_int=shortest, parse_float=shortest)
    resumed = clone.player(state=stored)
    assert [each["$x"] for each in resumed.explain().past[:5:2]] == [1, 2**70, np.inf]
    assert [resumed.act([0]) for _ in range(20)] == [player.act([0]) for _ in range(20)]


@pytest.mark.parametrize("spec", ["reactive", "k-ordered", "edit", "unordered", "tb", "weighted"])
def test_a_state_grows_neither_with_the_episode_nor_with_the_cases(spec):
    def size(runs, steps):
        player = after(wl.learner(spec).fit([TOGGLE] * runs), [{"wall": 1}] * steps)
        return len(json.dumps(player.state()))

    assert size(runs=100, steps=400) < size(runs=1, steps=20) + 20


@pytest.mark.parametrize("spec", ["tb", "k-ordered:k=5", "k-ordered:k=4", "k-unordered:k=5"])
def test_a_state_is_exact_under_an_index(spec, monkeypatch):
    monkeypatch.setattr(retriever, "INDEX_FROM", 0)
    *runs, query = vacuum.record("zigzag", runs=41, steps=30)
    clone = wl.learner(spec).fit(runs)
    player = clone.player()
    for observation in [*query.observations, *runs[0].observations]:
        resumed = clone.player(state=player.state())
        assert resumed.act(observation) == player.act(observation)
        assert resumed.explain() == player.explain()


@pytest.mark.parametrize("spec", ["unordered", "k-unordered", "edit", "compression"])
def test_a_state_keeps_apart_what_training_never_saw(spec):
    clone = wl.learner(spec).fit(wl.Run([{"sign": sign} for sign in "abab"], list("xyxy")))
    player = clone.player()
    for sign in "cdcabefdcabcdfeab":
        resumed = clone.player(state=player.state())
        assert resumed.act({"sign": sign}) == player.act({"sign": sign})
        assert resumed.explain() == player.explain()


@pytest.mark.parametrize(
    "other",
    [("tb:threshold=0.5", TOGGLE), ("tb", TOGGLE[:5]), ("tb", wl.Run([{"wall": 1}] * 6, ["up", "down"] * 3))],
)
def test_the_state_of_another_clone_is_refused(other):
    spec, run = other
    state = after(wl.learner("tb").fit(TOGGLE), [{"wall": 1}]).state()
    with pytest.raises(wl.InputError, match="another clone"):
        wl.learner(spec).fit(run).player(state=state)


def test_what_is_no_state_or_a_changed_one_is_refused():
    clone = wl.learner("tb").fit(TOGGLE)
    state = after(clone, [{"wall": 1}] * 3).state()
    for other in (json.dumps(state), {}, [state]):
        with pytest.raises(wl.InputError, match="not a player's state"):
            clone.player(state=other)
    for changed in (state | {"episode": state["episode"] | {"steps": 4}}, {"format": state["format"]}):
        with pytest.raises(wl.InputError, match="damaged"):
            clone.player(state=changed)


@pytest.mark.parametrize(
    "change",
    [
        {"steps": 2**40},
        {"steps": 2},
        {"answer": {"codes": [9], "parameters": []}},
        {"random": {}},
        {"recent": 7},
    ],
)
def test_a_state_whose_parts_do_not_fit_is_refused_despite_its_checksum(change):
    clone = wl.learner("tb").fit(TOGGLE)
    state = after(clone, [{"wall": 1}] * 3).state()
    state["episode"] |= change
    state["checksum"] = saved_state.checksum_of(state)
    with pytest.raises(wl.InputError, match="damaged"):
        clone.player(state=state)
