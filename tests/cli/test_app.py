import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import typer

import watchlearn as wl
from watchlearn.cli.app import app
from watchlearn.cli.interrupts import safe_interrupts

WATCHLEARN = [sys.executable, "-m", "watchlearn"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and pipes")


def _commands(command, words=()):
    yield words
    for name, inner in getattr(command, "commands", {}).items():
        yield from _commands(inner, (*words, name))


@pytest.mark.parametrize("words", list(_commands(typer.main.get_command(app))), ids=" ".join)
def test_every_help_has_an_example(command, words):
    ended = command(*words, "--help")
    assert ended.status == 0
    assert " ".join(["watchlearn", *words]) in ended.out.partition("Example")[2]


def test_help_loads_no_heavy_library():
    ended = subprocess.run(
        [sys.executable, "-X", "importtime", *WATCHLEARN[1:], "--help"], capture_output=True, text=True
    )
    loaded = {row.rpartition("|")[2].strip() for row in ended.stderr.splitlines()}
    assert "typer" in loaded and not loaded & {"numpy", "numba", "pandas", "rich", "joblib", "jinja2"}


@posix
def test_a_terminal_gets_a_progress_bar_on_stderr_for_long_work_only():
    script = """
import time
from watchlearn._base.progress import track
from watchlearn.cli.stderr import SHORT_WORK, reporting
with reporting():
    list(track(range(3), "Short work"))
    for _ in track(range(2), "Long work"):
        time.sleep(SHORT_WORK)
print("result")
"""
    screen, terminal = os.openpty()
    environment = {"TERM": "xterm", "PYTHONPATH": os.pathsep.join(sys.path)}
    ended = subprocess.run(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=terminal, env=environment
    )
    drawn = b""
    while select.select([screen], [], [], 0.1)[0]:
        drawn += os.read(screen, 1 << 16)
    os.close(terminal)
    os.close(screen)
    assert ended.stdout == b"result\n"
    assert b"Long work" in drawn and b"Short work" not in drawn


def test_version(command):
    assert command("--version") == (0, f"watchlearn {wl.__version__}\n", "")


@pytest.mark.parametrize(("typed", "offered"), [("eva", "evaluate"), ("evaluate --sch", "--scheduler")])
def test_the_shell_completes_commands_and_options(command, monkeypatch, typed, offered):
    monkeypatch.setenv("_WATCHLEARN_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"watchlearn {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert command().out.split() == [offered]


@posix
@pytest.mark.parametrize("form", [["--json"], []])
def test_a_closed_pipe_ends_quietly(toggling, form):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = [*WATCHLEARN, "evaluate", toggling, "--learner", "majority", *form]
    ended = subprocess.run(arguments, stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert ended.returncode == 1
    assert ended.stderr.splitlines()[-1].startswith("Actions:")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named(toggling):
    with Path("/dev/full").open("w") as full:
        arguments = [*WATCHLEARN, "evaluate", toggling, "--learner", "majority"]
        ended = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert ended.returncode == 1
    assert "No space left on device" in ended.stderr.splitlines()[-1] and "Traceback" not in ended.stderr


@posix
def test_ctrl_c_ends_quietly_and_keeps_the_old_clone(toggling, tmp_path):
    clone = tmp_path / "clone.wl"
    clone.write_text("the old one")
    with subprocess.Popen(
        [*WATCHLEARN, "fit", toggling, "-o", clone],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    ) as process:
        next(row for row in process.stderr if row.startswith("Actions:"))
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == ""
    assert process.returncode == 130
    assert clone.read_text() == "the old one"


def test_ctrl_c_waits_until_llvm_is_left():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    inside = {"__name__": "llvmlite.binding.module", "signal": signal, "time": time}
    with pytest.raises(KeyboardInterrupt), safe_interrupts():
        exec("signal.raise_signal(signal.SIGINT); time.sleep(0.1); finished = True", inside)
        for _ in range(500):
            time.sleep(0.01)
    signal.signal(signal.SIGINT, before)
    assert inside["finished"]


def test_ctrl_c_in_a_finaliser_is_not_lost():
    class Interrupted:
        def __del__(self):
            signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt), safe_interrupts():
        Interrupted()
        for _ in range(500):
            time.sleep(0.01)
    signal.signal(signal.SIGINT, before)
