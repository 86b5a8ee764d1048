import json
from pathlib import Path
from typing import Annotated

import typer

import watchlearn as wl
from watchlearn.cli.output import check_output
from watchlearn.cli.reading import CloneArgument, Reading, read_like, with_reading_flags
from watchlearn.cli.stderr import say


@with_reading_flags
def reduce(
    clone_file: CloneArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="CLONE", help="The file to write.")],
    size: Annotated[
        float | None, typer.Option(metavar="N", help="The most steps to store, or their share, below 1.")
    ] = None,
    milliseconds: Annotated[
        float | None, typer.Option(metavar="MS", help="The time that 95% of decisions may take here.")
    ] = None,
    test_paths: Annotated[
        list[Path] | None, typer.Option("--test", metavar="RUNS", help="Score the loss on these. May repeat.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure, as JSON.")] = False,
    *,
    reading: Reading,
) -> None:
    """Shrink a clone to a size or a time, and say what was lost.

    Without --test, the loss comes from a trial that holds out a fifth of the clone's own runs.

    \b
    Example:
      watchlearn reduce clone.wl --size 0.1 -o small.wl
    """
    clone = wl.load(clone_file)
    check_output(output, [clone_file, *(test_paths or ())])
    test = read_like(clone.runs[0], test_paths, reading, "Testing on") if test_paths else None
    whole = int(size) if size is not None and size.is_integer() else size
    reduction = wl.reduce(clone, whole, milliseconds=milliseconds, test=test)
    reduction.clone.save(output)
    steps = reduction.steps
    times = reduction.milliseconds
    if as_json:
        scores = reduction.evaluation.to_dict()
        print(json.dumps({"steps": steps, "milliseconds": times, "evaluation": scores}, indent=2))
    else:
        from watchlearn.report.scores import evaluation_tables
        from watchlearn.report.terminal import show

        print(f"Stored steps: {steps[0]:,} before, {steps[1]:,} after.")
        print(f"95% of decisions take at most {times[0]:.2g} ms before, {times[1]:.2g} ms after.\n")
        show(*evaluation_tables(reduction.evaluation))
    say(f"Saved the smaller clone as {output}.")
