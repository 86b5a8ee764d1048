"""Another process that makes calls for this one, and that ends when this one does."""

from __future__ import annotations

import os
import pickle
import signal
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe, current_process, resource_tracker
from queue import SimpleQueue
from typing import Any

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class HelperLostError(Exception):
    """A helper could not be started, or has ended, as it does when the system is short of memory."""


class Helper:
    """A process with a pipe of its own. However either side ends, the other finds the pipe closed.

    Make it in a thread other than the main one, because that thread is then deaf to Ctrl-C.

    Args:
        threads: how many its numerical libraries may use, unless the environment says.
    """

    def __init__(self, threads: int) -> None:
        # Unlike the standard library's, loky's processes do not run the caller's script again.
        from joblib.externals.loky.backend.process import LokyProcess

        if current_process().daemon:
            raise HelperLostError("a daemon may start no process")
        limits = {name: os.environ.get(name, str(threads)) for name in _THREAD_LIMITS}
        try:
            _block_ctrl_c()
            self._pipe, theirs = Pipe()
            with theirs:
                self._process = LokyProcess(target=_serve, args=(theirs,), daemon=True, env=limits)
                self._process.start()
        except (OSError, NotImplementedError) as error:
            raise HelperLostError(error) from error

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """The function's result in the helper. What the function raises there is raised here."""
        request = _pickled((function, arguments))
        try:
            self._pipe.send_bytes(request)
            reply = self._pipe.recv_bytes()
        except (EOFError, OSError) as error:
            raise HelperLostError(error) from error
        result, failure = pickle.loads(reply)
        if failure:
            raise failure
        return result

    def end(self) -> None:
        """End the process at once. A call that another thread waits for raises HelperLostError."""
        self._process.terminate()
        self._process.join()


def _block_ctrl_c() -> None:
    """A process that this thread starts inherits the block, so Ctrl-C gets no traceback from it."""
    if hasattr(signal, "pthread_sigmask"):
        resource_tracker.ensure_running()  # starting it would lift the block
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def _pickled(value: Any) -> bytes:
    """A value as bytes, even if it holds a lambda or a function of the caller's script."""
    from joblib.externals.loky.backend.reduction import dumps

    return bytes(dumps(value))


def _serve(pipe: Any) -> None:
    """A helper's whole life."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    requests: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, requests), daemon=True).start()
    with suppress(OSError):
        while True:
            pipe.send_bytes(_reply(requests.get()))


def _listen(pipe: Any, requests: SimpleQueue[bytes]) -> None:
    """Read requests even during a call, so that the caller's end is noticed at once."""
    try:
        while True:
            requests.put(pipe.recv_bytes())
    finally:
        os._exit(0)


def _reply(request: bytes) -> bytes:
    try:
        function, arguments = pickle.loads(request)
        return _pickled((function(*arguments), None))
    except Exception as error:
        error.add_note(f"In a helper process:\n{traceback.format_exc()}")
        return _pickled((None, error))
