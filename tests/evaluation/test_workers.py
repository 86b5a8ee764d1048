import os
import socket
import sys

import pytest

import watchlearn as wl
from watchlearn import vacuum
from watchlearn._base.messages import notice
from watchlearn.evaluation import workers
from watchlearn.evaluation.workers import Workers


def local_cluster(count):
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(
        n_workers=count,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_port=0,
    )


@pytest.fixture(scope="module", params=["jobs", "scheduler"])
def elsewhere(request):
    if request.param == "jobs":
        yield {"jobs": 2}
    else:
        with local_cluster(1) as cluster:
            yield {"scheduler": cluster.scheduler_address}


def test_figures_are_the_same_wherever_they_are_computed(elsewhere):
    runs = vacuum.record("zigzag", runs=3, steps=60)
    assert wl.evaluate(runs, "tb", **elsewhere).to_dict() == wl.evaluate(runs, "tb").to_dict()


def test_work_leaves_this_process_and_its_notices_come_back(elsewhere, caplog):
    tasks = [(lambda _: os.getpid(),), (lambda _, message: notice(message), "from afar")]
    process, _ = Workers(**elsewhere).run(object(), tasks, "Testing")
    assert process != os.getpid()
    assert "from afar" in caplog.text


def test_bad_input_in_a_worker_is_still_an_input_error(elsewhere):
    with pytest.raises(wl.InputError, match="lacks 'x'"):
        wl.evaluate(wl.Run([{"x": 1}], ["a"]), "majority", wl.Run([{"y": 1}], ["a"]), **elsewhere)


def evaluate_on(address):
    return wl.evaluate(vacuum.record("zigzag", runs=2, steps=5), "majority", scheduler=address)


def test_a_scheduler_without_workers_is_named(monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE", 2)
    with local_cluster(0) as cluster, pytest.raises(wl.InputError, match="has no worker"):
        evaluate_on(cluster.scheduler_address)


def test_an_absent_scheduler_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "PATIENCE", 0.3)
    with socket.socket() as ours, pytest.raises(wl.InputError, match="No Dask scheduler answers"):
        ours.bind(("127.0.0.1", 0))  # held, and never listening
        evaluate_on(f"tcp://127.0.0.1:{ours.getsockname()[1]}")


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(wl.InputError, match="pip install distributed"):
        evaluate_on("never used")
