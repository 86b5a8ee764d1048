"""The command `fit`."""

from pathlib import Path
from typing import Annotated

import typer

import watchlearn as wl
from watchlearn._base.messages import InputError
from watchlearn.cli.output import check_output
from watchlearn.cli.programs import (
    BlocksFile,
    MaxSize,
    Memory,
    auto_options,
    print_json,
    print_rules,
    program_learner,
    with_options,
)
from watchlearn.cli.reading import Reading, RunsArgument, read_runs, with_reading_flags
from watchlearn.cli.stderr import say


@with_reading_flags
def fit(
    paths: RunsArgument,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="CLONE", help="The file to write.")],
    spec: Annotated[
        str | None, typer.Option("--learner", metavar="SPEC", help="NAME or NAME:key=value,...")
    ] = None,
    program: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A program. Each ? is fitted, and the rest learned.")
    ] = None,
    blocks: BlocksFile = None,
    max_size: MaxSize = None,
    memory: Memory = True,
    as_json: Annotated[
        bool, typer.Option("--json", help="With --program: print it and each run's first error as JSON.")
    ] = False,
    *,
    reading: Reading,
) -> None:
    """Learn a clone from logs and save it.

    \b
    Example:
      watchlearn fit logs/ --learner k-ordered:k=11,neighbours=3 -o clone.wl
      watchlearn fit logs/ --program edited.rules -o clone.wl
    """
    from watchlearn.clone.clone import fitted_of
    from watchlearn.learners.registry import DEFAULT

    if program and spec:
        raise InputError("A program is a learner already. Give --program or --learner, not both.")
    if program and blocks:
        raise InputError("A program holds its own blocks. Write them at its top, and leave --blocks out.")
    if program and (max_size or not memory):
        raise InputError("A program is as long as you wrote it. Leave --max-size and --no-memory out.")
    if as_json and not program:
        raise InputError("--json tells how well a program fits. Add --program FILE, or leave it out.")
    learner = program_learner(program) if program else wl.learner(DEFAULT if spec is None else spec)
    if options := auto_options(blocks, max_size, memory):
        (learner,) = with_options([spec or DEFAULT], options)
    check_output(output, [*paths, *filter(None, [program, blocks])])
    clone = learner.fit(read_runs(paths, reading))
    clone.save(output)
    if learner.spec.partition(":")[0] in (DEFAULT, "program"):
        say(str(fitted_of(clone).verdict))
    for cue in clone.cues:
        say(f"Remembers: {cue}")
    if as_json:
        print_json(clone)
    elif program:
        print_rules(clone)
    say(f"Saved the {'program' if program else learner.spec} clone as {output}.")
