"""The client and the recorder, against a scripted server on loopback and against the real one."""

import json
import os
import re
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from threading import Event

import pytest
from scripted_server import BODY, PATIENCE, Port

from watchlearn import Action, InputError, learner, read, soccer
from watchlearn.cli import main


class Chaser:
    """Stands in for a clone and for its players: it runs to the ball and kicks it at the goal."""

    def __init__(self):
        self.observations = []
        self.thinking, self.allowed = Event(), Event()
        self.allowed.set()

    def player(self):
        return self

    def act(self, observation):
        self.observations.append(observation)
        self.thinking.set()
        assert self.allowed.wait(PATIENCE)
        ball = next(iter(observation["ball"]), {"distance": 99, "direction": 40})
        goals = [goal["direction"] for goal in observation["goal"] if goal.get("side") == "opposing"]
        if ball["distance"] <= 1:
            return Action("kick", {"power": 100, "direction": goals[0] if goals else 90})
        if abs(ball["direction"]) > 5:
            return Action("turn", {"moment": ball["direction"]})
        return Action("dash", {"power": 10 * ball["distance"]})


@pytest.fixture
def server():
    with ExitStack() as closing:
        yield Port(closing)


@pytest.fixture
def start():
    with ThreadPoolExecutor() as threads:
        yield threads.submit


@pytest.fixture
def start_recorder(start, caplog, tmp_path):
    def start_recorder(port, **options):
        caplog.clear()
        recording = start(soccer.record, tmp_path / "logs", listen_port=0, port=port, **options)
        return recording, announced_port(recording, caplog)

    return start_recorder


def announced_port(recording, caplog):
    while not (told := re.search(r"and port (\d+)", caplog.text)):
        assert not recording.done()
        time.sleep(0.01)
    return int(told[1])


def short_game(seat):
    assert seat.hear() == "(move -50 0)"
    seat.say("(hear 0 referee kick_off_r)", BODY, "(see 1 ((b) 5 30))")
    assert seat.hear() == "(turn 30.000)"
    seat.say(BODY, '(hear 2 10 "a\nb")', "(see 2 ((b) 0.5 0) ((g r) 9 7) ((g l) 40 -3))")
    assert seat.hear() == "(kick 100.000 -3.000)"
    seat.say(BODY, "(hear 3 referee goal_r_1)")
    assert seat.hear() == "(move -50 0)"
    seat.end_game()


def test_a_clone_takes_its_place_answers_each_see_and_leaves_at_the_end(server, start):
    game = start(soccer.play, Chaser(), players=1, port=server.number)
    short_game(server.admit())
    assert vars(game.result(PATIENCE)) == {"sees": 2, "answered": 2, "kicks": 1, "score": (1, 0)}


def test_a_player_sees_from_its_body_and_takes_no_speech_for_the_referee(server, start):
    game = start(soccer.play, Chaser(), players=1, port=server.number)
    seat = server.admit()
    seat.hear()
    seat.say(
        "(hear 1 30 a)b)(hear 1 referee time_over)", "(sense_body 1 (head_angle -60))", "(see 1 ((b) 5 30))"
    )
    assert seat.hear() == "(turn -30.000)"
    seat.end_game()
    assert game.result(PATIENCE).sees == 1


def test_eleven_players_take_different_places(server, start):
    game = start(soccer.play, Chaser(), port=server.number)
    seats = [server.admit(number) for number in range(1, 12)]
    assert len({seat.hear() for seat in seats}) == 11
    for seat in seats:
        seat.say(BODY, "(see 0 ((b) 2 0))")
        assert seat.hear() == "(dash 20.000)"
        seat.say("(hear 9 referee time_over)")
    assert {seat.hear() for seat in seats} == {"(bye)"}
    assert game.result(PATIENCE).answered == 11


