import numpy as np
import pytest
from problems import played, problem

import watchlearn as wl


def ordered(query, case):
    return sum(a == b for a, b in zip(query, case, strict=False)) / max(len(query), len(case))


def test_a_function_that_restates_ordered_answers_as_it_does():
    for seed in range(10):
        asked = problem("ordered", seed, ["colour"])
        own, built_in = (wl.learner(each).fit(asked.runs) for each in (ordered, "ordered"))
        assert own.predict(asked.query) == played(own, asked.query) == built_in.predict(asked.query)


def test_a_player_hands_it_the_whole_past():
    def oldest(query, case):
        return float(query[-1] == case[-1])

    player = wl.learner(oldest).fit([wl.Run([[0]], ["zero"]), wl.Run([[1]], ["one"])]).player()
    assert {player.act([step == 0]) for step in range(300)} == {"one"}


@pytest.mark.parametrize("score", [None, -1, np.nan, np.inf, "high", (1, 2)])
def test_a_score_that_is_no_similarity_is_refused(score):
    run = wl.Run([[0]], ["a"])
    with pytest.raises(wl.InputError, match="Return a number, 0 or more"):
        wl.learner(lambda query, case: score).fit(run).predict(run)


def test_the_function_is_handed_to_load_again(tmp_path):
    run, path = wl.Run([[0], [1]], ["a", "b"]), tmp_path / "clone.wl"
    wl.learner(ordered, neighbours=1).fit(run).save(path)
    assert wl.load(path, similarity=ordered).predict(run) == ["a", "b"]
    with pytest.raises(wl.InputError, match=r"load\(path, similarity=...\)"):
        wl.load(path)
    with pytest.raises(wl.InputError, match="Unknown keyword of load"):
        wl.load(path, similarity=ordered, cues=[])
