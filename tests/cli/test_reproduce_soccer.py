import lzma
from pathlib import Path

import pytest

from watchlearn import soccer
from watchlearn.studies.soccer import study

TINY = study.Plan(observations=200, tuning=100, matching=30, sizes=(50, 10**6), repeats=2, side_repeats=1)


def test_it_prints_every_table_and_draws_the_figure(command, monkeypatch):
    monkeypatch.setattr(study, "QUICK", TINY)
    Path("$red^$").mkdir()
    for log in soccer.sample_logs():
        lines = lzma.decompress(log.read_bytes()).splitlines(keepends=True)
        Path("$red^$", log.stem).write_bytes(b"".join(lines[:2_500]))
    ended = command("reproduce", "soccer", "$red^$", "--quick", "--jobs", 1, "--plot", "curve.svg")
    assert ended.status == 0, ended.err
    parts = [[row.split() for row in part.splitlines()] for part in ended.out.split("\n\n")]
    counts, choices, shuffled, paired, by_game, matchers, trees, curves = parts
    assert counts[-1][-2:] == ["57/17.3", "114"]
    assert ["$red^$", "tree", "ball"] in choices
    assert shuffled[3][:2] == ["$red^$", "200"] and float(shuffled[3][6]) > 0.6
    assert paired[3][1][0] in "+-" and len(by_game[3]) == 11 and len(matchers[3]) == 4
    assert "ball.1.direction" in trees[3]
    assert curves[3][1] == "50" and 50 < int(curves[4][1]) < 1_000  # as many as the logs have
    assert "<!-- $red^$ -->" in Path("curve.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["logs"], "is not a soccer log"),
        (["logs", "--plot", "curve.doc"], "End its name in .png"),
        (["logs", "--plot", "nowhere/curve.png"], "there is no folder"),
    ],
)
def test_bad_input_is_refused(command, toggling, arguments, message):
    ended = command("reproduce", "soccer", *arguments)
    assert (ended.status, ended.out) == (2, "") and message in " ".join(ended.err.split())
