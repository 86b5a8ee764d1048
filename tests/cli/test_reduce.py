import json
from pathlib import Path


def test_a_reduced_clone_is_smaller_and_answers_alike(command, toggling):
    command("fit", toggling, "--learner", "k-ordered:neighbours=1", "-o", "clone.wl")
    ending = command("reduce", "clone.wl", "--size", "100", "-o", "small.wl")
    assert ending.status == 0
    assert "Stored steps: 144 before" in ending.out
    assert "after" in ending.out.partition("macro F1")[2]
    assert Path("small.wl").stat().st_size < Path("clone.wl").stat().st_size
    small, whole = (command("predict", name, toggling / "day3.csv").out for name in ("small.wl", "clone.wl"))
    assert small == whole


def test_json_and_test_runs(command, toggling):
    command("fit", toggling / "day2.csv", "--learner", "tb", "-o", "clone.wl")
    arguments = "--size", "0.5", "--test", toggling / "day4.csv", "--json", "-o", "small.wl"
    printed = json.loads(command("reduce", "clone.wl", *arguments).out)
    assert (printed["steps"], printed["evaluation"]["steps"]) == ([36, 18], 60)


def test_the_clone_is_not_overwritten(command, toggling):
    command("fit", toggling, "--learner", "tb", "-o", "clone.wl")
    ending = command("reduce", "clone.wl", "--size", "0.5", "-o", "clone.wl")
    assert (ending.status, "also an input" in ending.err) == (2, True)
