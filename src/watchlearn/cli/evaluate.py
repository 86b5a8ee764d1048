import json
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
from watchlearn.cli.programs import BlocksFile
from watchlearn.cli.reading import Reading, RunsArgument, with_reading_flags
from watchlearn.evaluation.limits import MAX_STEPS


@with_reading_flags
def evaluate(
    paths: RunsArgument,
    test_paths: TestPaths = None,
    specs: Specs = None,
    programs: Programs = None,
    blocks: BlocksFile = None,
    group: Group = None,
    max_steps: MaxSteps = MAX_STEPS,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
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
    learners = learners_of(specs, programs, blocks)
    runs, test = read_both(paths, test_paths, reading)
    evaluation = wl.evaluate(
        runs, learners, test, group=group, max_steps=max_steps or None, jobs=jobs, scheduler=scheduler
    )
    if as_json:
        print(json.dumps(evaluation.to_dict(), indent=2))
    else:
        from watchlearn.report.scores import evaluation_tables
        from watchlearn.report.terminal import show

        show(*evaluation_tables(evaluation))
