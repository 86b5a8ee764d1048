"""What the tests of the report and of the page of a check share."""

import base64
import json
import re
import zlib

import numpy as np

import watchlearn as wl

MARKUP = "</script></pre><img src=x onerror=a()><!--"
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
LEVEL = f"level{MARKUP}"
TANK = f"""
action
  'on' if feature({LEVEL!r}) < 3
  'on' if feature({LEVEL!r}) > 99
  'off{MARKUP}' otherwise
"""


def tank(seed, pace=1.0, stuck=(), low=3):
    """200 hours of a pump that follows `TANK`, except at the steps where it is stuck."""
    random = np.random.default_rng(seed)
    levels = (5 + 4 * np.sin(np.cumsum(random.uniform(0, pace, 200)))).round(2)
    actions = ["on" if level < low or step in stuck else f"off{MARKUP}" for step, level in enumerate(levels)]
    seen = {LEVEL: levels, "noise": random.random(200)}
    return wl.Run(seen, actions, times=1_700_000_000 + 3_600.0 * np.arange(200), name=f"day{seed}")


def data_of(path):
    """The data that a page's script reads."""
    packed = re.search(r'id="data">(.*?)</script>', path.read_text(encoding="utf-8"))[1]
    return json.loads(zlib.decompress(base64.b64decode(packed)))


def rows(page, selector):
    return [row.locator("th, td").all_inner_texts() for row in page.locator(f"{selector} tbody tr").all()]


def chosen(page):
    return int(page.inner_text("#chosen").split()[1])


def fits(page):
    """Whether the page needs no sideways scrolling."""
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth && innerWidth <= screen.width")
