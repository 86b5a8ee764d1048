import pickle

import pytest

import watchlearn as wl


def named(*names):
    return [wl.Run([[0]], ["a"], name=name) for name in names]


@pytest.mark.parametrize(
    ("names", "kept"),
    [
        (["/home/ann/logs/a.csv"], ["a.csv"]),
        (["/home/ann/a.csv", "/tmp/b.csv"], ["a.csv", "b.csv"]),
        (["/home/ann/mon/a.csv", "/home/ann/tue/a.csv"], ["mon/a.csv", "tue/a.csv"]),
        (["/home/ann/a.csv", "/home/ann/old/a.csv"], ["a.csv", "old/a.csv"]),
        (["/home/C#/a.csv#2024/1", "/home/C#/a.csv#2024/2"], ["a.csv#2024/1", "a.csv#2024/2"]),
        ([r"C:\Users\ann\a.csv", r"\\server\share\b.csv"], ["a.csv", "b.csv"]),
        (["logs/a.csv", "a.csv", "/home/ann/a.csv"], ["logs/a.csv", "a.csv", "a.csv (2)"]),
    ],
)
def test_a_path_is_cut_to_what_tells_the_runs_apart(names, kept):
    assert [run.name for run in wl.learner("majority").fit(named(*names)).runs] == kept


def test_neither_a_file_nor_a_pickle_says_where_the_logs_lay(tmp_path):
    for folder in ("first", "second"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.csv").write_text("x,action\n1,a\n2,b\n")
    clone = wl.learner("majority").fit(wl.read(tmp_path / "first")).with_runs(wl.read(tmp_path / "second"))
    clone.save(tmp_path / "clone.wl")
    assert tmp_path.name.encode() not in (tmp_path / "clone.wl").read_bytes() + pickle.dumps(clone)
    assert [run.name for run in clone.runs] == ["a.csv", "a.csv (2)"]
