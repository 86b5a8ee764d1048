"""All that is not a result: notices, errors and progress."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from watchlearn._base import progress
from watchlearn._base.messages import log
from watchlearn.report.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

SHORT_WORK = 0.5  # seconds; work that ends sooner gets no bar


def say(message: str) -> None:
    """Print to stderr, with control characters escaped."""
    print(*map(printable, message.split("\n")), sep="\n", file=sys.stderr)


@contextmanager
def reporting() -> Iterator[None]:
    """Show the library's notices, and its progress if someone is watching."""
    notices = _Notices()
    bars = _Bars()
    log.addHandler(notices)
    token = progress.display.set(bars.track if sys.stderr.isatty() else None)
    try:
        yield
    finally:
        bars.stop()
        progress.display.reset(token)
        log.removeHandler(notices)


class _Notices(logging.Handler):
    """Says each thing once, though every fold of an evaluation may raise it."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message not in self._said:
            self._said.add(message)
            say(f"Note: {message}")


class _Bars:
    """A bar for each loop under way. The last one to end clears the terminal for the results."""

    def __init__(self) -> None:
        self._progress: Progress | None = None

    def track(self, items: Iterable[Any], doing: str, total: int | None) -> Iterator[Any]:
        bars = self._progress = self._progress or _started_progress()
        task = bars.add_task(printable(doing), total=total)
        try:
            for item in items:
                yield item
                bars.advance(task)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                self.stop()

    def stop(self) -> None:
        if self._progress is not None:
            self._progress.stop()
            self._progress = None


def _started_progress() -> "Progress":
    from rich import progress as rich

    from watchlearn.report.terminal import console

    class Patient(rich.Progress):
        def get_renderables(self) -> Iterator[Any]:
            yield self.make_tasks_table(task for task in self.tasks if (task.elapsed or 0) > SHORT_WORK)
            if progress.Compiling.goes_on():
                yield "Compiling kernels. This happens only on first use."

    bars = Patient(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn("{task.completed}/{task.total}"),
        rich.TimeElapsedColumn(),
        console=console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bars.start()
    return bars
