import sys

import numpy as np
import pandas as pd
import pytest

import watchlearn as wl

FRAME = pd.DataFrame(
    {
        "episode": [1, 1, 2],
        "when": pd.date_range("2024-03-01", periods=3),
        "speed": pd.array([1, None, 3], "Int64"),
        "road": pd.Categorical(["wet", None, "dry"]),
        "action": [5.0, 2.0, 5.0],
    }
)


def check(runs):
    assert [run.observations for run in runs] == [
        [{"speed": 1, "road": "wet"}, {"speed": None, "road": None}],
        [{"speed": 3, "road": "dry"}],
    ]
    assert repr([run.actions for run in runs]) == "[[5, 2], [5]]"


def test_a_pandas_frame_is_read_like_a_file():
    check(wl.read(FRAME))
    check(wl.read(FRAME.set_index("episode")))


def test_a_polars_frame_is_read_like_a_file():
    polars = pytest.importorskip("polars", reason="needs Polars, which is no dependency")
    check(wl.read(polars.from_pandas(FRAME)))


def test_cells_may_hold_arrays_object_sets_and_actions():
    actions = [wl.Action("kick", {"power": 3}), wl.Action("wait")]
    (run,) = wl.read(pd.DataFrame({"at": list(np.eye(2)), "ball": [[{"x": 1}], []], "action": actions}))
    assert run.observations == [
        {"at.1": 1, "at.2": 0, "ball": [{"x": 1}]},
        {"at.1": 0, "at.2": 1, "ball": []},
    ]
    assert run.actions == actions


def test_pairs_are_a_map_and_bytes_are_left_out():
    frame = pd.DataFrame(
        {"m": [[("a", 1), ("b", 2)], [("b", 3)], []], "raw": [b"\xff"] * 3, "action": [1, 2, 1]}
    )
    assert wl.read(frame)[0].observations == [
        {"m.a": 1, "m.b": 2},
        {"m.a": None, "m.b": 3},
        {"m.a": None, "m.b": None},
    ]


def test_parquet_is_read(tmp_path):
    FRAME.to_parquet(tmp_path / "log.parquet")
    check(wl.read(tmp_path))


def test_a_workbook_is_read_from_the_sheet_that_names_the_action(tmp_path):
    with pd.ExcelWriter(tmp_path / "log.xlsx") as book:
        pd.DataFrame({"about": ["day 2"]}).to_excel(book, sheet_name="Notes")
        FRAME.to_excel(book, sheet_name="Log", startrow=2, startcol=1, index=False)
    check(wl.read(tmp_path))


@pytest.mark.parametrize("name", ["log.parquet", "log.xlsx", "log.npz"])
def test_a_damaged_file_is_refused(read, name):
    with pytest.raises(wl.InputError, match=f"{name} is not a whole"):
        read("a,action\n1,go\n", name)


@pytest.mark.parametrize(("package", "extra"), [("pyarrow", "parquet"), ("openpyxl", "xlsx")])
def test_an_absent_extra_is_named(read, monkeypatch, package, extra):
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(wl.InputError, match=f"pip install {package}"):
        read("", f"log.{extra}")
