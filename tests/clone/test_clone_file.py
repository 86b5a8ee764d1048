import os
import pickle
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from problems import problem

import watchlearn as wl
from watchlearn.clone import container

RUN = wl.Run([{"x": 0, "gear": "low"}, {"x": 1, "gear": "top"}], ["a", "b"], name="day")


@pytest.fixture
def path(tmp_path):
    wl.learner("k-ordered").fit(RUN).save(tmp_path / "clone.wl")
    return tmp_path / "clone.wl"


def test_the_runs_and_the_learner_come_back(tmp_path):
    def described(clone):
        runs = [(r.name, list(r.observations), r.actions, r.labels, r.weights.tolist()) for r in clone.runs]
        return clone.learner, runs

    for seed in range(10):
        asked = problem("edit", seed)
        clone = wl.learner("edit", **asked.options).fit(asked.runs)
        clone.save(tmp_path / "clone.wl")
        assert described(wl.load(tmp_path / "clone.wl")) == described(clone)


@pytest.mark.parametrize("name", ["$array", '"checksum":"', "é\n\ud800"])
def test_a_name_may_be_any_text(name, path):
    run = wl.Run(
        [{name: name}, {name: "b"}], [{name: name}, {name: "b"}], kinds={name: "category"}, name=name
    )
    wl.learner("reactive", weights={name: 2}).fit(run).save(path)
    assert wl.load(path).predict(run) == run.actions


def test_it_is_a_safetensors_file(path):
    with safetensors.safe_open(path, "np") as file:
        assert (file.metadata()["format"], file.metadata()["version"]) == ("watchlearn-clone", "2")


def test_a_file_cut_off_anywhere_is_refused_by_name(path):
    for length in reversed(range(path.stat().st_size)):
        os.truncate(path, length)
        with pytest.raises(wl.InputError, match=r"clone\.wl is .*cut.off"):
            wl.load(path)


def test_a_file_with_any_byte_changed_or_added_is_refused_by_name(path):
    whole = path.read_bytes()
    with path.open("rb+", buffering=0) as file:
        for place, byte in enumerate(whole + b"\0"):
            file.seek(place)
            file.write(bytes([byte ^ 1 << place % 8]))
            with pytest.raises(wl.InputError, match=r"clone\.wl is .*damaged"):
                wl.load(path)
            file.seek(place)
            file.write(bytes([byte]))


@pytest.mark.parametrize(
    "content",
    [
        b"x,action\n1,a\n",
        pickle.dumps({"clone": 1}),
        safetensors.numpy.save({"weights": np.ones(3)}),
        safetensors.numpy.save({"weights": np.ones(3)}, {"format": "pt"}),
    ],
)
def test_a_foreign_file_is_refused_by_name(content, path):
    path.write_bytes(content)
    with pytest.raises(wl.InputError, match=r"clone\.wl is not a clone file"):
        wl.load(path)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    for path in (tmp_path / "absent.wl", tmp_path):
        with pytest.raises(wl.InputError, match="Cannot read"):
            wl.load(path)


def test_a_newer_format_asks_for_an_upgrade(path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(container, "VERSION", 3)
        wl.load(path).save(path)
    with pytest.raises(wl.InputError, match=r"clone\.wl has clone format 3.*Upgrade"):
        wl.load(path)


@pytest.mark.parametrize(
    ("where", "value"),
    [
        ("runs starts", np.array([0, 9])),
        ("runs starts", np.array([[0], [2]])),
        ("runs starts", np.array([0, 2], np.uint8)),
        ("runs times", np.zeros(3)),
        ("runs taught", "all"),
        ("runs columns", []),
        ("runs columns 0 numbers", np.zeros((2, 1))),
        ("runs columns 1 values", ["low"]),
        ("runs actions parts", []),
        ("schema features 1 values", []),
        ("schema actions form", 7),
        ("schema actions kinds", ["number"]),
        ("runs weights", np.array([1, np.inf], np.float32)),
        ("learned encoded distinct", np.array([0, 7], np.int32)),
        ("learned encoded firsts", np.array([0, 7], np.int32)),
        ("learned encoded codes", np.zeros((2, 1), np.uint16)),
        ("learned encoded codes", np.zeros((2, 2), np.float16)),
        ("learned encoded scales", np.full((2, 3), np.nan)),
        ("learned adapt", "os.system"),
        ("schema actions keys", [["a"]]),
        ("learner name", "os.system"),
    ],
)
def test_a_file_whose_parts_do_not_fit_is_refused_despite_its_checksum(where, value, path):
    document = holder = container.read(path).document
    *above, key = where.split()
    for each in above:
        holder = holder[int(each) if each.isdigit() else each]
    holder[key] = value
    container.write(path, document)
    with pytest.raises(wl.InputError, match=r"clone\.wl .*Fit the clone again"):
        wl.load(path)


@pytest.mark.parametrize(
    ("fault", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, wl.InputError)]
)
def test_an_interrupted_save_leaves_the_old_file_whole(fault, raised, path, monkeypatch):
    def write_half(arrays, name, metadata):
        Path(name).write_bytes(b"half")
        raise fault

    before = path.read_bytes()
    monkeypatch.setattr(safetensors.numpy, "save_file", write_half)
    with pytest.raises(raised):
        wl.learner("tb").fit(RUN).save(path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def test_saving_where_no_file_can_be_is_refused(tmp_path):
    for path in (tmp_path, tmp_path / "absent" / "clone.wl"):
        with pytest.raises(wl.InputError, match="Cannot write"):
            wl.learner("tb").fit(RUN).save(path)


def test_times_and_outputs_come_back(path):
    actions = [("up", "hold"), ("down", "fire")]
    wl.learner("majority").fit(
        [wl.Run([[0], [1]], actions, times=[3e9, 3e9 + 0.5]), wl.Run([[2]], actions[:1])]
    ).save(path)
    timed, untimed = wl.load(path).runs
    assert (timed.times.tolist(), untimed.times, timed.actions) == ([3e9, 3e9 + 0.5], None, actions)
