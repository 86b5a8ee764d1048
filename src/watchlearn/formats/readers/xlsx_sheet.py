"""What openpyxl's streaming mode does not tell of a sheet: merged cells, and formulas without a value."""

import re
from dataclasses import dataclass, field
from io import BytesIO
from typing import NamedTuple

_OF_INTEREST = re.compile(rb"mergeCell|[<:]f[ >/]")
_TOTAL = re.compile(r"(SUM|AVERAGE|COUNTA?|MIN|MAX|SUBTOTAL)\((\d+,)?\$?([A-Z]+)\$?\d+:\$?\3\$?\d+\)")


class Merge(NamedTuple):
    """A range of merged cells. Rows and columns count from 1, and both ends are in it."""

    left: int
    top: int
    right: int
    bottom: int


class Formula(NamedTuple):
    """A cell with a formula."""

    row: int
    column: int
    is_total: bool  # whether it sums up a range of one column


@dataclass
class Extras:
    """A sheet's merged cells, and its formulas that no program has computed."""

    merges: list[Merge] = field(default_factory=list)
    uncomputed: list[Formula] = field(default_factory=list)


def extras_of(sheet: bytes, awaits_calculation: bool) -> Extras:
    """The extras in a sheet's XML.

    Args:
        sheet: the XML.
        awaits_calculation: whether the workbook asks to be calculated on opening. XlsxWriter asks so, and
            stores 0 for every formula.
    """
    from defusedxml.ElementTree import iterparse
    from openpyxl.utils import coordinate_to_tuple, range_boundaries

    extras = Extras()
    if not _OF_INTEREST.search(sheet):
        return extras
    zeros = []
    any_computed = False
    row = column = 0
    for event, element in iterparse(BytesIO(sheet), ("start", "end")):
        match event, element.tag.rpartition("}")[2]:
            case "start", "row":
                row = int(element.get("r", row + 1))
                column = 0
            case "end", "row":
                element.clear()
            case "end", "mergeCell":
                extras.merges.append(Merge(*range_boundaries(element.get("ref"))))
            case "end", "c":
                column = coordinate_to_tuple(element.get("r"))[1] if element.get("r") else column + 1
                text = element.findtext("{*}f")
                if text is None:
                    continue
                formula = Formula(row, column, bool(_TOTAL.fullmatch(text)))
                value = element.findtext("{*}v")
                if not value and element.get("t") not in ("str", "inlineStr"):  # those may be empty text
                    extras.uncomputed.append(formula)
                elif value == "0":
                    zeros.append(formula)
                else:
                    any_computed = True
    if awaits_calculation and not any_computed:
        extras.uncomputed += zeros
    return extras
