"""The command `check`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import watchlearn as wl
from watchlearn.cli.output import check_output
from watchlearn.cli.reading import CloneArgument, Reading, RunsArgument, read_like, with_reading_flags
from watchlearn.cli.stderr import say

DEPARTS = 3  # the exit status


@with_reading_flags
def check(
    clone_file: CloneArgument,
    paths: RunsArgument,
    false_alarms: Annotated[
        float | None,
        typer.Option(
            metavar="RATE", help="The most departures a step of an unchanged expert. [default: 1e-4]"
        ),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.html", help="Also write a web page.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every departure, as JSON.")] = False,
    *,
    reading: Reading,
) -> None:
    """Find where new logs depart from a clone.

    It exits with 0 if they do not, and with 3 if they do.

    \b
    Example:
      watchlearn check clone.wl july.csv -o july.html
    """
    if output:
        check_output(output, [clone_file, *paths])
    clone = wl.load(clone_file)
    runs = read_like(clone.runs[0], paths, reading)
    options = {} if false_alarms is None else {"false_alarms": false_alarms}
    found = wl.write_check(clone, runs, output, **options) if output else wl.check(clone, runs, **options)
    if as_json:
        print(json.dumps(found.to_dict(), indent=2))
    else:
        from watchlearn.report.departures import check_lines
        from watchlearn.report.terminal import show

        show(*check_lines(found))
    if output:
        say(f"Saved the page as {output}. Open it in a browser.")
    raise typer.Exit(DEPARTS if found.departures else 0)
