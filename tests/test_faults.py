"""What docs/limits.md promises, each in a process of its own under the system's real limits."""

import gzip
import io
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import watchlearn as wl

resource = pytest.importorskip("resource", reason="needs POSIX resource limits")

FULL_DISK = {resource.RLIMIT_FSIZE: 500}
MEMORY = {resource.RLIMIT_DATA: 768 << 20}
LOG = "sight,action\n" + "open,ahead\nwall,left\nopen,ahead\nwall,right\n" * 20


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # each thread's buffers count towards the cap
    (tmp_path / "log.csv").write_text(LOG)
    return tmp_path


def limited(limits, *arguments, program=("-m", "watchlearn"), **environment):
    def limit():
        for kind, most in limits.items():
            resource.setrlimit(kind, (most, most))

    flags = ["-B"] * (limits is FULL_DISK)  # Python would keep a .pyc that the limit had cut off
    command = [sys.executable, *flags, *program, *arguments]
    return subprocess.run(
        command, preexec_fn=limit, env=os.environ | environment, capture_output=True, text=True
    )


def steps(observation, count=1):
    return (json.dumps({"observation": observation, "action": "go"}) + "\n").encode() * count


def arrays(observations, actions):
    np.savez_compressed(file := io.BytesIO(), observations=observations, actions=actions)
    return file.getvalue()


PAST_A_LIMIT = {
    "unpacked.csv.gz": (lambda: gzip.compress(b"1,a\n" * (1 << 22), 1) * 65, "1,073,741,824 bytes"),
    "line.csv": (lambda: b"a,action\n" + b"1" * 5_000_000 + b",go\n", "4,194,304 characters"),
    "cell.csv": (lambda: b"a,action\n" + b"x" * 200_000 + b",go\n", "131,072 characters"),
    "features.csv": (lambda: (b"1," * 20_000 + b"go\n") * 3, "limit is 10,000"),
    "features.jsonl.gz": (lambda: gzip.compress(steps([0] * 100_000), 1) * 100, "limit is 10,000"),
    "features.npz": (lambda: arrays(np.zeros((99, 84, 84, 4), np.uint8), np.zeros(99)), "limit is 10,000"),
    "parameters.npz": (lambda: arrays(np.zeros((3, 2)), np.zeros((3, 20_000))), "limit is 10,000"),
    "nesting.jsonl": (lambda: b'{"observation":' + b"[" * 1_000_000, "more than 16 deep"),
    "objects.jsonl": (lambda: steps({"ball": [{"x": 1}] * 1_001}), "1,000 objects"),
    "attributes.jsonl": (lambda: steps({"ball": [dict.fromkeys(range(101), 1)]}), "100 attributes"),
    "actions.csv": (lambda: b"a,action\n" + b"".join(b"1,a%d\n" % n for n in range(10_001)), "is 10,000"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_a_log_past_a_limit_is_refused_in_little_memory(name, folder):
    content, limit = PAST_A_LIMIT[name]
    (folder / name).write_bytes(content())
    ended = limited(MEMORY, "fit", name, "--learner", "majority", "-o", "clone.wl")
    assert (ended.returncode, ended.stdout) == (2, "")
    assert limit in ended.stderr.splitlines()[-1]
    assert not (folder / "clone.wl").exists()


def test_a_text_that_parquet_stores_once_is_unpacked_once(folder):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    notes = pd.Categorical.from_codes([0] * 20_000, ["x" * 100_000])
    table = pyarrow.table({"note": notes, "action": [1, 2] * 10_000})
    parquet.write_table(table, "log.parquet", store_schema=False)
    assert limited(MEMORY, "fit", "log.parquet", "--learner", "majority", "-o", "clone.wl").returncode == 0
    assert len(wl.load("clone.wl").runs[0]) == 20_000


def test_running_out_of_memory_is_said_in_a_line(folder):
    (folder / "large.csv.gz").write_bytes(gzip.compress(b"1,a\n" * (1 << 22), 1) * 30)
    ended = limited({resource.RLIMIT_DATA: 400 << 20}, "fit", "large.csv.gz", "-o", "clone.wl")
    assert ended.returncode == 1
    assert ended.stderr.startswith("Error: Out of memory.") and ended.stderr.count("\n") == 1


@pytest.mark.parametrize(
    "command",
    [
        "fit log.csv --learner majority -o old.wl",
        "record zigzag --runs 1 -o old.csv",
        "report log.csv --learner majority -o old.html",
    ],
)
def test_a_full_disk_leaves_the_old_file_whole(command, folder):
    old = folder / command.split()[-1]
    old.write_text("the old one")
    ended = limited(FULL_DISK, *command.split())
    assert ended.returncode == 2
    assert ended.stderr.splitlines()[-1].startswith(f"Error: Cannot write {old.name}: ")
    assert old.read_text() == "the old one"
    assert sorted(each.name for each in folder.iterdir()) == ["log.csv", old.name]


def test_a_kernel_runs_where_the_disk_has_no_room_to_keep_it(folder):
    (folder / "small.py").write_text(
        "from watchlearn._base.compiled import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"
        "print(double(21))"
    )
    for limits, kept in (FULL_DISK, 0), ({}, 1):
        assert limited(limits, program=["small.py"], NUMBA_CACHE_DIR="kernels").stdout == "42\n"
        assert len(list(folder.rglob("*.nbc"))) == kept


def test_saving_over_a_private_file_keeps_it_private(folder):
    (folder / "clone.wl").touch(0o600)
    wl.learner("majority").fit(wl.read("log.csv")).save("clone.wl")
    assert (folder / "clone.wl").stat().st_mode & 0o777 == 0o600


def test_a_terminal_that_is_not_utf8_gets_every_result(folder):
    (folder / "log.csv").write_text(LOG.replace("left", "налево"), encoding="utf-8")
    legacy = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "ascii"}
    ended = limited({}, "evaluate", "log.csv", "--learner", "repeat", **legacy)
    assert ended.returncode == 0
    assert "repeat" in ended.stdout and "\\u043d" in ended.stdout + ended.stderr


def test_ctrl_c_ends_the_workers_too(folder):
    """A terminal sends the signal to the whole process group, here while the workers are at work."""
    psutil = pytest.importorskip("psutil")
    arguments = ["evaluate", "log.csv", "--learner", "auto", "--jobs", "2"]
    with subprocess.Popen(
        [sys.executable, "-m", "watchlearn", *arguments],
        env=os.environ | {"NUMBA_CACHE_DIR": "kernels"},  # compiling keeps them busy
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    ) as process:
        while process.poll() is None and not list(folder.rglob("*.nbc")):
            time.sleep(0.1)
        workers = psutil.Process(process.pid).children()
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGINT)
        said = process.stderr.read()  # ends once every worker has closed it
    assert (process.returncode, len(workers) >= 2) == (130, True)
    # joblib's own process may lose a race to clean up after the workers, and say so.
    ours = [line for line in said.splitlines() if "resource_tracker" not in line]
    assert ours[-1].startswith(("Actions:", "Note:")) and "Traceback" not in said


def test_workers_leave_ctrl_c_to_the_process_that_started_them():
    program = (
        "from signal import *\nfrom watchlearn.evaluation.workers import Workers\n"
        "signal(SIGINT, default_int_handler)\n"
        "print(*(each.name for each in Workers(2).run(SIGINT, [(getsignal,)] * 2, 'Asking')))\n"
        "print(getsignal(SIGINT) is default_int_handler)"
    )
    assert limited({}, program, program=["-c"]).stdout.split() == ["SIG_IGN", "SIG_IGN", "True"]
