"""Refusing a bad place for a result before the work, not after it."""

import os
from collections.abc import Iterable
from pathlib import Path

from watchlearn._base.messages import InputError


def check_output(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that cannot be written, or that would replace an input."""
    if not output.parent.is_dir():
        raise InputError(f"Cannot write {output}: there is no folder {output.parent}. Make it first.")
    if not os.access(output.parent, os.W_OK):
        raise InputError(f"Cannot write {output}: {output.parent} is read-only. Choose another folder.")
    if output.is_dir():
        raise InputError(f"Cannot write {output}: it is a folder. Give the name of a file.")
    if output.exists() and any(file.exists() and file.samefile(output) for file in _files(inputs)):
        raise InputError(f"Cannot write {output}: it is also an input. Give another name after -o.")


def _files(inputs: Iterable[Path]) -> list[Path]:
    """The input files, with those that folders and globs stand for."""
    from watchlearn.formats.sources import files_of

    return [Path(file) for each in inputs for file in files_of(each)]
