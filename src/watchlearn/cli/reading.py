"""What the commands that read logs share: their arguments, the reading flags and the summary."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import Field, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import watchlearn as wl
from watchlearn.cli.stderr import say
from watchlearn.formats.options import Options, flag

if TYPE_CHECKING:
    from watchlearn.clone.clone import Clone
    from watchlearn.runs.run import Run

SECTION = "Reading options (COLS: names, patterns or numbers from 1, with commas)"

Reading = Mapping[str, Any]
RunsArgument = Annotated[list[Path], typer.Argument(metavar="RUNS...", help="Log files, folders or globs.")]
RunArgument = Annotated[Path, typer.Argument(metavar="RUN", help="A log, read as the clone's own logs were.")]
CloneArgument = Annotated[Path, typer.Argument(metavar="CLONE", help="A file that `fit` wrote.")]


def read_runs(paths: Sequence[Path], reading: Reading, title: str = "Read") -> "list[Run]":
    """Read logs, and say what was understood, so that a misread is seen at once."""
    return _summarised(wl.read(list(paths), **reading), title)


def read_like(model: "Run", paths: Sequence[Path], flags: Reading, title: str = "Read") -> "list[Run]":
    """Read logs as the run `model` was read, but for the flags given now."""
    return read_runs(paths, _options_like(model, flags), title)


def read_query(clone: "Clone", path: Path, flags: Reading) -> "list[Run]":
    """Read a log as the clone's own were read, but for the flags given now. It may lack its last actions."""
    from watchlearn.formats.read import read_queries

    return _summarised(read_queries([path], _options_like(clone.runs[0], flags)), "Read")


def _options_like(model: "Run", flags: Reading) -> Reading:
    from watchlearn.formats.tables.resolved import for_new_logs
    from watchlearn.runs.run import steps_of

    return for_new_logs(steps_of(model).reading, model.features, flags)


def _summarised(runs: "list[Run]", title: str) -> "list[Run]":
    from watchlearn.formats.summary import summarise

    say(f"{title} {summarise(runs)}")
    return runs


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
