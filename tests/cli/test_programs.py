"""From logs to a program's file, back in with an edit, and out as source."""

import json
import runpy
from pathlib import Path

import pytest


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
