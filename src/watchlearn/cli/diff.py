"""The command `diff`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import watchlearn as wl
from watchlearn._base.files import replacing
from watchlearn.cli.check import DEPARTS
from watchlearn.cli.output import check_output
from watchlearn.cli.reading import CloneArgument, Reading, RunsArgument, read_like, with_reading_flags
from watchlearn.cli.stderr import say
from watchlearn.report.text import printable


@with_reading_flags
def diff(
    clone_file: CloneArgument,
    paths: RunsArgument,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.rules", help="Write the edited program.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every change, as JSON.")] = False,
    *,
    reading: Reading,
) -> None:
    """Explain new logs by the smallest edit to a clone's program.

    It exits with 0 if none is needed, and with 3 if something changed.

    \b
    Example:
      watchlearn diff clone.wl july.csv -o july.rules
    """
    if output:
        check_output(output, [clone_file, *paths])
    clone = wl.load(clone_file)
    found = wl.diff(clone, read_like(clone.runs[0], paths, reading))
    if as_json:
        print(json.dumps(found.to_dict(), indent=2, default=str))
    else:
        print(*map(printable, str(found).split("\n")), sep="\n")
    if output:
        with replacing(output) as temporary:
            temporary.write_text(found.program, encoding="utf-8", newline="\n")
        say(f"Saved the edited program as {output}.")
    raise typer.Exit(DEPARTS if found.changes else 0)
