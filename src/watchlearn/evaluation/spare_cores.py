"""Tasks that are shared out among helper processes. This process does whatever they leave."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from importlib import import_module
from typing import Any

from watchlearn._base.helper import Helper, HelperLostError

_PATIENCE = 1.0  # seconds; work that ends sooner would not pay for starting a process
_MOST_HELPERS = 3  # each holds a copy of the runs
_GLANCE = 0.05  # seconds between two looks at whether a helper has left a task


def with_spare_cores(
    function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]], jobs: int | None = None
) -> Generator[Any, None, None]:
    """The function's result for each task's arguments, in order.

    Args:
        jobs: so many helpers do the work, or with -1 one a core. By default the work begins in this
            process, and helpers join it only if it takes long.
    """
    helpers = _Helpers(function, tasks, jobs)
    try:
        for result in helpers.results:
            while not result.done():
                if (jobs is None or helpers.are_gone) and (taken := helpers.next_task()):
                    helpers.results[taken[0]].set_result(function(*taken[1]))
                else:
                    with suppress(TimeoutError):
                        result.exception(_GLANCE)
            yield result.result()
    finally:
        helpers.stop()


class _Helpers:
    """Some helpers, each fed by a thread of this process. The task of one that is lost waits for another."""

    def __init__(
        self, function: Callable[..., Any], tasks: Sequence[tuple[Any, ...]], jobs: int | None
    ) -> None:
        self.results: list[Future[Any]] = [Future() for _ in tasks]
        self._function = function
        self._waiting = deque(enumerate(tasks))
        self._started: list[tuple[Helper, threading.Thread]] = []
        self._is_over = threading.Event()
        self._starter = threading.Thread(target=self._start, args=(jobs,), daemon=True)
        self._starter.start()

    @property
    def are_gone(self) -> bool:
        """Whether no helper will take another task."""
        return not self._starter.is_alive() and not any(feeder.is_alive() for _, feeder in self._started)

    def next_task(self) -> tuple[int, tuple[Any, ...]] | None:
        """The place and the arguments of a task that nobody has taken."""
        try:
            return self._waiting.popleft()
        except IndexError:
            return None

    def stop(self) -> None:
        self._waiting.clear()
        self._is_over.set()
        self._starter.join()
        for helper, _ in self._started:
            helper.end()

    def _start(self, jobs: int | None) -> None:
        if self._is_over.wait(_PATIENCE if jobs is None else 0):
            return
        from joblib import cpu_count

        cores = cpu_count()
        wanted = min(cores - 1, _MOST_HELPERS) if jobs is None else cores if jobs == -1 else jobs
        threads = 1 if jobs is None else max(cores // wanted, 1)
        with suppress(HelperLostError):
            for _ in range(min(wanted, len(self._waiting))):
                helper = Helper(threads)
                feeder = threading.Thread(target=self._feed, args=(helper,), daemon=True)
                self._started.append((helper, feeder))
                feeder.start()

    def _feed(self, helper: Helper) -> None:
        with suppress(HelperLostError):
            # A helper takes no task before it is ready, so that nobody waits for it to start.
            helper.call(_import_learners)
            while taken := self.next_task():
                place, arguments = taken
                try:
                    self.results[place].set_result(helper.call(self._function, *arguments))
                except HelperLostError:
                    self._waiting.appendleft(taken)
                    raise
                except Exception as error:
                    self.results[place].set_exception(error)


def _import_learners() -> None:
    import_module("watchlearn.learners.auto.recipe")
