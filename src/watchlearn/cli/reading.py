"""What the commands that read logs share: their arguments, the reading flags and the summary."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import Field, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import watchlearn as wl
from watchlearn._base.messages import InputError
from watchlearn.cli.stderr import say
from watchlearn.formats.options import Options, flag

if TYPE_CHECKING:
    from watchlearn.clone.clone import Clone
    from watchlearn.runs.run import Run

SECTION = "Reading options (COLS: names, or numbers from 1, with commas)"

Reading = Mapping[str, Any]
RunsArgument = Annotated[list[Path], typer.Argument(metavar="RUNS...", help="Log files, folders or globs.")]
RunArgument = Annotated[Path, typer.Argument(metavar="RUN", help="A log, read as the clone's own logs were.")]
CloneArgument = Annotated[Path, typer.Argument(metavar="CLONE", help="A file that `fit` wrote.")]


def read_runs(paths: Sequence[Path], reading: Reading, title: str = "Read") -> "list[Run]":
    """Read, and say what was understood, so that a misread is seen at once."""
    from watchlearn.formats.summary import summarise

    runs = wl.read(list(paths), **reading)
    say(f"{title} {summarise(runs)}")
    return runs


def read_as(clone: "Clone", path: Path, reading: Reading) -> "list[Run]":
    """Read a log as the clone's own logs were read, but for the flags given now."""
    from watchlearn.formats.tables.roles import NoAction

    try:
        return read_runs([path], {**clone.reading, **reading})
    except NoAction as error:
        raise InputError(
            f"{error}\nEach step sees the log's earlier actions, so the log needs them too. "
            "For observations alone, use a player in Python: clone.player().act(observation)."
        ) from error


def with_reading_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Put a flag for each reading option in the place of the parameter `reading`, which gets those given."""

    @wraps(command)
    def flagged(**arguments: Any) -> None:
        reading = {}
        for option in fields(Options):
            given = arguments.pop(option.name)
            if given not in (None, []):
                reading[option.name] = ",".join(given) if isinstance(given, list) else given
        command(**arguments, reading=reading)

    own = [each for each in inspect.signature(command).parameters.values() if each.name != "reading"]
    parameters = own + [_parameter(option) for option in fields(Options)]
    flagged.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flagged.__annotations__ = {each.name: each.annotation for each in parameters}
    return flagged


def _parameter(option: Field[Any]) -> inspect.Parameter:
    kind = list[str] | None if option.default == () else str | None
    declared = typer.Option(flag(option.name), rich_help_panel=SECTION, **option.metadata)
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, declared]
    )
