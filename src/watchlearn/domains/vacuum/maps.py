"""Maps: read from the original simulator's XML files, or drawn from a seed."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from watchlearn._base.messages import InputError

MAX_BYTES = 1_000_000
MAX_SIDE = 1_000


@dataclass(frozen=True)
class Rectangle:
    """The origin is at the top left, and y grows downwards."""

    left: float
    top: float
    right: float
    bottom: float

    def overlaps(self, other: Rectangle, margin: float = 0) -> bool:
        """Whether the interiors meet, with one grown by `margin`. Touching is not overlapping."""
        return (
            self.left - margin < other.right
            and other.left < self.right + margin
            and self.top - margin < other.bottom
            and other.top < self.bottom + margin
        )


@dataclass(frozen=True)
class Thing:
    """Dirt, or else an obstacle."""

    place: Rectangle
    is_dirt: bool


@dataclass(frozen=True)
class Map:
    width: float
    height: float
    vacuum: Rectangle
    things: tuple[Thing, ...]  # of several that are met at once, the first counts


MapOrFile = Map | str | os.PathLike[str]


def as_map(given: MapOrFile) -> Map:
    return given if isinstance(given, Map) else load_map(given)


def random_map(seed: int | np.random.Generator | None = None) -> Map:
    """A room of 8 to 20 cells a side, with obstacles and dirt, in which every free cell can be reached."""
    random = np.random.default_rng(seed)
    width, height = random.integers(8, 21, 2).tolist()
    obstacles: list[Rectangle] = []
    sizes = random.integers(1, 4, (random.integers(1, width * height // 25 + 2), 2))
    corners = random.integers(0, np.array([width, height]) - sizes + 1)
    for corner, size in zip(corners, sizes, strict=True):
        obstacle = Rectangle(*corner.tolist(), *(corner + size).tolist())
        # The gap keeps obstacles from joining into a wall that cuts the room in two.
        if not any(obstacle.overlaps(other, margin=1) for other in obstacles):
            obstacles.append(obstacle)
    free = np.ones((width, height), bool)
    for each in obstacles:
        free[int(each.left) : int(each.right), int(each.top) : int(each.bottom)] = False
    cells = random.choice(np.argwhere(free), 1 + random.integers(2, width * height // 12), replace=False)
    vacuum, *dirt = (Rectangle(x, y, x + 1, y + 1) for x, y in cells.tolist())
    things = [Thing(each, False) for each in obstacles] + [Thing(each, True) for each in dirt]
    return Map(width, height, vacuum, tuple(things))


def load_map(path: str | os.PathLike[str]) -> Map:
    """Read a map file. Each object is a rectangle, given by its centre and its size."""
    try:
        with Path(path).open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES:,} bytes")
        return _map_of(ElementTree.fromstring(content.lstrip()))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give the path of a map file.") from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not a usable map: {error}. Mend the file, or give another.") from error


def _map_of(root: ElementTree.Element) -> Map:
    width, height = _size(_only(root, "map", "the file"), "the map")
    vacuums = []
    things = []
    for place, element in enumerate(_only(root, "objects", "the file"), 1):
        what = f"object {place}"
        if element.tag == "vacuum":
            vacuums.append(_rectangle(element, what))
        elif element.tag in ("dirt", "obstacle"):
            things.append(Thing(_rectangle(element, what), element.tag == "dirt"))
        else:
            raise ValueError(f"{what} is a {element.tag!r}, not a vacuum, an obstacle or dirt")
    if len(vacuums) != 1:
        raise ValueError(f"it has {len(vacuums)} vacuums, not one")
    (vacuum,) = vacuums
    if min(vacuum.left, vacuum.top, width - vacuum.right, height - vacuum.bottom) < 0:
        raise ValueError("the vacuum reaches outside the map (x and y give its centre)")
    if any(vacuum.overlaps(thing.place) for thing in things if not thing.is_dirt):
        raise ValueError("the vacuum starts inside an obstacle (x and y give their centres)")
    return Map(width, height, vacuum, tuple(things))


def _rectangle(element: ElementTree.Element, what: str) -> Rectangle:
    x, y = (_number(_only(element, tag, what).text, f"{tag} of {what}") for tag in "xy")
    if _number(element.findtext("angle", "0"), f"the angle of {what}"):
        raise ValueError(f"{what} is turned, but only the angle 0 is supported")
    width, height = _size(_only(element, "shape/square", what), what)
    return Rectangle(x - width / 2, y - height / 2, x + width / 2, y + height / 2)


def _size(element: ElementTree.Element, what: str) -> tuple[float, float]:
    width, height = (_number(element.get(key), f"{key} of {what}") for key in ("dx", "dy"))
    if min(width, height) <= 0:
        raise ValueError(f"{what} is {width:g} by {height:g}, but a size must be above 0")
    return width, height


def _only(parent: ElementTree.Element, tag: str, what: str) -> ElementTree.Element:
    found = parent.findall(tag)
    if len(found) != 1:
        raise ValueError(f"{what} has {len(found)} <{tag}> elements, not one")
    return found[0]


def _number(text: str | None, what: str) -> float:
    try:
        value = float(text or "")
    except ValueError:
        raise ValueError(f"{what} is {(text or '')[:40]!r}, not a number such as 2.5") from None
    if not abs(value) <= MAX_SIDE:
        raise ValueError(f"{what} is {value:g}, but the limit is {MAX_SIDE:,}")
    return value
