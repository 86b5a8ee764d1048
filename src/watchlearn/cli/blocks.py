"""The command `blocks`."""

import shutil
import textwrap
from typing import Annotated

import typer

from watchlearn._base.messages import unknown


def blocks(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="The blocks to show.")
    ] = None,
) -> None:
    """List the blocks that programs may call, by field, or show their definitions.

    \b
    Example:
      watchlearn blocks
      watchlearn blocks on_delay slew
    """
    from watchlearn.programs.blocks import library, library_by_field

    known = library()
    for name in names or ():
        if name not in known:
            raise unknown("block", name, known)
    if names:
        print("\n\n".join(known[name].text for name in names))
        return
    indent = " " * (max(map(len, known)) + 4)
    width = max(shutil.get_terminal_size().columns, 2 * len(indent))
    for field, members in sorted(library_by_field().items()):
        print(field)
        for block in members:
            name = f"  {block.name}".ljust(len(indent))
            print(textwrap.fill(block.summary, width, initial_indent=name, subsequent_indent=indent))
        print()
    print("To see a block's inputs and its definition, run: watchlearn blocks NAME")
