import json
from pathlib import Path
from typing import Annotated

import typer

import watchlearn as wl
from watchlearn._base.files import replacing
from watchlearn.cli.output import check_output
from watchlearn.cli.programs import BlocksFile, MaxSize, Memory, auto_options
from watchlearn.cli.reading import Reading, RunsArgument, read_runs, with_reading_flags
from watchlearn.cli.stderr import say
from watchlearn.report.text import printable


@with_reading_flags
def diagnose(
    paths: RunsArgument,
    machine: Annotated[
        Path | None,
        typer.Option("--graphviz", metavar="FILE", help="Write the state machine, if there is one."),
    ] = None,
    budget: Annotated[float, typer.Option(metavar="X", help="Search X times as long for cues.")] = 1.0,
    seed: Annotated[int, typer.Option(metavar="N", help="The search's seed.")] = 0,
    blocks: BlocksFile = None,
    max_size: MaxSize = None,
    memory: Memory = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure, as JSON.")] = False,
    *,
    reading: Reading,
) -> None:
    """Print the expert's program, how far it can be trusted, and what the expert remembers.

    \b
    Example:
      watchlearn diagnose logs/ --graphviz expert.dot
    """
    if machine:
        check_output(machine, [*paths, *filter(None, [blocks])])
    options = auto_options(blocks, max_size, memory)
    diagnosis = wl.diagnose(read_runs(paths, reading), budget=budget, seed=seed, **options)
    if as_json:
        print(json.dumps(diagnosis.to_dict(), indent=2, default=str))
    else:
        print(*map(printable, str(diagnosis).split("\n")), sep="\n")
    if machine and diagnosis.graphviz:
        with replacing(machine) as temporary:
            temporary.write_text(diagnosis.graphviz, encoding="utf-8")
        say(f"Saved the state machine as {machine}.")
    elif machine:
        say(f"No small state machine explains the runs, so {machine} was not written.")
    elif diagnosis.graphviz and not as_json:
        say("A small state machine explains the runs. To draw it, add --graphviz FILE.")
