"""A person's program on the command line: its file as a learner or as blocks, and its rules' cases."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import watchlearn as wl
from watchlearn._base.messages import InputError

if TYPE_CHECKING:
    from watchlearn.clone.clone import Clone, Learner

_SHOWN = 5  # steps against one rule
_MOST_RUNS = 20


BlocksFile = Annotated[
    Path | None, typer.Option("--blocks", metavar="FILE", help="Blocks of your own, for auto to try.")
]
MaxSize = Annotated[
    int | None, typer.Option(metavar="N", help="The most characters of the program, without spaces.")
]
Memory = Annotated[bool, typer.Option("--memory/--no-memory", help="Whether the program may remember.")]


def program_learner(path: Path) -> "Learner":
    return wl.learner("program", file=path.name, text=_text_of(path))


def blocks_text(path: Path | None) -> str:
    """The text of a file of blocks, once it is known to be right."""
    from watchlearn.induction.signatures.calls import searchable_blocks

    if not path:
        return ""
    text = _text_of(path)
    try:
        searchable_blocks(text)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None
    return text


def auto_options(blocks: Path | None, max_size: int | None = None, memory: bool = True) -> dict[str, Any]:
    """The options of `auto` that some flags give."""
    given = {"blocks": blocks_text(blocks), "max_size": max_size}
    return {name: value for name, value in given.items() if value} | ({} if memory else {"memory": False})


def with_options(specs: Sequence[str], options: dict[str, Any]) -> "list[Learner]":
    """The learners of some specs, or `auto` if there are none. Each `auto` is given some options."""
    is_auto = {spec: spec.partition(":")[0].strip() == "auto" for spec in specs or ["auto"]}
    if not any(is_auto.values()):
        flag = {"blocks": "--blocks", "max_size": "--max-size", "memory": "--no-memory"}[next(iter(options))]
        raise InputError(f"Only auto takes {flag}. Add --learner auto, or leave {flag} out.")
    return [wl.learner(spec, **options) if own else wl.learner(spec) for spec, own in is_auto.items()]


def _text_of(path: Path) -> str:
    from watchlearn.programs.scope import MAX_LENGTH

    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(MAX_LENGTH + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not text in UTF-8. Save it so, and try again.") from None
    except OSError as error:
        raise InputError(f"Cannot read the program {path}: {error.strerror}. Check its name.") from None


def print_json(clone: "Clone") -> None:
    """Print the program and each run's first error, for a script."""
    print(json.dumps({"program": clone.program} | wl.first_errors(clone).to_dict(), indent=2))


def print_rules(clone: "Clone") -> None:
    """Print the program with its counts, the first steps against each rule, and each run's first error."""
    from watchlearn.report.departures import difference
    from watchlearn.report.text import printable, short_names

    lines = (clone.program or "").splitlines()
    for rule in clone.rules:
        if rule.against:
            steps = ", ".join(f"{run} step {step}" for run, step in rule.against[:_SHOWN])
            rest = f" and {len(rule.against) - _SHOWN:,} more" if len(rule.against) > _SHOWN else ""
            lines += ["", f"# Against {rule.text}:", f"#   {steps}{rest}"]
    found = wl.first_errors(clone)
    if found.wrong:
        names = short_names(each.run for each in found.errors)
        lines += ["", f"# {found.summary}", "# Each run's first error:"]
        for each in found.errors[:_MOST_RUNS]:
            lines.append(f"#   {names[each.run]} step {each.step}: {difference(each)}")
        if len(found.errors) > _MOST_RUNS:
            lines.append(f"#   and {len(found.errors) - _MOST_RUNS:,} more, which --json gives")
    print("\n".join(map(printable, lines)))
