"""Refusing a bad place for a result before the work, not after it."""

from collections.abc import Iterable
from pathlib import Path

from watchlearn._base.messages import InputError


def check_output(output: Path, inputs: Iterable[Path]) -> None:
    if not output.parent.is_dir():
        raise InputError(f"Cannot write {output}: there is no folder {output.parent}. Make it first.")
    if output.is_dir():
        raise InputError(f"Cannot write {output}: it is a folder. Give the name of a file.")
    if output.exists() and any(each.exists() and each.samefile(output) for each in inputs):
        raise InputError(f"Cannot write {output}: it is also an input. Give another name after -o.")
