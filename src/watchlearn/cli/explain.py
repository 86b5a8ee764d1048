"""The command `explain`."""

from typing import TYPE_CHECKING, Annotated

import typer

import watchlearn as wl
from watchlearn._base.messages import InputError, notice
from watchlearn.cli.reading import CloneArgument, Reading, RunArgument, read_query, with_reading_flags

if TYPE_CHECKING:
    from watchlearn.runs.run import Run


@with_reading_flags
def explain(
    clone_file: CloneArgument,
    path: RunArgument,
    step: Annotated[int, typer.Option(metavar="N", help="Counted from 0, and on through the log's runs.")],
    *,
    reading: Reading,
) -> None:
    """Show the stored cases behind one decision.

    \b
    Example:
      watchlearn explain clone.wl new.csv --step 40
    """
    from watchlearn.cli.queries import explanation
    from watchlearn.report.decision import explanation_tables
    from watchlearn.report.terminal import show

    clone = wl.load(clone_file)
    run, own_step = _locate(read_query(clone, path, reading), step)
    if own_step != step:
        notice(f"Step {step} of the log is step {own_step} of its run {run.name!r}.")
    show(*explanation_tables(explanation(clone, run, own_step), run))


def _locate(runs: "list[Run]", step: int) -> "tuple[Run, int]":
    """The run that holds a step of the log, and the step's place in it. Steps count as `predict` prints."""
    start = 0
    for run in runs:
        if start <= step < start + len(run):
            return run, step - start
        start += len(run)
    raise InputError(f"There is no step {step}: the log has {start:,} steps. Give 0 to {start - 1}.")
