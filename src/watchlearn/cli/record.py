from pathlib import Path
from typing import Annotated

import typer

from watchlearn.cli.output import check_output
from watchlearn.cli.stderr import say


def record(
    expert: Annotated[
        str, typer.Argument(metavar="EXPERT", help="Such as zigzag, frequency or fixed-sequence.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The table to write.")],
    runs: Annotated[int | None, typer.Option(min=1, metavar="N", help="How many runs.")] = None,
    steps: Annotated[int | None, typer.Option(min=1, metavar="N", help="How many steps a run.")] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="Chooses the generated maps.")] = 0,
    maps: Annotated[
        list[Path] | None,
        typer.Option("--map", metavar="XML", help="A map to use in place of generated ones. May repeat."),
    ] = None,
) -> None:
    """Record a built-in vacuum-cleaner expert as a table.

    \b
    Example:
      watchlearn record zigzag --runs 5 --steps 300 -o zigzag.csv
    """
    from watchlearn import vacuum
    from watchlearn.formats.write import write_table

    check_output(output, maps or ())
    given = {"runs": runs, "steps": steps, "maps": [vacuum.load_map(path) for path in maps] if maps else None}
    recorded = vacuum.record(expert, seed=seed, **{name: v for name, v in given.items() if v is not None})
    write_table(recorded, output)
    say(f"Saved {sum(map(len, recorded)):,} steps of {expert} as {output}.")
