import json
from pathlib import Path
from typing import Annotated

import typer

import watchlearn as wl
from watchlearn.cli.reading import Reading, RunsArgument, read_runs, with_reading_flags


@with_reading_flags
def evaluate(
    paths: RunsArgument,
    test_paths: Annotated[
        list[Path] | None,
        typer.Option("--test", metavar="RUNS", help="Score these, after learning from all RUNS. May repeat."),
    ] = None,
    specs: Annotated[
        list[str] | None,
        typer.Option("--learner", metavar="SPEC", help="NAME or NAME:key=value,... May repeat."),
    ] = None,
    group: Annotated[
        str | None,
        typer.Option(metavar="REGEX", help="Leave out together the runs whose names give the same match."),
    ] = None,
    jobs: Annotated[int, typer.Option(metavar="N", help="Fits to run at once; -1 is one a core.")] = 1,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure, as JSON.")] = False,
    *,
    reading: Reading,
) -> None:
    """Score learners on runs that they have not seen.

    Each run is left out in turn, unless --test is given. Two baselines are always scored too.

    \b
    Example:
      watchlearn evaluate logs/ --learner tb --learner k-ordered:k=11
    """
    from watchlearn.runs.run import steps_of

    for spec in specs or ():
        wl.learner(spec)  # a mistyped one is refused before the logs are read
    runs = read_runs(paths, reading)
    test = None
    if test_paths:
        test = read_runs(test_paths, {**steps_of(runs[0]).reading, **reading}, "Testing on")
    evaluation = wl.evaluate(runs, specs or None, test=test, group=group, jobs=jobs)
    if as_json:
        print(json.dumps(evaluation.to_dict(), indent=2))
    else:
        from watchlearn.report.scores import evaluation_tables
        from watchlearn.report.terminal import show

        show(*evaluation_tables(evaluation))
