"""Files of every format version open whole, and answer as they did when they were written."""

import json
import runpy
from pathlib import Path

import pytest

import watchlearn as wl

SAMPLES = Path(__file__).parent / "samples"
WRITER = runpy.run_path(str(SAMPLES / "write.py"))
answers = WRITER["answers"]
NAMES = sorted(path.stem for path in SAMPLES.glob("*.json"))


def sample(name, folder):
    header, _, arrays = (SAMPLES / f"{name}.txt").read_text().rpartition("|")
    path = folder / "sample.wl"
    path.write_bytes(len(header).to_bytes(8, "little") + header.encode() + bytes.fromhex(arrays))
    return wl.load(path)


@pytest.mark.parametrize("name", [name for name in NAMES if "-plan-" not in name])
def test_a_sample_gives_its_answers_and_so_does_its_copy_in_todays_format(name, tmp_path):
    recorded = json.loads((SAMPLES / f"{name}.json").read_text())
    expected = [[action, pytest.approx(force)] for action, force in recorded]
    clone = sample(name, tmp_path)
    clone.save(tmp_path / "again.wl")
    assert answers(clone) == expected
    assert answers(wl.load(tmp_path / "again.wl")) == expected


@pytest.mark.parametrize("name", [name for name in NAMES if "-plan-" in name])
def test_a_sample_of_each_kind_of_plan_gives_its_answers(name, tmp_path):
    recorded = json.loads((SAMPLES / f"{name}.json").read_text())
    assert WRITER["planned_answers"](sample(name, tmp_path)) == pytest.approx(recorded, abs=1e-6)


def test_a_clone_of_format_1_reads_logs_as_it_did(tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("game,speed,gear,action\n1,inf,low,dash\n2,3,top,dash\n")
    (run,) = wl.read(log, **sample("format-1", tmp_path).reading)
    assert [each["speed"] for each in run.observations] == [None, 3]


def test_autos_cues_and_trees_of_format_1_still_open_and_answer(tmp_path):
    clone = sample("format-1-auto", tmp_path)
    assert clone.cues == ["sign at the last step when (sign is not none)"]
    assert [clone.predict(run) for run in clone.runs] == [run.actions for run in clone.runs]


def test_a_file_of_format_1_still_opens_and_answers(tmp_path):
    clone = sample("format-1", tmp_path)
    lesson, monday = clone.runs
    assert clone.learner.spec == "k-ordered:k=3,neighbours=2,weights.ball=2,adapt=nearest"
    assert (lesson.name, lesson.labels, monday.weights.tolist()) == ("lesson", [wl.Action("wait")], [1, 2, 0])
    ball = {"distance": 9, "direction": 350}
    assert monday.observations[1] == {"speed": None, "gear": "top", "ball": [ball]}
    assert clone.predict(monday[:2]) == [wl.Action("kick", {"power": 80}), wl.Action("dash", {"power": 30})]
    assert clone.probabilities(monday) == clone.learner.fit(clone.runs).probabilities(monday)
