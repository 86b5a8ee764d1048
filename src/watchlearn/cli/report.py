from pathlib import Path
from typing import Annotated

import typer

import watchlearn as wl
from watchlearn.cli.comparing import (
    Group,
    Jobs,
    MaxSteps,
    Programs,
    Scheduler,
    Specs,
    TestPaths,
    learners_of,
    read_both,
)
from watchlearn.cli.output import check_output
from watchlearn.cli.programs import BlocksFile
from watchlearn.cli.reading import Reading, RunsArgument, with_reading_flags
from watchlearn.cli.stderr import say
from watchlearn.evaluation.limits import MAX_STEPS


@with_reading_flags
def report(
    paths: RunsArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.html", help="The file to write.")],
    test_paths: TestPaths = None,
    specs: Specs = None,
    programs: Programs = None,
    blocks: BlocksFile = None,
    group: Group = None,
    max_steps: MaxSteps = MAX_STEPS,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    *,
    reading: Reading,
) -> None:
    """Write a web page on the expert and how well it is cloned.

    The page is one file, and works offline. It explains the program's decision at each step, so it holds
    parts of the logs.

    \b
    Example:
      watchlearn report logs/ -o report.html
    """
    check_output(output, [*paths, *(test_paths or []), *(programs or []), *filter(None, [blocks])])
    learners = learners_of(specs, programs, blocks)
    runs, test = read_both(paths, test_paths, reading)
    cap = max_steps or None
    wl.write_report(runs, output, learners, test, group=group, max_steps=cap, jobs=jobs, scheduler=scheduler)
    say(f"Saved the report as {output}. Open it in a browser.")
