import os
from threading import Thread

import numpy as np
import pytest

import watchlearn as wl
from watchlearn.formats import sources
from watchlearn.formats.log import Log
from watchlearn.formats.readers.registry import FORMATS, Format


def read_columns(path, options):
    """A made-up format: a folder with a file for each column."""
    columns = {name: np.loadtxt(f"{path}/parts/{name}.csv") for name in ("x", "action")}
    return [Log(path, columns, np.arange(2))]


@pytest.mark.parametrize("named", [".", "set", "set/parts/x.csv", "set/parts/*.csv"])
def test_a_folder_format_needs_only_its_record(save, tmp_path, monkeypatch, named):
    record = Format(
        read_columns,
        owns_folder=lambda folder: (folder / "columns.json").is_file(),
        needs_folder=lambda file: file.parent.name == "parts",
    )
    monkeypatch.setattr(sources, "FORMATS", (*FORMATS, record))
    save("{}", "set/columns.json")
    save("0.5\n1.5\n", "set/parts/x.csv")
    save("7\n8\n", "set/parts/action.csv")
    (run,) = wl.read(tmp_path / named)
    assert (run.observations, run.actions) == ([{"x": 0.5}, {"x": 1.5}], [7, 8])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("text", ["x,action\n1,go\n", '{"x": 1, "action": "go"}\n'])
def test_a_pipe_is_read_once(tmp_path, text):
    os.mkfifo(tmp_path / "pipe")
    Thread(target=(tmp_path / "pipe").write_text, args=[text], daemon=True).start()
    assert wl.read(tmp_path / "pipe")[0].actions == ["go"]
