"""Tasks that begin in this process, and that other processes join only if they take long."""

from __future__ import annotations

import math
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from typing import Any

_PATIENCE = 1.0  # seconds; work that ends sooner would not pay for starting a process
_MOST_HELPERS = 3  # each holds a copy of the runs
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


def with_spare_cores(
    function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]]
) -> Generator[Any, None, None]:
    """The function's result for each task's arguments, in order."""
    waiting = deque(enumerate(tasks))
    results: list[Future[Any]] = [Future() for _ in tasks]
    helpers = _Helpers(function, waiting, results)
    try:
        for result in results:
            while not result.done() and (taken := _next_of(waiting)):
                results[taken[0]].set_result(function(*taken[1]))
            yield result.result()
    finally:
        helpers.stop()


class _Helpers:
    """A process for each spare core, each fed by a thread of this one."""

    def __init__(
        self, function: Callable[..., Any], waiting: deque[tuple[int, Any]], results: list[Future[Any]]
    ) -> None:
        self._function = function
        self._waiting = waiting
        self._results = results
        self._executor: Any = None
        self._is_over = threading.Event()
        self._starter = threading.Thread(target=self._start, daemon=True)
        self._starter.start()

    def stop(self) -> None:
        self._waiting.clear()
        self._is_over.set()
        self._starter.join()
        if self._executor:
            self._executor.shutdown(kill_workers=True)

    def _start(self) -> None:
        if self._is_over.wait(_PATIENCE):
            return
        from joblib import effective_n_jobs
        from joblib.externals.loky import ProcessPoolExecutor

        count = min(effective_n_jobs(-1) - 1, len(self._waiting), _MOST_HELPERS)
        if count < 1:
            return
        if hasattr(signal, "pthread_sigmask"):  # helpers inherit this, so Ctrl-C gets no traceback from them
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        with suppress(OSError, NotImplementedError):  # where no process can be started, this one does it all
            self._executor = ProcessPoolExecutor(count, env=dict.fromkeys(_THREAD_LIMITS, "1"))
            for _ in range(count):
                threading.Thread(
                    target=self._feed, args=(self._executor.submit(_prepare),), daemon=True
                ).start()

    def _feed(self, prepared: Future[None]) -> None:
        # A helper takes no task before it is ready, so that nobody waits for it to start.
        if prepared.exception():
            return
        while taken := _next_of(self._waiting):
            place, arguments = taken
            try:
                self._results[place].set_result(self._executor.submit(self._function, *arguments).result())
            except Exception as error:
                self._results[place].set_exception(error)


def _next_of(waiting: deque[tuple[int, Any]]) -> tuple[int, Any] | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def _prepare() -> None:
    from joblib.externals.loky import process_executor

    # Or loky would take a first fit's growth for a leak, and replace the helper with a warning.
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf
    import_module("watchlearn.learners.auto.recipe")
