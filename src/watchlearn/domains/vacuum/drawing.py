"""A room as text and as a picture."""

from math import ceil

import numpy as np

from watchlearn.domains.vacuum.maps import Rectangle
from watchlearn.domains.vacuum.room import Room

_FLOOR, _OBSTACLE, _DIRT, _VACUUM = range(4)
_LETTERS = np.array(list(".#*V"))
_COLOURS = np.array([(244, 242, 236), (70, 76, 86), (196, 132, 44), (0, 114, 178)], np.uint8)
_PICTURE_SIDE = 320


def text(room: Room) -> str:
    """One letter a unit. Edges on half units are shifted up and left."""
    return "".join("".join(row) + "\n" for row in _LETTERS[_raster(room, 1)])


def picture(room: Room) -> np.ndarray:
    scale = max(1, int(_PICTURE_SIDE // max(room.map.width, room.map.height)))
    return _COLOURS[_raster(room, scale)]


def _raster(room: Room, scale: int) -> np.ndarray:
    cells = np.full((ceil(room.map.height * scale), ceil(room.map.width * scale)), _FLOOR, np.uint8)

    def paint(place: Rectangle, kind: int) -> None:
        top, bottom, left, right = (
            max(0, int(edge * scale)) for edge in (place.top, place.bottom, place.left, place.right)
        )
        cells[top:bottom, left:right] = kind

    for thing in reversed(room.things):
        paint(thing.place, _DIRT if thing.is_dirt else _OBSTACLE)
    paint(room.vacuum, _VACUUM)
    return cells
