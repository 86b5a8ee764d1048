import json

import pytest
from small_logs import column, rows_of, table

import watchlearn as wl
from watchlearn.runs.run import steps_of


@pytest.mark.parametrize(
    "name",
    ["reward", "Rewards", "total_reward", "reward.1", "next_obs_3", "next.reward", "nextState", "obs_next"],
)
def test_an_outcome_is_seen_a_step_late_unless_kept(save, caplog, name):
    path = save(table(run="11122", **{name: range(10, 15)}))
    assert [column(run, name) for run in wl.read(path)] == [[None, 10, 11], [None, 13]]
    assert repr(name) in caplog.text
    assert column(wl.read(path, number=name)[0], name) == [None, 10, 11]
    assert column(wl.read(path, keep=name)[0], name) == [10, 11, 12]


@pytest.mark.parametrize("name", ["prev_reward", "last_reward", "distance_to_reward", "discount", "done"])
def test_what_the_expert_knew_is_not_delayed(read, name):
    assert column(read(table(**{name: [5, 6, 7]})), name) == [5, 6, 7]


def test_an_outcome_is_not_delayed_twice_when_the_action_is_shifted(read):
    assert column(read(table(reward=[5, 6, 7]), action_shift=1), "reward") == [5, 6]


def test_an_outcome_that_is_metadata_is_left_out(read):
    assert read(table(next_image=["a.png", "b.png"])).features == ("x",)


@pytest.mark.parametrize("name", ["done", "terminated", "next.done", "is_terminal", "terminals", "gameOver"])
def test_an_end_flag_ends_a_run_and_is_never_seen_raised(save, name):
    runs = wl.read(save(table(**{name: [0, 1, 0, 0, 1]})))
    assert rows_of(runs) == [[0, 1], [2, 3, 4]]
    assert column(runs[1], name) == [None, 0, 0]


def test_an_end_flag_within_an_episode_is_only_delayed(read):
    assert column(read(table(episode=[1] * 4, done=[0, 1, 0, 0])), "done") == [None, 0, 1, 0]


def test_a_flag_that_stays_up_ends_no_run(read):
    assert len(read(table(done=[0, 1, 1, 1, 1, 0]))) == 6


@pytest.mark.parametrize(
    "flags",
    [
        {"is_first": [True, False, True, False, False]},
        {"is_last": [0, 1, 0, 0, 1]},
        {"is_first": "10100", "is_last": "01001"},
        {"episode_terminals": [0.0, 1.0, 0.0, 0.0, 1.0]},
    ],
)
def test_the_marks_of_rlds_and_d3rlpy_split_runs(save, flags):
    runs = wl.read(save(table(**flags)))
    assert rows_of(runs) == [[0, 1], [2, 3, 4]]
    assert runs[0].features == ("x",)


def test_flags_beside_a_json_observation_split_runs(save):
    steps = [{"observation": {"x": x}, "action": "go", "reward": 1, "done": x == 1} for x in range(4)]
    runs = wl.read(save("\n".join(map(json.dumps, steps)), "log.jsonl"))
    assert rows_of(runs) == [[0, 1], [2, 3]]
    assert runs[0].features == ("x",)


@pytest.mark.parametrize(("options", "seen"), [({}, [None, 5]), ({"keep": "reward"}, [5, 6])])
def test_a_later_log_is_read_with_the_same_timing(read, options, seen):
    reading = steps_of(read(table(reward=[1, 2, 3]), **options)).reading
    assert column(read(table(reward=[5, 6]), **reading), "reward") == seen


def test_a_json_observation_holds_no_outcomes_but_may_hold_the_clock(read):
    steps = [{"observation": {"time": x, "next_piece": x}, "action": "go"} for x in range(3)]
    run = read("\n".join(map(json.dumps, steps)), "log.jsonl")
    assert (run.features, run.times.tolist()) == (("next_piece",), [0, 1, 2])
    assert column(run, "next_piece") == [0, 1, 2]


@pytest.mark.parametrize("name", ["speed_next", "newSpeed", "speed after", "speed'"])
def test_the_later_value_of_another_column_is_seen_a_step_late(read, name):
    assert column(read(table(speed=[4, 5, 6], **{name: [5, 6, 7]})), name) == [None, 5, 6]
    assert column(read(table(**{name: [5, 6, 7]})), name) == [5, 6, 7]


def test_who_did_an_event_is_known_only_after_it(save):
    path = save("case,activity,resource\n1,open,Sue\n1,check,Pete\n1,pay,Sue\n")
    assert column(wl.read(path, action="activity")[0], "resource") == [None, "Sue", "Pete"]
