import pytest
from small_logs import column, rows_of, table

import watchlearn as wl
from watchlearn.runs.run import steps_of

IDS = "game_id GameID game Game_No match session sessionId case case:concept:name episode_index eps_id"


@pytest.mark.parametrize("name", [*IDS.split(), "trace_id", "subject", "participant_id", "user_id", "id"])
def test_an_id_tells_runs_apart(save, name):
    runs = wl.read(save(table(**{name: [7, 7, 7, 3, 3, 3]})))
    assert rows_of(runs) == [[0, 1, 2], [3, 4, 5]]
    assert runs[0].features == ("x",)


@pytest.mark.parametrize("name", ["case_id", "Case ID", "case", "ticket_id", "case:concept:name"])
def test_interleaved_cases_are_put_together(save, name):
    text = table(**{name: "ababba"}, activity="uvwuvw", action=None)
    assert rows_of(wl.read(save(text), action="activity")) == [[0, 2, 5], [1, 3, 4]]


def test_the_names_of_xes_need_no_option(save):
    times = ["2024-03-01T10:00:00+01:00", "2024-03-01T10:05:00+01:00", "2024-03-01T09:30:00Z"]
    columns = {"case:concept:name": "aba", "concept:name": "uvw", "time:timestamp": times}
    first, second = wl.read(save(table(**columns, action=None, x=None)))
    assert (first.actions, second.actions, first.features) == (["u", "w"], ["v"], ())


@pytest.mark.parametrize(
    ("columns", "runs"),
    [
        ({"subject": "aaaabbbb", "game": "11221122"}, 4),
        ({"session_id": "aaaabbbb", "episode": "00110000"}, 3),
        ({"env_id": "01010101", "episode": "00001111"}, 4),
        ({"run": "11111111", "game_id": "aaaabbbb"}, 2),
        ({"subject": "aaaabbbb", "trial": "12341234"}, 2),
    ],
)
def test_nested_ids_combine(save, columns, runs):
    assert len(wl.read(save(table(**columns)))) == runs


@pytest.mark.parametrize(
    ("name", "columns"),
    [
        ("user_id", {"user_id": [1, 2, 1, 3, 2, 1] * 5}),
        ("user_id", {"episode": [1] * 30, "user_id": [1] * 10 + [2] * 20}),
        ("session_id", {"episode": [1] * 30, "session_id": [1, 2, 2] * 10}),
        ("match", {"match": [0, 1, 1, 0, 0] * 6}),
        ("run", {"episode": [1] * 30, "run": [0, 1, 1, 0, 0] * 6}),
        ("run", {"run": [False, True, True, False, False] * 6}),
    ],
)
def test_an_id_that_varies_within_a_run_is_a_feature(read, name, columns):
    assert column(read(table(**columns)), name) == columns[name]


def test_a_varying_id_is_a_name_and_no_quantity(read):
    assert steps_of(read(table(user_id=[1, 2, 1, 3, 2, 1]))).kinds["user_id"] == "category"


def test_an_id_of_each_row_makes_no_runs(read):
    assert read(table(trial_id=range(30))).features == ("x",)


def test_options_overrule_the_ids(read):
    text = table(game_id="aabb")
    assert read(text, keep="game_id").features == ("game_id", "x")
    assert len(read(text, ignore="game_id")) == len(read(text, rows="as-is")) == 4


def test_a_later_log_is_split_by_the_same_id_however_short(save):
    reading = steps_of(wl.read(save(table(game="aabb")))[0]).reading
    assert rows_of(wl.read(save(table(game="cd")), **reading)) == [[0], [1]]
