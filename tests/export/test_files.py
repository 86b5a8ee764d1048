"""What an exported file promises its caller, and what is refused."""

import runpy
from datetime import datetime

import numpy as np
import pytest
from exported import differences, episodes_of, has_tool, in_c, in_script

import watchlearn as wl

needs_c = pytest.mark.skipif(not has_tool(".c"), reason="no C compiler is installed")


def clone_of(text, observations, times=None):
    actions = ["a", "b"] * (len(observations) // 2)
    run = wl.Run(observations, actions, times=times)
    return wl.learner("program", text=f"action\n  'a' if {text}\n  'b' otherwise").fit(run), run


def python_player(clone, folder):
    clone.export(folder / "bot.py")
    return runpy.run_path(str(folder / "bot.py"))["Player"]()


@needs_c
@pytest.mark.parametrize(
    ("cue", "size"),
    [("times(x)", "MAX_KEYS"), ("queue(x, always, never)", "CAPACITY"), ("within(1, 1e6)", "CAPACITY")],
)
def test_a_full_table_is_reported_until_the_next_reset(cue, size, tmp_path):
    clone, run = clone_of(f"{cue} > 1", [{"x": float(x)} for x in range(30)], times=range(30))
    clone.export(tmp_path / "bot.c")
    episodes = episodes_of(clone, [run, run[:4]], corrected=False)
    statuses, _ = in_c(
        clone, episodes, tmp_path, [f"-DBOT_{size}=8", "-fsanitize=undefined", "-fno-sanitize-recover"]
    )
    assert statuses[:6] == [0] * 6
    assert statuses[8:] == [1] * 22 + [0] * 4


@needs_c
def test_c_refuses_a_time_that_goes_back(tmp_path):
    clone, run = clone_of("elapsed() > 1", [{"x": 0.0}] * 4, times=range(4))
    clone.export(tmp_path / "bot.c")
    (episode,) = episodes_of(clone, [run], corrected=False)
    assert in_c(clone, [[episode[2], episode[1], episode[3]]], tmp_path)[0] == [0, 2, 0]


def test_python_takes_times_and_refuses_wrong_input(tmp_path):
    clone, _ = clone_of("time_of_day() > 12 and x > 0", [{"x": 0.0}] * 4, times=range(4))
    player = python_player(clone, tmp_path)
    assert player.act(np.array([1.0]), datetime(2026, 3, 1, 13)) == "a"
    for observation, time, message in [
        ({"x": 1}, None, "measures time"),
        ({"x": 1}, 5, "before"),
        ({"y": 1}, 2e9, "lacks 'x'"),
        ([1, 2], 2e9, "2 values"),
    ]:
        with pytest.raises(ValueError, match=message):
            player.act(observation, time)
    with pytest.raises(ValueError, match="another program"):
        player.restore({"count": 1})


@pytest.mark.parametrize("suffix", [".py", ".mjs"], indirect=True)
@pytest.mark.parametrize(
    ("labels", "given"),
    [
        (["Open", "shut"], ["open", " OPEN ", "ajar", None, ""]),
        (["off", "low"], ["OFF", "no", 0]),
        (["on", "off"], ["ON", True, 1, "yes", "no"]),
        (["K", "k"], ["K", "k"]),
        ([True, False], [1, "true", "False", 0]),
    ],
)
def test_a_label_is_read_as_the_clone_reads_it(labels, given, suffix, tmp_path):
    clone, _ = clone_of(f"door == {labels[0]!r}", [{"door": each} for each in labels * 2])
    clone.export(tmp_path / f"bot{suffix}")
    episode = [{"observation": {"door": each}, "time": None} for each in given]
    assert in_script(suffix, [episode], tmp_path) == [clone.player().act(**step) for step in episode]


def test_a_file_holds_no_name_that_its_rules_do_not_use(suffix, tmp_path):
    users = [f"user{number % 50}" for number in range(200)]
    clone, run = clone_of(
        "user == 'user7' or times(user) > 2", [{"user": each, "note": "secret"} for each in users]
    )
    assert differences(clone, [run], suffix, tmp_path) == []
    text = (tmp_path / f"bot{suffix}").read_text()
    assert "user7" in text
    assert "user8" not in text
    assert "secret" not in text


def test_the_longest_and_deepest_program_exports(suffix, tmp_path):
    deep = "abs(" * 90 + "x" + " - 1)" * 5 + ")" * 85
    rules = [f"  {'ab'[n % 2]!r} if x == {n}" for n in range(198)]
    text = "\n".join(["action", *rules, f"  'a' if {deep} > 200", "  'b' otherwise"])
    run = wl.Run({"x": np.arange(220.0)}, ["a", "b"] * 110)
    assert differences(wl.learner("program", text=text).fit(run), [run], suffix, tmp_path) == []


@pytest.mark.parametrize("spec", ["reactive", "tree", "majority", "auto:cues=lag(x)"])
def test_other_learners_are_refused_with_a_remedy(spec, tmp_path):
    clone = wl.learner(spec).fit(wl.Run({"x": [0, 1] * 10}, ["a", "b"] * 10))
    with pytest.raises(wl.InputError, match="again with auto"):
        clone.export(tmp_path / "bot.py")
    assert not list(tmp_path.iterdir())


def test_an_unknown_extension_is_refused(tmp_path):
    with pytest.raises(wl.InputError, match=r"'\.rules', '\.py'"):
        clone_of("x > 0", [{"x": 0.0}] * 2)[0].export(tmp_path / "bot.java")
