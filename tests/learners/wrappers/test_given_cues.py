import pytest
import scripts

import watchlearn as wl

RUNS = scripts.record(scripts.t_maze)
SIGN = "last(sign, sign != 'none')"


def last_sign(past):
    return next(each["sign"] for each in past[::2] if each["sign"] != "none")


@pytest.mark.parametrize("name", ["reactive", "tree"])
@pytest.mark.parametrize("cue", [SIGN, last_sign])
def test_a_cue_gives_a_memoryless_learner_its_memory(name, cue):
    assert scripts.accuracy(wl.learner(name).fit(RUNS), scripts.t_maze) < 0.97
    assert scripts.accuracy(wl.learner(name, cues=[cue]).fit(RUNS), scripts.t_maze) == 1


def test_cues_in_a_spec_are_saved_and_explained(tmp_path):
    wl.learner(f"reactive:cues={SIGN};since(junction > 0)").fit(RUNS).save(tmp_path / "clone.wl")
    player = wl.load(tmp_path / "clone.wl").player()
    player.act({"sign": "left", "junction": 0})
    assert player.act({"sign": "none", "junction": 1}) == "left"
    assert player.explain().cues == {SIGN: "left", "since(junction > 0)": 0}


def test_a_function_is_handed_to_load_again(tmp_path):
    wl.learner("reactive", cues=[last_sign]).fit(RUNS).save(tmp_path / "clone.wl")
    with pytest.raises(wl.InputError, match="cues"):
        wl.load(tmp_path / "clone.wl")
    assert scripts.accuracy(wl.load(tmp_path / "clone.wl", cues=[last_sign]), scripts.t_maze) == 1


@pytest.mark.parametrize(
    ("cue", "message"), [("lag(sing, 1)", "'sign'"), ("sign", "name of a feature"), (3, "neither")]
)
def test_a_cue_that_does_not_fit_is_refused(cue, message):
    with pytest.raises(wl.InputError, match=message):
        wl.learner("reactive", cues=[cue]).fit(RUNS)
