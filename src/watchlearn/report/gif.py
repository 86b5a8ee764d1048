"""Episodes side by side, as an animation."""

import os
from collections.abc import Mapping, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from watchlearn._base.files import replacing

_MARGIN = 12  # pixels
_CAPTION = 26  # pixels
_LEAST_WIDTH = 240  # pixels
_STEP = 80  # milliseconds for each picture
_PAUSE = 1_500  # milliseconds for the last

Film = Sequence[tuple[np.ndarray, float]]


def save_gif(films: Mapping[str, Film], path: str | os.PathLike[str]) -> None:
    """A panel for each film, by its title. One that ends sooner stays on its last picture."""
    steps = max(map(len, films.values()))
    first, *rest = (_frame(films, step) for step in range(steps))
    with replacing(path) as temporary:
        durations = [*[_STEP] * len(rest), _PAUSE] if rest else _PAUSE
        first.save(temporary, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)


def _frame(films: Mapping[str, Film], step: int) -> Image.Image:
    height, width, _ = next(iter(films.values()))[0][0].shape
    panel = max(width, _LEAST_WIDTH) + _MARGIN
    frame = Image.new("RGB", (panel * len(films) + _MARGIN, height + _CAPTION + 2 * _MARGIN), "white")
    draw = ImageDraw.Draw(frame)
    font = ImageFont.load_default(15)
    top = _MARGIN + _CAPTION
    for place, (title, film) in enumerate(films.items()):
        shown = min(step, len(film) - 1)
        left = _MARGIN + place * panel
        picture, total = film[shown]
        draw.text((left, _MARGIN), f"{title}: step {shown + 1}, return {total:.5g}", "black", font)
        draw.rectangle((left - 1, top - 1, left + width, top + height), outline="gray")
        frame.paste(Image.fromarray(picture), (left, top))
    return frame.quantize()
