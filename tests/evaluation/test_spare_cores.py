"""Work that other processes join."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from joblib import effective_n_jobs

import watchlearn as wl
from watchlearn import vacuum
from watchlearn.evaluation import spare_cores
from watchlearn.evaluation.workers import Workers

pytestmark = pytest.mark.skipif(effective_n_jobs(-1) < 2, reason="needs a spare core")


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(spare_cores, "_PATIENCE", 0)


def meeting(tmp_path, then, awaited=1):
    """A task at which this process waits until helpers have begun so many."""
    caller = os.getpid()

    def task(number):
        if os.getpid() != caller:
            (tmp_path / str(number)).touch()
            return then(number)
        deadline = time.monotonic() + 120
        while len(list(tmp_path.iterdir())) < awaited and time.monotonic() < deadline:
            time.sleep(0.02)
        return number, caller

    return task


def test_results_come_in_order_from_several_processes(tmp_path):
    task = meeting(tmp_path, lambda number: (number, os.getpid()))
    numbers, processes = zip(*spare_cores.with_spare_cores(task, [(n,) for n in range(6)]), strict=True)
    assert numbers == tuple(range(6))
    assert len(set(processes)) > 1


@pytest.mark.parametrize("jobs", [None, 2])
def test_the_task_of_a_helper_that_dies_is_done_again(jobs, tmp_path):
    task = meeting(tmp_path, lambda number: os.kill(os.getpid(), signal.SIGKILL))
    results = spare_cores.with_spare_cores(task, [(n,) for n in range(4)], jobs)
    assert list(results) == [(number, os.getpid()) for number in range(4)]
    assert list(tmp_path.iterdir())


CALLER = """
import sys, time
from watchlearn.evaluation.workers import Workers

def stay(_):
    print("at work", flush=True)
    time.sleep(600)

try:
    list(Workers(int(sys.argv[1]) or None).run(None, [(stay,), (stay,)], "Staying"))
except KeyboardInterrupt:
    pass
"""


@pytest.mark.parametrize(("jobs", "ending"), [(0, "SIGTERM"), (2, "SIGKILL"), (0, "SIGINT")])
def test_helpers_end_quietly_with_their_caller(jobs, ending):
    caller = subprocess.Popen(
        [sys.executable, "-c", CALLER, str(jobs)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    )
    try:
        assert caller.stdout.read(16).count(b"at work") == 2
        # A terminal sends Ctrl-C to the helpers too.
        (os.killpg if ending == "SIGINT" else os.kill)(caller.pid, getattr(signal, ending))
        # The pipes close only when every process that holds them has ended.
        assert caller.communicate(timeout=60) == (b"", b"")
    finally:
        with suppress(ProcessLookupError):
            os.killpg(caller.pid, signal.SIGKILL)


def test_a_helpers_error_reaches_the_caller(tmp_path):
    def refuse(number):
        raise wl.InputError(f"no {number}")

    with pytest.raises(wl.InputError, match="no "):
        list(spare_cores.with_spare_cores(meeting(tmp_path, refuse), [(n,) for n in range(6)]))


def test_the_scores_are_those_of_one_process():
    runs = vacuum.record("zigzag", runs=3, steps=150)
    alone, helped = (wl.evaluate(runs, "auto:budget=0.1", jobs=jobs).to_dict() for jobs in (1, None))
    assert alone == helped


def test_a_users_code_stays_in_this_process():
    runs = vacuum.record("zigzag", runs=2, steps=20)
    assert Workers().for_work([wl.learner(lambda ours, theirs: 1.0)], runs).kept_here
    assert not Workers().for_work([wl.learner("auto")], runs).kept_here
