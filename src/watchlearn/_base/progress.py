"""Progress on long work. The library reports it; whoever sets `display` draws it."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextvars import ContextVar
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
