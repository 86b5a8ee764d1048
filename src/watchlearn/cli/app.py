"""The table of commands, and how every one of them ends."""

import io
import os
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from watchlearn import __version__
from watchlearn._base.messages import InputError
from watchlearn.cli import (
    blocks,
    check,
    demo,
    diagnose,
    diff,
    evaluate,
    explain,
    export,
    fit,
    play,
    predict,
    probe,
    record,
    reduce,
    report,
    reproduce,
    teach,
)
from watchlearn.cli.help import Command
from watchlearn.cli.interrupts import safe_interrupts
from watchlearn.cli.stderr import reporting, say

COMMANDS = (
    demo.demo,
    fit.fit,
    predict.predict,
    evaluate.evaluate,
    explain.explain,
    diagnose.diagnose,
    report.report,
    check.check,
    diff.diff,
    probe.probe,
    export.export,
    blocks.blocks,
    reduce.reduce,
    record.record,
    play.play,
    teach.teach,
)

# Plain help: drawing it with Rich takes longer than all the rest of the start.
app = typer.Typer(
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for command in COMMANDS:
    app.command(cls=Command)(command)
app.add_typer(reproduce.app, name="reproduce")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"watchlearn {__version__}")
        raise typer.Exit


@app.callback()
def watchlearn(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version and exit.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    """Clone an expert from its logs, memory included.

    \b
    Example:
      watchlearn evaluate logs/
      watchlearn fit logs/ -o clone.wl
      watchlearn predict clone.wl new.csv
    """


def run(arguments: Sequence[str] | None) -> None:
    """Run a command, and turn each foreseen failure into one line and an exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            with safe_interrupts(), reporting():
                app(arguments, prog_name="watchlearn")
        finally:
            print(end="", flush=True)  # here, where a failure can still be reported
    except InputError as error:
        _end(2, str(error))
    except MemoryError:
        _end(1, "Out of memory. Give fewer runs, or leave features out (--ignore).")
    except OSError as error:
        # Python flushes stdout once more as it exits, and would complain of the same failure.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            _end(1)
        _end(1, f"Cannot use {error.filename or 'the output'}: {error.strerror or error}.")


def _end(status: int, message: str | None = None) -> NoReturn:
    if message:
        say(f"Error: {message}")
    sys.exit(status)
