"""The command line: one thin file a command.

A command imports the library inside its function, so that `--help` and completion load no NumPy.
"""

from watchlearn.cli.app import main

__all__ = ["main"]
