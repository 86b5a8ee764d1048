"""What `evaluate` and `report` share: what is held out, and where the work runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import watchlearn as wl
from watchlearn.cli.programs import auto_options, program_learner, with_options
from watchlearn.cli.reading import Reading, read_like, read_runs

if TYPE_CHECKING:
    from watchlearn.runs.run import Run

TestPaths = Annotated[
    list[Path] | None,
    typer.Option("--test", metavar="RUNS", help="Score these, after learning from all RUNS. May repeat."),
]
Specs = Annotated[
    list[str] | None, typer.Option("--learner", metavar="SPEC", help="NAME or NAME:key=value,... May repeat.")
]
Programs = Annotated[
    list[Path] | None,
    typer.Option("--program", metavar="FILE", help="A program's text, to use as a learner. May repeat."),
]
Group = Annotated[
    str | None,
    typer.Option(metavar="REGEX", help="Leave out together the runs whose names give the same match."),
]
MaxSteps = Annotated[int, typer.Option(metavar="N", help="The most steps to score; 0 scores all.")]
Jobs = Annotated[
    int | None, typer.Option(metavar="N", help="Fits to run at once; -1 is one a core. [default: up to 4]")
]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run the fits on this Dask cluster.")]


def learners_of(
    specs: Sequence[str] | None, programs: Sequence[Path] | None, blocks: Path | None
) -> list[Any] | None:
    """The learners that were asked for, programs first. A mistyped one is refused before logs are read."""
    for spec in specs or ():
        wl.learner(spec)
    others = with_options(specs or (), auto_options(blocks)) if blocks else specs or ()
    return [*map(program_learner, programs or ()), *others] or None


def read_both(
    paths: Sequence[Path], test_paths: Sequence[Path] | None, reading: Reading
) -> "tuple[list[Run], list[Run] | None]":
    """The runs, and the test runs read in the same way."""
    runs = read_runs(paths, reading)
    if not test_paths:
        return runs, None
    return runs, read_like(runs[0], test_paths, {}, "Testing on")
