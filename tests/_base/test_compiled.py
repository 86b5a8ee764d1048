import importlib
import importlib.util
import os
import sys
import tempfile

import numba
import pytest

CALLEE = """
from typing import NamedTuple
import numpy as np
from watchlearn._base.compiled import kernel
OFFSET = 100
TABLE = np.array([0, 1000])
class Pair(NamedTuple):
    first: int; other: int
@kernel
def scale(x):
    return 2 * x
@kernel
def unrelated(x):
    return 7 + x
"""
CALLER = """
import callee
from callee import TABLE, scale
from watchlearn._base.compiled import kernel
@kernel
def total(pair):
    return scale(pair.first) + callee.OFFSET + TABLE[1]
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Import both modules afresh, as a new process would. Gives the result, and whether it was compiled."""
    (tmp_path / "callee.py").write_text(CALLEE)
    (tmp_path / "caller.py").write_text(CALLER)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def run():
        try:
            caller = importlib.import_module("caller")
            result = caller.total(caller.callee.Pair(first=1, other=5))
            return result, bool(caller.total.stats.cache_misses)
        finally:
            del sys.modules["caller"], sys.modules["callee"]

    assert run() == (1102, True)
    return run


def edit_keeping_times(path, old, new):
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: content[:1000] + bytes(512) + content[1512:],
    ],
    ids=["emptied", "cut off", "a block zeroed"],
)
def test_a_damaged_cache_is_rebuilt(start, tmp_path, damage):
    for path in (tmp_path / "__pycache__").iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert start() == (1102, True)
    assert start() == (1102, False)


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("2 * x", "3 * x", 1103),
        ("OFFSET = 100", "OFFSET = 200", 1202),
        ("1000]", "3000]", 3102),
        ("first: int; other: int", "other: int; first: int", 1102),
    ],
    ids=["a kernel", "a constant", "an array", "a named tuple"],
)
def test_a_change_in_another_file_is_compiled_in(start, tmp_path, old, new, result):
    edit_keeping_times(tmp_path / "callee.py", old, new)
    assert start() == (result, True)


def test_other_edits_compile_nothing(start, tmp_path):
    edit_keeping_times(tmp_path / "callee.py", "7 + x", "8 + x")
    edit_keeping_times(tmp_path / "caller.py", "@kernel", "# A comment.\n@kernel")
    assert start() == (1102, False)


def test_another_numba_compiles_again(start, monkeypatch):
    monkeypatch.setattr(numba, "__version__", "99.0")
    assert start() == (1102, True)


def test_a_kernel_runs_where_no_folder_is_writable(tmp_path, monkeypatch):
    # Numba tries each cache folder by making a temporary file in it. Permissions would not stop root.
    def read_only(*args, **keywords):
        raise PermissionError("Read-only file system")

    source = tmp_path / "installed.py"
    source.write_text(
        "from watchlearn._base.compiled import kernel\n@kernel\ndef double(x):\n    return 2 * x\n"
    )
    monkeypatch.setattr(tempfile, "TemporaryFile", read_only)
    spec = importlib.util.spec_from_file_location("installed", source)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    assert module.double(21) == 42
    assert module.double.stats.cache_path is None
