import re
import runpy
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from select import select

import pytest
from scripted_server import BODY, PATIENCE, Port

import watchlearn as wl

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture
def example(capsys, monkeypatch, tmp_path):
    """Runs an example in an empty folder, and gives what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_thermostat_is_cloned_with_its_memory(example):
    shares = dict(re.findall(r"(\w+) agrees .* on (\d+)%", example("controller_from_csv.py")))
    assert int(shares["reactive"]) < 90
    assert int(shares["auto"]) >= 98


def test_the_pendulum_clone_gains_from_teaching(example):
    before, after = map(int, re.findall(r"return (-\d+)", example("gymnasium_policy.py")))
    assert after > before
    assert 2 * 200 < sum(run.weights.sum() for run in wl.load("pendulum.wl").runs) <= 2 * 200 + 120


def test_the_soccer_clone_joins_a_game_and_runs_to_the_ball(example):
    with ThreadPoolExecutor() as threads, ExitStack() as closing:
        server = Port(closing)
        printed = threads.submit(example, "soccer_player.py", "--players", 1, "--port", server.number)
        while not (printed.done() or select([server.link], [], [], 0.1)[0]):
            pass  # the clone is being fitted
        assert not printed.done(), printed.exception()
        seat = server.admit()
        seat.hear()
        seat.say("(hear 0 referee play_on)", BODY, "(see 1 ((b) 5 30))")
        assert seat.hear().startswith("(turn ")
        seat.say(BODY, "(see 2 ((b) 5 0))")
        assert seat.hear().startswith("(dash ")
        seat.end_game()
        assert "answered 2 of 2" in printed.result(PATIENCE)
