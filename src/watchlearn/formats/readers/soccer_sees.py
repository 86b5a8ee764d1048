"""All the sees of a log, parsed at once into object sets.

The kernel reads a see exactly as the server writes it. Any other goes to `protocol.sightings`,
which defines the syntax and words the errors.
"""

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.domains.soccer.protocol import Unreadable, sightings
from watchlearn.domains.soccer.viewpoint import SETS, SIDES, Viewpoint, from_body
from watchlearn.runs.columns import MISSING, Categories, Objects, offsets_of

_OPEN, _CLOSE, _SPACE, _MINUS, _POINT, _ZERO, _NINE, _NEWLINE = b"() -.09\n"
_EXACT_DIGITS = 15  # so that one division rounds as float() does
_FNV_PRIME = 0x100000001B3


class UnreadableSee(Unreadable):
    """A see that does not follow the protocol, with its place among the sees."""

    def __init__(self, see: int, cause: Unreadable) -> None:
        super().__init__(cause)
        self.see = see


def object_sets(
    sees: list[str], kept: np.ndarray, necks: np.ndarray, viewpoint: Viewpoint
) -> dict[str, Objects]:
    """The object sets of the sees `kept`, at which the neck had the angles `necks`.

    Every see is checked, and each begins with "(see".
    """
    owners, codes, values, names = _parse(sees)
    kinds = np.empty(len(names), np.int8)
    sides = np.empty(len(names), np.int32)
    for code, name in enumerate(names):
        try:
            kind, side = viewpoint.classify(name)
        except Unreadable as error:
            raise UnreadableSee(int(owners[codes == code].min()), error) from error
        kinds[code] = SETS.index(kind)
        sides[code] = SIDES.index(side) if side else MISSING
    step_of_see = np.full(len(sees), -1)
    step_of_see[kept] = np.arange(len(kept))
    steps = step_of_see[owners]
    homes = np.where(steps >= 0, kinds[codes], -1)
    sets = {}
    for place, name in enumerate(SETS):
        rows = np.flatnonzero(homes == place)
        rows = rows[np.argsort(steps[rows], kind="stable")]
        offsets = offsets_of(np.bincount(steps[rows], minlength=len(kept)))
        directions = from_body(values[rows, 1], necks[steps[rows]], name)
        sets[name] = Objects(offsets, {"distance": values[rows, 0], "direction": directions})
        if name == "goal":
            sets[name].attributes["side"] = Categories(sides[codes[rows]], SIDES)
    return sets


def _parse(sees: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[str]]:
    """For each object its see, the code of its name, and its distance and direction; then the names."""
    data = "\n".join([*sees, ""]).encode(errors="replace")
    most = data.count(b"(") // 2 + 1
    marks = np.empty((most, 3), np.int64)  # an object's see, where its name starts, and the name's hash
    values = np.empty((most, 2))
    unusual = np.zeros(len(sees), bool)
    count = _scan(np.frombuffer(data, np.uint8), marks, values, unusual)
    owners, starts, hashes = marks[:count].T
    distinct, codes = np.unique(hashes, return_inverse=True)
    examples = np.empty(len(distinct), np.int64)
    examples[codes] = starts
    names = [data[start : data.index(b")", start)].decode() for start in examples.tolist()]
    further = []
    for see in np.flatnonzero(unusual).tolist():
        try:
            for name, distance, direction in sightings(sees[see]):
                further.append((see, len(names), distance, direction))
                names.append(name)
        except Unreadable as error:
            raise UnreadableSee(see, error) from error
    table = np.array(further).reshape(-1, 4)
    whole = table[:, :2].astype(np.int64)
    return np.r_[owners, whole[:, 0]], np.r_[codes, whole[:, 1]], np.r_[values[:count], table[:, 2:]], names


@kernel
def _scan(text: np.ndarray, marks: np.ndarray, values: np.ndarray, unusual: np.ndarray) -> int:
    """Fill a row for each object and give their number. Every loop stops at a see's closing newline."""
    at = count = 0
    for see in range(len(unusual)):
        first = count
        at += len("(see")
        sound = text[at] == _SPACE and _ZERO <= text[at + 1] <= _NINE
        at += sound
        while _ZERO <= text[at] <= _NINE:
            at += 1
        while sound and text[at] == _SPACE and text[at + 1] == _OPEN and text[at + 2] == _OPEN:
            marks[count, 0] = see
            at, sound = _scan_object(text, at + 3, marks[count], values[count])
            count += 1
        if not (sound and text[at] == _CLOSE and text[at + 1] == _NEWLINE):
            unusual[see] = True
            count = first
        while text[at] != _NEWLINE:
            at += 1
        at += 1
    return count


@kernel
def _scan_object(text: np.ndarray, at: int, mark: np.ndarray, value: np.ndarray) -> tuple[int, bool]:
    """Read `name) 12.5 -3 ...)`."""
    mark[1] = at
    hashed = 1
    while text[at] != _CLOSE:
        if text[at] == _OPEN or text[at] == _NEWLINE:
            return at, False
        hashed = (hashed ^ text[at]) * _FNV_PRIME
        at += 1
    mark[2] = hashed
    at += 1
    found = 0
    while text[at] == _SPACE:
        at, number = _scan_number(text, at + 1)
        if np.isnan(number):
            return at, False
        if found < 2:
            value[found] = number
        found += 1
    if found == 0 or text[at] != _CLOSE:
        return at, False
    if found == 1:
        value[1] = value[0]
        value[0] = np.nan
    return at + 1, True


@kernel
def _scan_number(text: np.ndarray, at: int) -> tuple[int, float]:
    """Read a decimal number: where it ends, and its value, or NaN if there is none."""
    negative = text[at] == _MINUS
    at += negative
    whole = 0.0
    scale = 1.0
    digits = 0
    pointed = False
    while _ZERO <= text[at] <= _NINE or (text[at] == _POINT and not pointed):
        if text[at] == _POINT:
            pointed = True
        else:
            whole = whole * 10 + (text[at] - _ZERO)
            scale *= 10 if pointed else 1
            digits += 1
        at += 1
    if not 0 < digits <= _EXACT_DIGITS:
        return at, np.nan
    return at, -whole / scale if negative else whole / scale
