"""From logs to a program's file, back in with an edit, and out as source."""

import json
import re
import runpy
from pathlib import Path

import pytest

from watchlearn.induction.induce import induce
from watchlearn.programs.blocks import library


def test_a_program_is_exported_edited_scored_and_shipped(command, toggling):
    assert command("fit", toggling, "-o", "clone.wl").status == 0
    assert command("export", "clone.wl", "-o", "bot.rules").status == 0
    scored = command("evaluate", toggling, "--program", "bot.rules", "--json")
    result = json.loads(scored.out)["results"][0]
    assert (result["learner"], result["accuracy"]) == ("program:file=bot.rules", 1)

    Path("bot.rules").write_bytes("\ufeffaction:\r\n\t'stop' if start\r\n".encode())
    fitted = command("fit", toggling, "--program", "bot.rules", "-o", "edited.wl")
    assert "3 cases, 3 against" in fitted.out
    assert "# Against 'stop' if start:" in fitted.out
    assert command("export", "edited.wl", "-o", "bot.py").status == 0
    source = runpy.run_path("bot.py")
    assert source["Player"]().act(dict.fromkeys(source["FEATURES"])) == "stop"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"action\n  'a' if (", "bot.rules: Line 2"),
        ("action".encode("utf-16"), "UTF-8"),
        (None, "Cannot read"),
    ],
)
def test_a_faulty_file_is_refused_by_name(command, toggling, content, message):
    if content:
        Path("bot.rules").write_bytes(content)
    ending = command("fit", toggling, "--program", "bot.rules", "-o", "clone.wl")
    assert (ending.status, message in ending.err) == (2, True)
    assert not Path("clone.wl").exists()


def test_check_exits_with_3_only_where_a_log_departs(command, toggling):
    command("fit", toggling, "-o", "clone.wl")
    assert command("check", "clone.wl", toggling).status == 0
    log = next(toggling.iterdir())
    Path("changed.csv").write_text(log.read_text().replace("right", "left"))
    ending = command(
        "check", "clone.wl", "changed.csv", "--json", "--false-alarms", "0.01", "-o", "check.html"
    )
    found = json.loads(ending.out)
    assert ending.status == 3
    assert {"run", "start", "stop", "surprise"} <= found["departures"][0].keys()
    assert found["steps"] == len(log.read_text().splitlines()) - 1
    assert (
        "expected right, but it was left"
        in command("check", "clone.wl", "changed.csv", "--false-alarms", "0.01").out
    )
    assert Path("check.html").exists()


def test_a_sketch_is_fitted_and_each_runs_first_error_is_given_as_text_and_json(command):
    rows = [f"{run},{x},{'high' if x > 6 or x == 1 else 'low'}" for run in "ab" for x in [*range(10)] * 9]
    Path("log.csv").write_text("\n".join(["run,x,action", *rows]))
    Path("sketch.rules").write_text("action\n  'high' if x > ?\n  'low' otherwise")
    arguments = ("fit", "log.csv", "--program", "sketch.rules", "-o", "clone.wl")
    shown = command(*arguments).out
    assert "# The rules err at 18 of 180 steps, in 2 runs. They do not explain this log." in shown
    assert "step 1: action: expected low, but it was high" in shown
    found = json.loads(command(*arguments, "--json").out)
    assert (found["explains"], found["wrong"]) == (False, 18)
    assert [(each["step"], each["happened"]) for each in found["errors"]] == [(1, "high")] * 2
    assert "?" not in found["program"]


def test_the_blocks_are_listed_by_field_within_the_terminal(command, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    listing = command("blocks").out
    assert re.search(r"\n\nTimers, counters and latches\n  on_delay +true once the input", listing)
    assert sorted(re.findall(r"^  (\w+)", listing, re.MULTILINE)) == sorted(library())
    assert max(map(len, listing.splitlines())) <= 80


def test_a_blocks_definition_is_one_command_away(command):
    assert command("blocks", "on_delay").out.startswith("block on_delay(input, seconds=?)  # true once")
    assert command("blocks", "dead_band").out.endswith("  x - max(min(x, width), -width)\n")
    assert "'slew'" in command("blocks", "slwe").err


@pytest.mark.parametrize("name", ["fit -o clone.wl", "diagnose", "evaluate", "report -o report.html"])
def test_a_file_of_blocks_reaches_auto(command, toggling, name, monkeypatch):
    Path("mine.rules").write_text("block flip(event)\n  cycle(event, 2)\n")
    offered = []

    def note(rows, *arguments):
        offered.append("flip" in rows.settings.blocks)
        return induce(rows, *arguments)

    monkeypatch.setattr("watchlearn.learners.auto.recipe.induce", note)
    jobs = ["--jobs", 1] if name.startswith(("evaluate", "report")) else []
    assert command(*name.split(), toggling, "--blocks", "mine.rules", *jobs).status == 0
    assert any(offered)


def test_blocks_are_refused_where_nothing_would_try_them(command, toggling):
    Path("mine.rules").write_text("block flip(event)\n  cycle(event, 2)\n")
    assert "Only auto" in command("evaluate", toggling, "--blocks", "mine.rules", "--learner", "tree").err
    Path("mine.rules").write_text("block flip(event)\n  cycle(events, 2)\n")
    assert "mine.rules: Line 2" in command("diagnose", toggling, "--blocks", "mine.rules").err


def write_levels(name, limit):
    rows = (f"{level % 97},{'drain' if level % 97 > limit else 'hold'}" for level in range(0, 9_000, 31))
    Path(name).write_text("\n".join(["level,action", *rows]) + "\n")


def test_fit_leads_with_its_verdict_and_diff_exits_with_3_only_for_a_change(command):
    write_levels("june.csv", 70)
    write_levels("july.csv", 50)
    assert "Exact: " in command("fit", "june.csv", "--no-memory", "--max-size", 99, "-o", "clone.wl").err
    assert command("diff", "clone.wl", "june.csv").status == 0
    assert "watchlearn diff" in command("check", "clone.wl", "july.csv").out
    changed = command("diff", "clone.wl", "july.csv", "--json", "-o", "july.rules")
    assert (changed.status, json.loads(changed.out)["changes"][0]["after"]) == (3, 50)
    assert command("fit", "july.csv", "--program", "july.rules", "--json", "-o", "july.wl").status == 0


def test_probe_saves_a_clone_and_its_tests_and_keeps_the_answers_of_an_expert_that_fails(command):
    Path("tank.py").write_text(
        "def good(seen):\n    return 'drain' if seen['level'] > 70 else 'hold'\n"
        "def bad(seen):\n    return good(seen) if seen['level'] != 13 else {}[0]\n"
    )
    probing = "probe", "--input", "level=0..100", "--steps", 8_000, "-o", "clone.wl"
    assert command(*probing, "tank.py:good", "--tests", "cases.csv").status == 0
    assert command("check", "clone.wl", "cases.csv", "--strict").status == 0
    failed = command(*probing, "tank.py:bad")
    assert failed.status == 2
    assert "{'level': 13}" in failed.err
    assert Path("answers.csv").exists()
