"""The one way in which kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from numba.core.caching import FunctionCache

# No kernel is passed as an argument, and leaving out the wrapper for that saves a fifth of the compiling.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Cache(FunctionCache):
    """What `cache=True` gives, except that a full disk does not stop the kernel from running."""

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on first use, and keep the result on disk where some folder is writable."""
    compiled: Any = numba.njit(**_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # no folder is
        compiled._cache = _Cache(function)
    return compiled


def in_place(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that makes no array. It counts no references to its slices, which took a tenth of a scan."""
    return kernel(function, _nrt=False)
