"""Sensors, filters and devices."""

from types import SimpleNamespace

import meteocalc
import mido
from auditok.core import StreamTokenizer
from filterpy.gh import GHFilter
from OneEuroFilter import OneEuroFilter
from world import ROWS, pick, program


@program("meteocalc", "MIT")
def feels_like(rng):
    """If temp_f <= 50 and wind_mph > 3, the wind chill 35.74 + 0.6215 T + (0.4275 T - 35.75) V^0.16;
    otherwise the temperature itself. (It never gets hot enough for the heat index.)"""
    temp = rng.uniform(10, 70)
    while True:
        temp = round(min(79, temp + 0.05 * (42 - temp) + rng.gauss(0, 5)), 1)
        wind, humidity = round(rng.weibullvariate(10, 1.4), 1), rng.randint(20, 100)
        felt = meteocalc.feels_like(temp, humidity, wind).f
        yield {"temp_f": temp, "wind_mph": wind, "humidity": humidity, "action": round(felt, 4)}


@program("OneEuroFilter", "BSD-3-Clause")
def pointer_smoothing(rng):
    """With a(f) = 1 / (1 + 1 / (2 pi f dt)), the speed v (at first 0) moves a fraction a(1) towards
    (x - last output) / dt. The output (at first x) then moves a fraction a(1 + 0.05 |v|) towards x."""
    smooth = OneEuroFilter(freq=30, mincutoff=1, beta=0.05, dcutoff=1)
    now, position, target = 1, 200, 200
    while True:
        if rng.random() < 0.04:
            target = rng.uniform(0, 400)
        position += 0.15 * (target - position)
        now, x = round(now + rng.uniform(0.02, 0.05), 3), round(position + rng.gauss(0, 2), 1)
        yield {"time": now, "x": x, "pressure": round(rng.random(), 2), "action": round(smooth(x, now), 4)}


@program("filterpy", "MIT")
def range_tracker(rng):
    """Position x and speed v start at 100 and 0. With r = range_m - (x + v), x becomes x + v + 0.4 r and v
    becomes v + 0.1 r. The action is the new x."""
    tracker = GHFilter(x=100, dx=0, dt=1, g=0.4, h=0.1)
    position, speed = rng.uniform(80, 120), 0
    while True:
        speed = 0.95 * speed + 0.003 * (100 - position) + rng.gauss(0, 0.5)
        position += speed
        measured = round(position + rng.gauss(0, 3), 1)
        tracker.update(measured)
        yield {"range_m": measured, "snr_db": rng.randint(8, 30), "action": round(float(tracker.x), 4)}


@program("mido", "MIT")
def midi_parser(rng):
    """A byte of 128-191 or 224-239 opens a message that needs two data bytes (below 128), and one of 192-223
    a message that needs one; the byte that completes it gives message. Byte 248 gives clock and abandons any
    open message. Everything else, stray data included, gives nothing."""
    parser = mido.Parser()
    while True:
        kind = pick(rng, data=13, status=6, clock=1)
        byte = {"data": rng.randrange(128), "status": rng.randrange(128, 240), "clock": 248}[kind]
        parser.feed_byte(byte)
        message = parser.get_message()
        action = "nothing" if message is None else "clock" if message.type == "clock" else "message"
        yield {"byte": byte, "buffer_fill": rng.randrange(16), "action": action}


@program("auditok", "MIT")
def speech_segments(rng):
    """A segment opens on a frame of at least 50 dB and ends on the third quieter frame in a row. On that
    frame emit if the segment, from its first loud frame to its last, is at least 4 frames long. Every other
    frame is wait."""
    levels, talking = [], False
    for _ in range(ROWS):
        talking ^= rng.random() < 0.25
        levels.append(round(rng.gauss(58 if talking else 39, 6), 1))
    unread = [*levels, None]  # None ends the stream
    source = SimpleNamespace(read=lambda: unread.pop(0))
    tokenizer = StreamTokenizer(
        lambda db: db >= 50, min_length=4, max_length=ROWS, max_continuous_silence=2, max_trailing_silence=0
    )
    emitted = {ROWS - len(unread) for _ in tokenizer.tokenize(source, generator=True)}  # the row last read
    for row, level in enumerate(levels):
        action = "emit" if row in emitted else "wait"
        yield {"level_db": level, "pitch_hz": rng.randint(80, 300), "action": action}
