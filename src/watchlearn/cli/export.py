"""The command `export`."""

from pathlib import Path
from typing import Annotated

import typer

import watchlearn as wl
from watchlearn.cli.output import check_output
from watchlearn.cli.reading import CloneArgument
from watchlearn.cli.stderr import say


def export(
    clone_file: CloneArgument,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="Ends with .rules, .py, .js, .mjs or .c.")
    ],
) -> None:
    """Write a clone as a program to edit, or as source to ship.

    The source needs no watchlearn, no other library and no logs.

    \b
    Example:
      watchlearn export clone.wl -o guard.rules
      watchlearn export clone.wl -o guard.c
    """
    check_output(output, [clone_file])
    wl.load(clone_file).export(output)
    say(f"Saved the clone as {output}.")
