from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import reference
from problems import played

import watchlearn as wl
from watchlearn import vacuum

TOGGLE = wl.Run([{"wall": 1}] * 6, ["left", "right"] * 3)


def test_a_player_remembers_its_own_action_unless_corrected():
    player = wl.learner("tb").fit(TOGGLE).player()
    assert [player.act({"wall": 1}) for _ in range(3)] == ["left", "right", "left"]
    player.correct("right")
    assert player.act({"wall": 1}) == "left"


def test_a_prediction_never_sees_its_own_step_or_the_future():
    train, query = vacuum.record("zigzag", runs=2, steps=60)
    changed = wl.Run(query.observations[:31], [*query.actions[:30], "stand"])
    for name in reference.NAMES:
        clone = wl.learner(name).fit(train)
        assert clone.probabilities(changed) == clone.probabilities(query)[:31], name


def test_a_refused_observation_leaves_the_player_as_it_was():
    player = wl.learner("tb").fit(TOGGLE).player()
    assert player.act({"wall": 1}) == "left"
    with pytest.raises(wl.InputError):
        player.act({"door": 1})
    assert (player.act({"wall": 1}), player.explain().step) == ("right", 1)


def test_there_is_nothing_to_correct_or_explain_before_the_first_act():
    player = wl.learner("tb").fit(TOGGLE).player()
    for call in (player.explain, lambda: player.correct("left")):
        with pytest.raises(wl.InputError, match="Call act first"):
            call()


def test_the_caller_may_reuse_its_array():
    player = wl.learner("reactive").fit(wl.Run([[0], [1]], ["a", "b"])).player()
    seen = np.array([1.0])
    player.act(seen)
    seen[0] = 0
    assert player.explain().past == [{"x1": 1}]
    assert player.explain().cases[0].action == "b"


def test_a_sampling_player_draws_from_the_vote():
    def draws(seed):
        player = clone.player(sample=True, seed=seed)
        return [player.act([0]) for _ in range(1000)]

    clone = wl.learner("reactive:ties=all").fit(wl.Run([[0]] * 4 + [[1]], list("aaabc")))
    counts = Counter(draws(1))
    assert counts.keys() == {"a", "b"}
    assert counts["a"] == pytest.approx(750, abs=50)
    assert draws(1) == draws(1) != draws(2)


@pytest.mark.parametrize("name", reference.NAMES)
def test_eight_threads_with_their_own_players_give_one_threads_answers(name):
    runs = vacuum.record("zigzag", runs=10, steps=50)
    clone = wl.learner(name).fit(runs[:2])
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda run: played(clone, run), runs[2:]))
    assert together == [wl.learner(name).fit(runs[:2]).predict(run) for run in runs[2:]]


def test_a_taught_case_wins_a_tie_and_teaches_its_label():
    clone = wl.learner("reactive").fit(wl.Run([[0]], ["old"], name="log"))
    taught = clone.with_runs(wl.Run([[0]], ["slip"], labels=["new"], name="lesson"))
    assert (clone.player().act([0]), taught.player().act([0])) == ("old", "new")
    assert [(run.name, run.actions, run.labels) for run in taught.runs] == [
        ("lesson", ["slip"], ["new"]),
        ("log", ["old"], ["old"]),
    ]
