"""The one way in which kernels are compiled, and kept on disk."""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import numpy as np
import xxhash
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps
from numba.extending import intrinsic

from watchlearn._base.files import replacing
from watchlearn._base.fingerprint import fingerprint
from watchlearn._base.messages import InputError
from watchlearn._base.progress import Compiling

# No kernel is passed as an argument, and leaving out the wrapper for that saves a fifth of the compiling.
_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _Cache(FunctionCache):
    """What `cache=True` gives, except that a full disk does not stop the kernel from running."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        compiled = super().load_overload(signature, context)
        if compiled is None:
            Compiling.note()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError, InputError):
            super().save_overload(signature, compiled)


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on first use, and keep the result on disk where some folder is writable."""
    compiled: Any = numba.njit(**_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # no folder is
        cache: Any = _Cache(function)
        # Numba has no public way to replace its cache files. The tests fail if these two names change.
        cache._cache_file = _CacheFiles(compiled, Path(cache.cache_path))
        compiled._cache = cache
    return compiled


def in_place(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that makes no array. It counts no references to its slices, which took a tenth of a scan."""
    return kernel(function, _nrt=False)


def inner(function: Callable[..., Any]) -> Callable[..., Any]:
    """A function that only kernels call, and that makes no array. It is stored as a part of those.

    Leaving out its wrapper for Python halves its compiling. So does compiling it once, whatever constants it
    is called with: Numba would otherwise give each literal a version of its own.
    """
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True, "_nrt": False}
    compiled: Any = numba.njit(**options)(function)
    template = compiled.get_call_template
    compiled.get_call_template = lambda args, named: template(tuple(map(numba.types.unliteral, args)), named)
    return compiled


def _bit_count(typing: Any, word: Any) -> Any:
    """In a kernel, the number of bits that are set in a word of 64, by the processor's own instruction."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return numba.int64(numba.uint64), generate


bit_count: Any = intrinsic(_bit_count)


class _CacheFiles:
    """A kernel's machine code, in one file for each signature.

    Numba's own files are trusted unchecked, and outlive changes to kernels and constants in other modules.
    Each of these starts with a checksum of its content and of all that it was compiled from. So a damaged
    file and an outdated one fail the same test, and are compiled again.
    """

    def __init__(self, compiled: Any, folder: Path) -> None:
        self._compiled = compiled
        self._folder = folder

    def load(self, key: tuple[Any, ...]) -> Any:
        """What was saved under Numba's key, or None if it must be compiled."""
        try:
            checksum, _, content = self._path(key).read_bytes().partition(b"\n")
        except OSError:
            return None
        return pickle.loads(content) if checksum == self._checksum(content) else None

    def save(self, key: tuple[Any, ...], code: Any) -> None:
        content = dumps(code)
        with replacing(self._path(key)) as temporary:
            temporary.write_bytes(self._checksum(content) + b"\n" + content)

    def _path(self, key: tuple[Any, ...]) -> Path:
        signature, processor, *_ = key
        function = self._compiled.py_func
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        variant = fingerprint([signature, processor, closure, sys.implementation.cache_tag])
        module = function.__module__.rpartition(".")[2]
        return self._folder / f"{module}.{function.__name__}-{variant}.nbc"

    def _checksum(self, content: bytes) -> bytes:
        origin = fingerprint([self._compiled, numba.__version__, np.__version__])
        return xxhash.xxh3_128_hexdigest(origin.encode() + content).encode()