def test_a_slow_clone_sends_one_command_a_cycle_and_skips_to_the_newest_see(server, start):
    clone = Chaser()
    game = start(soccer.play, clone, players=1, port=server.number)
    seat = server.admit()
    seat.hear()
    clone.allowed.clear()
    clone.thinking.clear()
    seat.say(BODY, "(see 1 ((b) 1.1 0))")
    assert clone.thinking.wait(PATIENCE)
    seat.say(BODY, "(see 2 ((b) 2 0))", BODY, "(see 3 ((b) 3 0))")
    clone.allowed.set()
    assert seat.hear() == "(dash 11.000)"
    seat.say("(think)")
    assert seat.hear() == "(done)"
    seat.say(BODY, "(think)")
    assert [seat.hear(), seat.hear()] == ["(dash 30.000)", "(done)"]
    seat.end_game()
    assert (game.result(PATIENCE).sees, game.result().answered) == (3, 0)


def test_a_server_that_goes_silent_ends_the_game(server, start, caplog):
    game = start(soccer.play, Chaser(), players=1, port=server.number, timeout=0.5)
    seat = server.admit()
    assert [seat.hear(), seat.hear()] == ["(move -50 0)", "(bye)"]
    assert game.result(PATIENCE).sees == 0
    assert "went silent" in caplog.text


def test_an_absent_server_is_named(server):
    with pytest.raises(InputError, match=f"No soccer server answered at 127.0.0.1:{server.number}"):
        soccer.play(Chaser(), port=server.number, timeout=0.05)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("no_more_team", "two other teams"),
        ("no_more_player_or_goalie_or_illegal_client_version", "the team is full"),
    ],
)
def test_a_full_server_is_named_and_those_who_joined_leave(server, start, reply, cause):
    game = start(soccer.play, Chaser(), players=2, port=server.number)
    seat = server.admit()
    server.hear()
    server.say(f"(error {reply})")
    assert cause in str(game.exception(PATIENCE))
    assert seat.hear() == "(bye)"


def test_one_players_failure_stops_the_whole_team(server, start):
    game = start(soccer.play, Chaser(), players=2, port=server.number, timeout=99)
    first, second = server.admit(1), server.admit(2)
    assert first.hear() != second.hear()
    first.say(BODY, "(see 1 ((cow) 1 2))")
    assert second.hear() == "(bye)"
    assert "'cow' is not a ball" in str(game.exception(PATIENCE))


@pytest.mark.parametrize("action", ["left", Action("bye)(say", {}), Action("kick", {"power": 1})])
def test_a_clone_of_something_else_is_refused_before_it_joins(server, action):
    clone = Chaser()
    clone.act = lambda observation: action
    with pytest.raises(InputError, match="cannot play soccer"):
        soccer.play(clone, port=server.number)


@pytest.mark.parametrize("options", [{"players": 0}, {"players": 12}, {"team": "a (goalie)"}, {"team": ""}])
def test_an_impossible_team_is_refused(server, options):
    with pytest.raises(InputError, match="A team cannot"):
        soccer.play(Chaser(), port=server.number, **options)


def test_the_recorder_logs_what_the_player_saw_and_did_and_keeps_earlier_games(server, start, start_recorder):
    for name in ("game1_Clones_01.lsf", "game2_Clones_01.lsf"):
        clone = Chaser()
        recording, port = start_recorder(server.number)
        start(soccer.play, clone, players=1, port=port)
        short_game(server.admit())
        (log,) = recording.result(PATIENCE)
        run = read(log)[0]
        assert log.name == name
        assert run.observations == clone.observations[1:]
        assert [str(action) for action in run.actions] == ["turn 30", "kick 100 -3"]


@pytest.mark.parametrize(
    ("reply", "cause"), [([], "No soccer server"), (["(error no_more_team)"], "is full")]
)
def test_the_recorder_names_an_absent_or_full_server(server, start_recorder, tmp_path, reply, cause):
    recording, port = start_recorder(server.number, timeout=0.5)
    Port(server.closing).link.sendto(b"(init Red)\0", ("127.0.0.1", port))
    server.hear()
    server.say(*reply)
    assert cause in str(recording.exception(PATIENCE))
    assert not list((tmp_path / "logs").iterdir())


