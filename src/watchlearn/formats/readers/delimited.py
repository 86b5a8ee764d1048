"""Text with one step a line: CSV, TSV, columns parted by spaces, and rows printed as Python lists."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn.formats.log import Log
from watchlearn.formats.options import Options
from watchlearn.formats.readers.json_lines import parse_json_lines
from watchlearn.formats.text.cells import is_number
from watchlearn.formats.text.grid import SAMPLE, Row, names_the_action, read_grid, usual_width
from watchlearn.formats.text.lists import WRAPPERS
from watchlearn.formats.text.opening import line_at, read_text

_SEPARATORS = "\t;|, "  # of two that fit, the earlier is the less likely to stand inside a cell
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " "}
_HEAD = 1 << 16
_LABELLED = re.compile(r"\s*\{'|[^=]*+(?<=\w)=[^=]*+(?<=\w)=")
_LIST_ROW = re.compile(r"\s*[\[(].*[\])],?\s*")
_LIST_CELL = re.compile(r"(?<![^\n,;\t]) *(\[(?:[^\[\]\n\"]++|\[[^\[\]\n\"]*+\])*+\])(?![^\n,;\t ])")


def read_delimited(path: str, options: Options) -> list[Log]:
    text = read_text(path, options.encoding)
    if re.match(r'\s*(\[\s*)?\{\s*"', text):
        return [parse_json_lines(text, path)]
    if "\0" in text:
        raise InputError(
            f"{path}, line {line_at(text, text.index(chr(0)))}: there is a NUL character, so this is "
            "not text or is damaged. Remove that line, or export the log as CSV."
        )
    if all(_LABELLED.match(line) for line in _head(text) or [""]):
        raise InputError(
            f"{path}: the rows are Python dicts or name=value pairs, which are not read. "
            "Write each step with json.dumps, or as CSV with the names in a header."
        )
    text, quote = _without_lists(text)
    given = _SPELLED.get(options.separator or "", options.separator)
    separator = given or _separator(_head(text), quote, options)
    rows = _rows(text, separator, quote, path)
    return [read_grid(rows, Log(path, {}, np.empty(0)), options, commas_likely=separator == ";")]


def _head(text: str) -> list[str]:
    end = text.find("\n", _HEAD)
    return [line for line in (text if end < 0 else text[:end]).split("\n") if line.strip()][:SAMPLE]


def _without_lists(text: str) -> tuple[str, str]:
    """Text in which printed lists are ordinary rows or cells, and its quote character."""
    head = _head(text)
    printed = [line for line in head if _LIST_ROW.fullmatch(line)]
    # Under a plain header, "[1, 2],[3, 4]" is two cells.
    cells = len(printed) < len(head) and all(len(_LIST_CELL.findall(line)) > 1 for line in printed)
    if printed and 2 * len(printed) >= len(head) and not cells:
        return WRAPPERS.sub("", text), "'" if any("'" in line for line in printed) else '"'
    if any("[" in line for line in head) and '"' not in text:
        return _LIST_CELL.sub(r'"\1"', text), '"'
    return text, '"'


def _separator(head: list[str], quote: str, options: Options) -> str:
    # csv.Sniffer is misled by titles and by decimal commas, so each separator is tried.
    def fit(separator: str) -> tuple[bool, ...]:
        try:
            rows = list(csv.reader(_spaced(iter(head), separator), _dialect(separator, quote, strict=False)))
        except csv.Error:
            return (False,)
        width = usual_width(rows)
        full = [cells for cells in rows if len(cells) == width]
        return (
            width > 1,
            any(names_the_action(cells[:1000], options) for cells in islice(full, 20)),
            len(full) >= 0.8 * len(rows),
            all(is_number(cell) for cells in full[-5:] for cell in cells[:1000] if cell),
        )

    return max((each for each in _SEPARATORS if any(each in line for line in head)), key=fit, default=",")


def _dialect(separator: str, quote: str, strict: bool) -> type[csv.Dialect]:
    settings = {"delimiter": separator, "quotechar": quote, "skipinitialspace": True, "strict": strict}
    return type("Dialect", (csv.excel,), settings)


def _spaced(lines: Iterator[str], separator: str) -> Iterator[str]:
    """Where spaces part the cells, tabs do too, and a leading "# " stays in its cell."""
    if separator != " ":
        return lines
    spaced = (line.replace("\t", " ").strip() for line in lines)
    return (re.sub(r'^# +([^ "]*)', r'"# \1"', line) if line[:1] == "#" else line for line in spaced)


def _rows(text: str, separator: str, quote: str, path: str) -> Iterator[Row]:
    lines = chain.from_iterable(map(io.StringIO, _pieces(text)))
    reader = csv.reader(_spaced(lines, separator), _dialect(separator, quote, strict=True))
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{path}, line {line}: {error}. A quote must close right before the separator, and a cell holds "
            f"at most {csv.field_size_limit():,} characters. Fix that line."
        ) from None


def _pieces(text: str) -> Iterator[str]:
    """Whole lines, some at a time, since StringIO takes four bytes a character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _HEAD) + 1 or len(text)
        yield text[start:end]
        start = end
