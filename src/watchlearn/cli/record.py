from pathlib import Path
from typing import Annotated, Any

import typer

import watchlearn as wl
from watchlearn._base.messages import InputError, counted
from watchlearn.cli import acting
from watchlearn.cli.output import check_output
from watchlearn.cli.stderr import say


def record(
    expert: Annotated[
        str, typer.Argument(metavar="EXPERT", help=f"{acting.EXPERT_HELP} Or 'soccer', for a live team.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="PATH", help="The table to write; for soccer, a folder.")
    ],
    env: Annotated[str, typer.Argument(metavar="ENV", help="A Gymnasium id.")] = acting.VACUUM,
    runs: Annotated[int | None, typer.Option(min=1, metavar="N", help="How many runs, if not 10.")] = None,
    steps: acting.Steps = None,
    seed: acting.Seed = None,
    clock: acting.Clock = None,
    maps: Annotated[
        list[Path] | None,
        typer.Option("--map", metavar="XML", help="Vacuum: a map in place of generated ones. May repeat."),
    ] = None,
    listen_host: Annotated[
        str | None, typer.Option(metavar="NAME", help="Soccer: where the team connects, if not 127.0.0.1.")
    ] = None,
    listen_port: Annotated[
        int | None, typer.Option(metavar="N", help="Soccer: the port that it connects to, if not 7000.")
    ] = None,
    host: acting.Host = None,
    port: acting.Port = None,
    timeout: acting.Timeout = None,
) -> None:
    """Record an expert in an environment, or a soccer team as it plays.

    \b
    Example:
      watchlearn record zigzag --runs 5 --steps 300 -o zigzag.csv
      watchlearn record pilot.py:expert CartPole-v1 -o cartpole.csv
      watchlearn record soccer --listen-port 7000 -o logs/
    """
    episodes = acting.given(runs=runs, steps=steps, seed=seed, clock=acting.clock_of(clock))
    game = acting.given(
        listen_host=listen_host, listen_port=listen_port, host=host, port=port, timeout=timeout
    )
    if expert == acting.SOCCER:
        if env != acting.VACUUM:
            raise InputError(f"Soccer is recorded on its server, not in {env!r}. Leave that out.")
        acting.refuse(episodes | acting.given(map=maps or None), expert)
        return _record_soccer(output, game)
    acting.refuse(game, env)
    return _record_table(expert, env, maps or [], episodes, output)


def _record_table(name: str, env: str, maps: list[Path], options: dict[str, Any], output: Path) -> None:
    from watchlearn import vacuum
    from watchlearn.formats.write import write_table

    check_output(output, [*maps, *acting.files_of(name)])
    expert = acting.expert_of(name)
    if env == acting.VACUUM and isinstance(expert, str):
        acting.refuse(acting.given(clock=options.get("clock")), "the built-in vacuum experts")
        recorded = vacuum.record(expert, maps=maps or None, **options)
    else:
        acting.refuse(acting.given(map=maps or None), "any but the built-in vacuum experts")
        recorded = wl.record(env, expert, **options)
    write_table(recorded, output)
    say(f"Saved {sum(map(len, recorded)):,} steps of {name} as {output}.")


def _record_soccer(folder: Path, options: dict[str, Any]) -> None:
    from watchlearn import soccer

    logs = soccer.record(folder, **options)
    say(f"Saved {counted(len(logs), 'log')} in {folder}.")
