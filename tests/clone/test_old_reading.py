import json

import pytest
from small_logs import column, table

import watchlearn as wl
from watchlearn.clone.old_reading import migrate_reading

# What format 1 stored for the log below.
STORED = {
    "ignore": ["time?", "session_id?"],
    "category": ["side?", "action?"],
    "number": ["game?", "reward?", "done?", "is_first?", "heater?", "x?"],
}
LOG = {
    "episode": [1] * 30 + [2] * 30,
    "time": range(59, -1, -1),
    "session_id": [1] * 10 + [2] * 50,
    "game": [1] * 15 + [2] * 45,
    "side": ["Left", "left"] * 30,
    "reward": range(100, 160),
    "done": [0, 0, 0, 0, 1] * 12,
    "is_first": [1, 0, 0, 0, 0] * 12,
    "heater": [1, 1, 0] * 20,
}
FEATURES = ["game", "side", "reward", "done", "is_first", "heater", "x"]


@pytest.fixture
def read_as_stored(tmp_path):
    def read(text, stored, features):
        (tmp_path / "new.csv").write_text(text)
        return wl.read(tmp_path / "new.csv", **json.loads(json.dumps(migrate_reading(stored, features))))

    return read


@pytest.mark.parametrize("stored", [STORED, {}], ids=["read from logs", "fitted on Runs"])
def test_a_format_1_clone_reads_a_log_row_for_row_as_it_did(read_as_stored, stored):
    first, second = read_as_stored(table(**LOG), stored, FEATURES)
    assert list(first.features) == FEATURES
    for name in FEATURES[:-1]:
        assert column(first, name) + column(second, name) == list(LOG[name])
    assert len(first) == 30


def test_the_options_that_were_given_still_hold(read_as_stored):
    stored = {"action": ["move"], "after": ["score"], "done": ["over"], "run": ["day?"], "keep": ["run?"]}
    text = table(day="11122", over="01000", score=range(5), run="56565", move="ababa", action=None, x=None)
    runs = read_as_stored(text, stored, ["score", "run"])
    assert [column(run, "score") for run in runs] == [[None, 0], [None], [None, 3]]


def test_a_kept_date_stays_a_name_and_infinity_stays_missing(read_as_stored):
    stored = {"keep": ["at?"], "category": ["at?", "action?"], "number": ["x?"]}
    (run,) = read_as_stored(table(at=["2024-03-01 10:00"] * 2, x=["inf", 1]), stored, ["at", "x"])
    assert run.observations[0] == {"at": "2024-03-01 10:00", "x": None}


def test_values_without_names_still_reach_named_features(read_as_stored):
    (run,) = read_as_stored("1,2,go\n3,4,stop\n", {}, ["speed", "gap"])
    assert run.observations[1] == {"x1": 3, "x2": 4}
