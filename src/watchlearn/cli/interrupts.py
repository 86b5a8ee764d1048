"""Ctrl-C, repeated a moment later where it would crash the compiler or be lost."""

import signal
import sys
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer, current_thread, main_thread
from traceback import walk_stack
from types import FrameType

RETRY = 0.02  # seconds


@contextmanager
def safe_interrupts() -> Iterator[None]:
    if current_thread() is not main_thread() or signal.getsignal(signal.SIGINT) != signal.default_int_handler:
        yield
        return
    report = sys.unraisablehook

    def swallowed(lost: "sys.UnraisableHookArgs") -> None:
        """Python prints and forgets an exception in a finaliser or a callback."""
        if lost.exc_type is KeyboardInterrupt:
            _retry()
        else:
            report(lost)

    signal.signal(signal.SIGINT, _interrupt)
    sys.unraisablehook = swallowed
    try:
        yield
    finally:
        sys.unraisablehook = report
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _interrupt(_: int, frame: FrameType | None) -> None:
    """An exception inside Numba's bindings to LLVM can be swallowed by a callback, or crash the process."""
    modules = (each.f_globals.get("__name__", "") for each, _ in walk_stack(frame))
    if not any(name.startswith("llvmlite.binding") for name in modules):
        raise KeyboardInterrupt
    _retry()


def _retry() -> None:
    Timer(RETRY, interrupt_main).start()
