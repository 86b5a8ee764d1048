"""The one look of everything that is drawn in a terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from watchlearn.report.text import printable

FILE_WIDTH = 200  # a file or a pipe has no edge to fold a table at


def console(stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not made.is_terminal:
        made.width = FILE_WIDTH
    return made


def show(*parts: RenderableType) -> None:
    """Print the parts to stdout, with a blank line between them."""
    out = console()
    for place, part in enumerate(parts):
        if place:
            out.print()
        out.print(part)


def line(text: object, style: str = "") -> Text:
    return Text(printable(text), style)


def table(headers: Sequence[object], rows: Iterable[Sequence[object]], left: int = 1) -> Table:
    """The first `left` columns are aligned as words and the rest as numbers. An empty row is a gap."""
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for place, header in enumerate(headers):
        made.add_column(_cell(header), justify="left" if place < left else "right", overflow="fold")
    for row in rows:
        made.add_row(*map(_cell, row))
    return made


def _cell(value: object) -> Text:
    return value if isinstance(value, Text) else line(value)
