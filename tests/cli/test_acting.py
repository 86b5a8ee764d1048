import json
import sys
from pathlib import Path

import pytest
from PIL import Image

import watchlearn as wl
from watchlearn import vacuum

PILOT = """
def expert(state):
    return int(state[2] + 0.2 * state[3] > 0)

def torque(state):
    return [-state[1]]
"""


@pytest.fixture
def run(command):
    """Runs a command line, beside a poor vacuum clone and a file of experts."""
    Path("pilot.py").write_text(PILOT)
    wl.learner("reactive").fit(vacuum.record("wall-follower", runs=1, steps=3)).save("poor.wl")
    return lambda line: command(*line.split())


def test_a_built_in_expert_is_recorded_as_the_library_records_it(run):
    assert run("record zigzag --runs 2 --steps 30 --seed 4 -o z.csv")[:2] == (0, "")
    for read, made in zip(wl.read("z.csv"), vacuum.record("zigzag", runs=2, steps=30, seed=4), strict=True):
        assert (read.observations, read.actions) == (made.observations, made.actions)


@pytest.mark.parametrize(("expert", "env"), [("expert", "CartPole-v1"), ("torque", "Pendulum-v1")])
def test_an_expert_in_a_file_is_recorded_cloned_and_compared(run, expert, env):
    assert run(f"record pilot.py:{expert} {env} --runs 2 --steps 40 -o runs.csv").status == 0
    assert run("fit runs.csv --learner reactive -o clone.wl").status == 0
    line = f"play clone.wl {env} --expert pilot.py:{expert} --episodes 3 --steps 40"
    trial, shown = json.loads(run(f"{line} --json").out), run(line).out
    assert trial["interval"][0] <= trial["mean_return"] == pytest.approx(sum(trial["returns"]) / 3)
    assert f"Agreement with the expert: {trial['agreement']:.1%}" in shown
    assert f"no divergence: {trial['divergences'].count(None)} of 3" in shown


def test_the_gif_shows_the_clone_beside_its_expert(run):
    run("play poor.wl vacuum --episodes 1 --steps 6 --gif one.gif")
    run("play poor.wl vacuum --episodes 1 --steps 6 --gif two.gif --expert zigzag")
    with Image.open("one.gif") as one, Image.open("two.gif") as two:
        assert (one.n_frames, two.n_frames) == (6, 6)
        assert two.width > 1.9 * one.width


def test_the_chosen_finalist_is_saved_and_played(run, monkeypatch):
    good = wl.learner("reactive").fit(vacuum.record("wall-follower", runs=20))
    monkeypatch.setattr("watchlearn.acting.trials.finalists", lambda clone: [clone, good])
    line = "vacuum --expert wall-follower --episodes 8 --steps 40 --json"
    assert run(f"play poor.wl {line} --choose best.wl").out == run(f"play best.wl {line}").out
    assert len(wl.load("best.wl").runs) == 20


def test_teaching_saves_the_answers(run):
    assert "with 4 answers" in run("teach poor.wl vacuum --expert wall-follower --labels 4 -o poor.wl").err
    assert sum(each.weights.sum() for each in wl.load("poor.wl").runs) == 3 + 4


@pytest.mark.parametrize("ending", ["q", KeyboardInterrupt, EOFError])
def test_a_person_teaches_at_the_keyboard_and_may_leave_at_any_time(run, monkeypatch, ending):
    keys = ["?", "\x1b[A", "D", ending]

    def press():
        if isinstance(key := keys.pop(0), str):
            return key
        raise key

    monkeypatch.setattr("typer.getchar", press)
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    ended = run("teach poor.wl vacuum -o taught.wl")
    assert (ended.status, ended.out, keys) == (0, "", [])
    taught = wl.load("taught.wl").runs[:-1]
    answers = [(r.labels[step], r.actions[step]) for r in taught for step in r.weights.nonzero()[0]]
    assert answers == [("up", "up"), ("right", "right")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("record zigzog -o out.csv", "Did you mean 'zigzag'"),
        ("record zigzag CartPole-v1 -o out.csv", "Only vacuum experts have names"),
        ("record pilot.py CartPole-v1 -o out.csv", "as in pilot.py:expert"),
        ("record pilot.py:exprt CartPole-v1 -o out.csv", "Did you mean 'expert'"),
        ("record absent.py:expert CartPole-v1 -o out.csv", "There is no file 'absent.py'"),
        ("record absent:expert CartPole-v1 -o out.csv", "Cannot import"),
        ("record pilot.py:expert CartPole-v1 -o pilot.py", "it is also an input"),
        ("record pilot.py:expert CartPole-v1 --map a.xml -o out.csv", "--map does not apply"),
        ("record zigzag --port 1 -o out.csv", "--port does not apply"),
        ("record soccer --runs 3 -o out", "--runs does not apply"),
        ("record soccer CartPole-v1 -o out", "not in 'CartPole-v1'"),
        ("play poor.wl CartPole-v1", "does not fit CartPole-v1"),
        ("play poor.wl vacuum --gif out.png", "End the name in .gif"),
        ("play poor.wl vacuum --players 3", "--players does not apply"),
        ("play poor.wl soccer --episodes 3", "--episodes does not apply"),
        ("teach poor.wl vacuum -o out.wl", "needs the vacuum world and a terminal"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(run, line, cause):
    ended = run(line)
    assert (ended.status, ended.out) == (2, "")
    assert cause in ended.err
    assert not list(Path().glob("out*"))
