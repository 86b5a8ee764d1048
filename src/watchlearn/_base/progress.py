"""Progress on long work. The library reports it; whoever sets `display` draws it."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf
from time import monotonic
from typing import Any, TypeVar

T = TypeVar("T")
Display = Callable[[Iterable[Any], str, int | None], Iterable[Any]]

display: ContextVar[Display | None] = ContextVar("display", default=None)


def track(items: Iterable[T], doing: str, total: int | None = None) -> Iterator[T]:
    """Yield the items, showing how far `doing` has come. Calls may nest."""
    show = display.get()
    if show is None:
        return iter(items)
    return iter(show(items, doing, len(items) if isinstance(items, Sized) else total))


@contextmanager
def during(doing: str) -> Iterator[None]:
    """Show that some work is under way whose length is unknown."""
    steps = track(iter([None]), doing)
    next(steps)
    try:
        yield
    finally:
        next(steps, None)


class Compiling:
    """Whether kernels are being compiled, which may happen within any work."""

    _PAUSE = 3.0  # seconds without news, after which it is over
    _latest = -inf
    listener: ContextVar[Callable[[], None] | None] = ContextVar("listener", default=None)

    @classmethod
    def note(cls) -> None:
        """Say that a kernel is about to be compiled."""
        cls._latest = monotonic()
        if listener := cls.listener.get():
            listener()

    @classmethod
    def goes_on(cls) -> bool:
        return monotonic() - cls._latest < cls._PAUSE
