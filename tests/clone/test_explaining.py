import numpy as np
import pytest

import watchlearn as wl
from watchlearn import vacuum


def test_an_explanation_names_the_cases_their_votes_and_both_pasts():
    runs = [wl.Run([[0], [4]], ["a", "b"], name="monday"), wl.Run([[10], [7]], ["c", "d"], name="tuesday")]
    why = wl.learner("reactive:neighbours=2").fit(runs).explain(wl.Run([[1], [5]], ["z", "z"]), 1)
    assert [(case.run, case.step, case.action) for case in why.cases] == [
        ("monday", 1, "b"),
        ("tuesday", 1, "d"),
    ]
    assert [case.similarity for case in why.cases] == [0.9, 0.8]
    assert why.vote == pytest.approx({"b": 81 / 145, "d": 64 / 145})
    assert [case.vote for case in why.cases] == list(why.vote.values())
    assert list(why.past) == [{"x1": 5}, "z", {"x1": 1}]
    assert list(why.cases[1].past) == [{"x1": 7}, "c", {"x1": 10}]
    assert (why.step, why.action, why.voters, why.tie) == (1, "b", 2, False)


@pytest.mark.parametrize(("actions", "tie"), [("aab", False), ("abb", True)])
def test_a_tie_is_flagged_only_where_equal_cases_disagree(actions, tie):
    run = wl.Run([[0], [0], [1]], list(actions))
    why = wl.learner("reactive").fit(run).explain(run, 0)
    assert (why.action, why.tie) == ("a", tie)


@pytest.mark.parametrize(
    ("x", "gear", "novel"), [(0.5, "low", False), (1.5, "low", True), (0.5, "top", True)]
)
def test_a_situation_unlike_any_stored_is_flagged(x, gear, novel):
    dice = np.random.default_rng(0)
    runs = [wl.Run({"x": dice.random(50), "gear": ["low"] * 50}, ["a"] * 50) for _ in range(3)]
    player = wl.learner("k-ordered").fit(runs).player()
    player.act({"x": x, "gear": gear})
    assert player.explain().novel is novel


def test_a_player_explains_as_the_clone_does_however_long_it_plays():
    train, query = vacuum.record("zigzag", runs=2, steps=200)
    clone = wl.learner("k-ordered").fit(train)
    player = clone.player()
    for observation, action, why in zip(
        query.observations, query.actions, clone.explanations(query), strict=True
    ):
        player.act(observation)
        player.correct(action)
        assert player.explain() == why


def test_at_most_fifty_of_the_voters_are_listed():
    run = wl.Run([[0]] * 80, ["a"] * 80)
    why = wl.learner("reactive:ties=all").fit(run).explain(run, 0)
    assert (len(why.cases), why.voters) == (50, 80)


@pytest.mark.parametrize("step", [-1, 2, 0.5, "0"])
def test_a_step_outside_the_run_is_refused(step):
    run = wl.Run([[0], [1]], ["a", "b"])
    clone = wl.learner("tb").fit(run)
    for ask in (lambda: clone.explain(run, step), lambda: list(clone.explanations(run, [0, step]))):
        with pytest.raises(wl.InputError, match="from 0 to 1"):
            ask()
