from typing import NamedTuple

import pytest

from watchlearn.cli import main


class Ending(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys, monkeypatch, tmp_path):
    """Runs `watchlearn` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(each) for each in arguments])
        return Ending(ended.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def toggling(tmp_path):
    """Three logs of an expert who turns left and right by turns at each wall."""
    folder = tmp_path / "logs"
    folder.mkdir()
    for gap in (2, 3, 4):
        rows = [*["open,ahead"] * gap, "wall,left", *["open,ahead"] * gap, "wall,right"] * 6
        (folder / f"day{gap}.csv").write_text("\n".join(["sight,action", *rows]) + "\n")
    return folder
