"""The command line: one thin file a command.

A command imports the library inside its function, so that `--help` and completion load no NumPy.
"""

import sys
from collections.abc import Sequence

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        from watchlearn.cli.app import run  # here, so that an early Ctrl-C leaves no traceback either

        run(arguments)
    except KeyboardInterrupt:
        sys.exit(130)
