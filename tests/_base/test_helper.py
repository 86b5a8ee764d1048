"""A helper process answers calls, and never outlives its parent."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from watchlearn._base.helper import Helper, HelperLostError

pytestmark = pytest.mark.skipif(os.name != "posix", reason="looks for processes by signals")


@pytest.fixture
def helper():
    with ThreadPoolExecutor(1) as thread:
        helper = thread.submit(Helper, threads=1).result()
    yield helper
    helper.end()


def test_a_call_is_made_elsewhere_and_its_error_is_raised_here(helper):
    assert helper.call(os.getpid) != os.getpid()
    with pytest.raises(ZeroDivisionError) as raised:
        helper.call(lambda number: 1 / number, 0)
    assert "In a helper process" in raised.value.__notes__[0]
    assert helper.call(divmod, 7, 2) == (3, 1)


def test_ending_it_breaks_off_a_call_and_leaves_no_process(helper, tmp_path):
    process = helper.call(os.getpid)
    begun = tmp_path / "begun"
    with ThreadPoolExecutor(1) as thread:
        call = thread.submit(helper.call, lambda: (begun.touch(), time.sleep(60)))
        while not (begun.exists() or call.done()):
            time.sleep(0.01)
        helper.end()
        with pytest.raises(HelperLostError):
            call.result()
    with pytest.raises(ProcessLookupError):
        os.kill(process, 0)  # which would find even a process that has ended and was not waited for
    with pytest.raises(HelperLostError):
        helper.call(os.getpid)


PARENT = """
import sys, threading, time
from watchlearn._base.helper import Helper, HelperLostError

def stay():
    print("at work", flush=True)
    time.sleep(600)

def use_helper():
    try:
        Helper(threads=1).call(stay)
    except HelperLostError:
        pass

threading.Thread(target=use_helper, daemon=True).start()
sys.stdin.read()
"""


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_busy_helper_ends_quietly_with_its_parent(is_killed):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    parent = subprocess.Popen([sys.executable, "-c", PARENT], start_new_session=True, **pipes)
    try:
        assert parent.stdout.readline() == b"at work\n"
        if is_killed:
            parent.kill()
        # The pipes close only when every process that holds them has ended.
        assert parent.communicate(timeout=60) == (b"", b"")
    finally:
        with suppress(ProcessLookupError):
            os.killpg(parent.pid, signal.SIGKILL)
