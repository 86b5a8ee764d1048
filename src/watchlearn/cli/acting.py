"""What the commands that act share: environments, experts and the soccer server's flags."""

import pkgutil
import runpy
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

import watchlearn as wl
from watchlearn._base.messages import InputError, unknown

SOCCER = "soccer"
VACUUM = "vacuum"
EXPERT_HELP = "A vacuum expert's name, FILE.py:NAME, MODULE:NAME or a clone's file."

Episodes = Annotated[int | None, typer.Option(min=1, metavar="N", help="How many episodes.")]
Steps = Annotated[int | None, typer.Option(min=1, metavar="N", help="The most steps in an episode.")]
Seed = Annotated[int | None, typer.Option(min=0, metavar="N", help="Draws the episodes.")]
Clock = Annotated[
    str | None,
    typer.Option(metavar="SECONDS|KEY", help="The steps' times: what one takes, or its key in the info."),
]
Host = Annotated[str | None, typer.Option(metavar="NAME", help="Soccer: the server, if not 127.0.0.1.")]
Port = Annotated[int | None, typer.Option(metavar="N", help="Soccer: the server's port, if not 6000.")]
Timeout = Annotated[
    float | None,
    typer.Option(
        min=0.1, metavar="SECONDS", help="Soccer: end after this silence from the server, if not 5."
    ),
]


def given(**options: Any) -> dict[str, Any]:
    """The flags that were given. The library has the others' defaults."""
    return {name: value for name, value in options.items() if value is not None}


def clock_of(text: str | None) -> float | str | None:
    """The value of --clock: seconds if it is a number, and otherwise a key."""
    try:
        return None if text is None else float(text)
    except ValueError:
        return text


def refuse(options: Mapping[str, Any], where: str) -> None:
    """Refuse the first of these flags, since none applies to `where`."""
    if options:
        raise InputError(
            f"--{next(iter(options)).replace('_', '-')} does not apply to {where}. Leave it out."
        )


def files_of(expert: str) -> list[Path]:
    """The file that an expert's name points to, which no output may replace."""
    return [file for file in map(Path, (expert, expert.rpartition(":")[0])) if file.is_file()]


def expert_of(text: str) -> Any:
    """The expert that a command names. A file or module is run, as `python` would run it."""
    if text.lower().endswith(".wl"):
        return wl.load(text)
    source, _, name = text.rpartition(":")
    if text.endswith(".py"):
        raise InputError(f"Say which expert of the file to use, as in {text}:expert.")
    if not source:
        return text
    if not source.endswith(".py"):
        try:
            return pkgutil.resolve_name(text)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"Cannot import {text!r}: {error}. For a file, give FILE.py:NAME.") from error
    if not Path(source).is_file():
        raise InputError(f"There is no file {source!r}. Check the path.")
    sys.path.append(str(Path(source).parent))
    names = runpy.run_path(source)
    if name not in names:
        raise unknown(f"name in {source}:", name, [each for each in names if not each.startswith("_")])
    return names[name]
