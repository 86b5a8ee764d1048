"""An expert that is another program, and that reads and writes one JSON value a line."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from watchlearn._base.messages import InputError

_LONGEST_LINE = 1 << 20  # bytes
_SHOWN = 80  # characters of a faulty reply


class Command:
    """An expert for `probe` that runs as a process of its own. No shell is involved.

    It gets `{"reset": true}` before each run, and answers with any one line. At each step it gets
    `{"observation": {...}}`, with `"time"` in seconds where runs have times, and answers `{"action": ...}`.

    Args:
        arguments: the program and its arguments.
    """

    def __init__(self, arguments: Sequence[str | os.PathLike[str]]) -> None:
        if isinstance(arguments, str) or not arguments:
            raise InputError("Give a command as a list of its words, such as ['node', 'bot.js'].")
        self._arguments = [os.fspath(each) for each in arguments]
        self._process: subprocess.Popen[bytes] | None = None

    def reset(self) -> None:
        if self._process is None:
            try:
                self._process = subprocess.Popen(
                    self._arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE
                )
            except OSError as error:
                raise RuntimeError(f"{self._arguments[0]!r} cannot be run: {error.strerror}") from None
        self._exchange({"reset": True})

    def __call__(self, observation: Any, time: float | None = None) -> Any:
        plain = observation if isinstance(observation, dict) else observation.tolist()
        line = self._exchange({"observation": plain} | ({} if time is None else {"time": time}))
        with suppress(ValueError, KeyError, TypeError, RecursionError):
            return json.loads(line)["action"]
        raise RuntimeError(f'it printed {line[:_SHOWN]!r} in place of {{"action": ...}}')

    def close(self) -> None:
        """End the process, if it runs. The next reset starts another."""
        process, self._process = self._process, None
        if process:
            process.kill()
            process.wait()
            with suppress(OSError):
                process.stdin.close()  # type: ignore[union-attr]

    def _exchange(self, message: dict[str, Any]) -> bytes:
        process = self._process
        assert process and process.stdin and process.stdout
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps(message).encode() + b"\n")
            process.stdin.flush()
        if line := process.stdout.readline(_LONGEST_LINE):
            return line
        raise RuntimeError(f"it ended with the status {process.wait()}")