def test_a_teams_name_cannot_lead_a_log_out_of_its_folder(server, start_recorder, tmp_path):
    recording, port = start_recorder(server.number, timeout=0.5)
    Port(server.closing).link.sendto(b"(init /../../x)\0", ("127.0.0.1", port))
    server.hear()
    server.say("(init l 3 play_on)")
    assert recording.result(PATIENCE) == [tmp_path / "logs" / "game1________x_03.lsf"]


def test_a_player_who_reconnects_keeps_its_number(server, start_recorder):
    recording, port = start_recorder(server.number, timeout=0.5)
    Port(server.closing).link.sendto(b"(reconnect Red 7)\0", ("127.0.0.1", port))
    server.hear()
    server.say("(reconnect l play_on)")
    assert [log.name for log in recording.result(PATIENCE)] == ["game1_Red_07.lsf"]


def test_the_recorder_names_a_port_that_is_taken(server, tmp_path):
    with pytest.raises(InputError, match="Cannot listen"):
        soccer.record(tmp_path, listen_port=server.number, port=Port(server.closing).number)


@pytest.fixture
def real_server(tmp_path):
    """The port of an rcssserver that starts a game of 10 seconds by itself."""
    with ExitStack() as closing:
        ports = {name: Port(closing).number for name in ("port", "coach_port", "olcoach_port")}
    settings = {"auto_mode": "true", "connect_wait": 30, "kick_off_wait": 10, "half_time": 5, **ports}
    settings |= {"nr_extra_halfs": 0, "penalty_shoot_outs": "false", "game_logging": "false"}
    command = ["rcssserver", *(f"server::{name}={value}" for name, value in settings.items())]
    environment = {**os.environ, "RCSS_CONF_DIR": str(tmp_path)}
    with subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE) as process:
        try:
            assert any(b"CTRL-C" in line for line in process.stdout)
            yield ports["port"]
        finally:
            process.terminate()


@pytest.mark.skipif(not shutil.which("rcssserver"), reason="needs rcssserver on PATH")
def test_a_game_on_the_real_server_is_played_and_recorded(real_server, start, start_recorder, caplog):
    recording, port = start_recorder(real_server)
    rivals = start(soccer.play, Chaser(), players=1, team="Rivals", port=real_server)
    game = soccer.play(Chaser(), port=port)
    runs = read(recording.result(PATIENCE))
    assert len(runs) == 11
    assert game.score == rivals.result(PATIENCE).score[::-1]
    assert game.kicks == sum(action.name == "kick" for run in runs for action in run.actions) > 0
    assert "went silent" not in caplog.text


def watchlearn(*arguments):
    with pytest.raises(SystemExit) as ended:
        main([str(each) for each in arguments])
    return ended.value.code


def test_the_commands_field_a_clone_and_record_it(server, start, caplog, capsys, tmp_path):
    learner("reactive").fit(read(soccer.sample_logs()[0])[0][:300]).save(tmp_path / "clone.wl")
    logs = tmp_path / "logs"
    recording = start(watchlearn, "record", "soccer", "-o", logs, "--listen-port", 0, "--port", server.number)
    port = announced_port(recording, caplog)
    server.link.settimeout(10 * PATIENCE)  # the first decision may compile
    playing = start(
        watchlearn, "play", tmp_path / "clone.wl", "soccer", "--players", 1, "--port", port, "--json"
    )
    seat = server.admit()
    assert seat.hear() == "(move -50 0)"
    seat.say("(hear 0 referee play_on)", BODY, "(see 1 ((b) 5 30))")
    assert seat.hear().startswith(("(turn ", "(dash "))
    seat.end_game()
    assert playing.result(PATIENCE) == recording.result(PATIENCE) == 0
    assert json.loads(capsys.readouterr().out) == {"sees": 1, "answered": 1, "kicks": 0, "score": [0, 0]}
    assert len(read(logs / "game1_Clones_01.lsf")[0]) == 1
