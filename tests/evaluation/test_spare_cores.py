"""Work that other processes join."""

import os
import time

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


def test_a_helper_that_grows_is_not_replaced(tmp_path, monkeypatch):
    def grow(number):
        os.held = b"x" * 400_000_000  # as compiled kernels are held
        time.sleep(1.1)
        return number, os.getpid()

    monkeypatch.setattr(spare_cores, "_MOST_HELPERS", 1)
    task = meeting(tmp_path, grow, awaited=2)
    _, (_, first), (_, second) = spare_cores.with_spare_cores(task, [(n,) for n in range(3)])
    assert first == second != os.getpid()


def test_a_helpers_error_reaches_the_caller(tmp_path):
    def refuse(number):
        raise wl.InputError(f"no {number}")

    with pytest.raises(wl.InputError, match="no "):
        list(spare_cores.with_spare_cores(meeting(tmp_path, refuse), [(n,) for n in range(6)]))


def test_the_scores_are_those_of_one_process():
    runs = vacuum.record("zigzag", runs=6, steps=150)
    alone, helped = (wl.evaluate(runs, "auto:budget=0.1", jobs=jobs).to_dict() for jobs in (1, None))
    assert alone == helped


def test_a_users_code_stays_in_this_process():
    runs = vacuum.record("zigzag", runs=2, steps=20)
    assert Workers().for_work([wl.learner(lambda ours, theirs: 1.0)], runs).kept_here
    assert not Workers().for_work([wl.learner("auto")], runs).kept_here
