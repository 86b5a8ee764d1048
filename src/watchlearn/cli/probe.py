"""The command `probe`."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

import watchlearn as wl
from watchlearn._base.messages import InputError, counted
from watchlearn.cli import acting
from watchlearn.cli.check import DEPARTS
from watchlearn.cli.output import check_output
from watchlearn.cli.reading import Reading, read_runs, with_reading_flags
from watchlearn.cli.stderr import say
from watchlearn.report.text import printable

COMMAND = "run:"  # before an expert that is a command
_EXPERT = f"FILE.py:NAME, MODULE:NAME, a clone's file, or '{COMMAND}' and a command."


@with_reading_flags
def probe(
    expert: Annotated[str, typer.Argument(metavar="EXPERT", help=_EXPERT)],
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[RUNS]...", help="Logs of usual inputs.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="CLONE", help="The file to write.")
    ] = None,
    described: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="NAME=LOW..HIGH|A,B", help="What an input may be. May repeat."),
    ] = None,
    allowed: Annotated[
        str | None, typer.Option(metavar="FILE.py:NAME", help="A function that tells which inputs can occur.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="EXPERT", help="Only compare it with this one.")
    ] = None,
    tests: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write a log that covers each rule.")
    ] = None,
    answers: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write all that the expert answered.")
    ] = None,
    steps: Annotated[int | None, typer.Option(metavar="N", help="The most steps, if not 100,000.")] = None,
    seconds: Annotated[float | None, typer.Option(metavar="S", help="The most time, if not 1,800.")] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="S", help="The most for one step, if not 10.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Draws the inputs.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print every figure, as JSON.")] = False,
    *,
    reading: Reading,
) -> None:
    """Run an expert on chosen inputs, until a program is equivalent to it.

    It exits with 0 if the two are equivalent, and with 3 if not.

    \b
    Example:
      watchlearn probe legacy.py:Limiter logs/ -o clone.wl --tests cases.csv
      watchlearn probe 'run:node bot.js' --input level=0..10 --input mode=day,night -o clone.wl
      watchlearn probe old.py:decide logs/ --against new.py:decide
    """
    from watchlearn.probing.oracle import ExpertError

    if bool(output) == bool(against):
        raise InputError("Give -o CLONE to learn a program, or --against to compare two experts.")
    sources = [
        *(paths or []),
        *(file for each in (expert, against, allowed) for file in acting.files_of(each or "")),
    ]
    for each in filter(None, [output, tests, answers]):
        check_output(each, sources)
    if any(each.suffix.lower() not in (".csv", ".tsv") for each in filter(None, [tests, answers])):
        raise InputError("--tests and --answers write tables. End their names in .csv or .tsv.")
    options = acting.given(steps=steps, seconds=seconds, timeout=timeout, seed=seed)
    options |= acting.given(
        against=against and _expert_of(against), allowed=allowed and acting.expert_of(allowed)
    )
    runs = read_runs(paths, reading) if paths else None
    try:
        found = wl.probe(_expert_of(expert), runs, inputs=dict(map(_input_of, described or [])), **options)
    except ExpertError as error:
        _save(error.runs, answers or _free_name(output))
        raise
    if as_json:
        print(json.dumps(found.to_dict(), indent=2, default=str))
    else:
        print(*map(printable, str(found).split("\n")), sep="\n")
    if output and found.clone:
        found.clone.save(output)
        say(f"Saved the clone as {output}.")
    if answers or found.stop == "interrupted":
        _save(found.runs, answers or _free_name(output))
    if tests:
        _save(found.tests or found.runs[:1], tests)
    raise typer.Exit(0 if found.equivalent else DEPARTS)


def _expert_of(text: str) -> Any:
    if not text.startswith(COMMAND):
        return acting.expert_of(text)
    try:
        return wl.Command(shlex.split(text.removeprefix(COMMAND)))
    except ValueError as error:
        raise InputError(f"Cannot read the command {text!r}: {error}") from None


def _input_of(text: str) -> tuple[str, Any]:
    name, _, values = text.partition("=")
    if not values:
        raise InputError(f"Cannot read --input {text!r}. Write it as level=0..10, or as mode=day,night.")
    is_range = ".." in values
    parsed = [_value_of(each.strip()) for each in values.split(".." if is_range else ",")]
    return name.strip(), tuple(parsed) if is_range else parsed


def _value_of(text: str) -> Any:
    """A number, true, false or null as JSON has them, and else the text."""
    try:
        return json.loads(text)
    except ValueError:
        return text


def _free_name(output: Path | None) -> Path:
    """A file for the answers, beside the clone's, that replaces none."""
    folder = output.parent if output else Path()
    names = (folder / f"answers{f'-{number}' * (number > 1)}.csv" for number in range(1, 10**6))
    return next(each for each in names if not each.exists())


def _save(runs: "list[wl.Run]", path: Path) -> None:
    from watchlearn.formats.write import write_table

    if runs:
        write_table(runs, path)
        say(f"Saved {counted(sum(map(len, runs)), 'answer')} as {path}.")
