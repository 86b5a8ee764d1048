"""Buses, motors, terminals, scanners and cameras."""

from types import SimpleNamespace
from unittest.mock import patch

import isotp
import motpy
import numpy as np
import pyte
from pvlib.tracking import singleaxis
from stdnum import ean
from world import ROWS, pick, program
from xknx.devices.travelcalculator import TravelCalculator


@program("pvlib", "BSD-3-Clause")
def solar_tracker(rng):
    """In degrees, the ideal tilt is w = atan(tan(zenith) sin(azimuth - 180)). If cos w < 0.4, turn back
    towards flat by acos(cos w / 0.4), so as not to shade the next row. Clip the result to -55..55."""
    zeniths = [round(rng.uniform(10, 89), 1) for _ in range(ROWS)]
    azimuths = [round(rng.uniform(60, 300), 1) for _ in range(ROWS)]
    angles = singleaxis(np.array(zeniths), np.array(azimuths), axis_azimuth=180, max_angle=55, gcr=0.4)
    for zenith, azimuth, tilt in zip(zeniths, azimuths, angles["tracker_theta"], strict=True):
        action = round(float(tilt), 4) + 0.0  # no negative zero
        yield {"zenith": zenith, "azimuth": azimuth, "air_temp_c": rng.randint(0, 38), "action": action}


@program("python-stdnum", "LGPL-2.1-or-later")
def barcode_check(rng):
    """(EAN-8.) Accept if 3 (d1 + d3 + d5 + d7) + d2 + d4 + d6 + d8 is a multiple of 10; else rescan."""
    while True:
        digits = rng.choices("0123456789", k=7)
        digits.append(ean.calc_check_digit("".join(digits)))
        fault, place = pick(rng, none=5, misread=4, swap=1), rng.randrange(8)
        if fault == "misread":
            digits[place] = rng.choice("0123456789")
        elif fault == "swap" and place:
            digits[place - 1], digits[place] = digits[place], digits[place - 1]
        action = "accept" if ean.is_valid("".join(digits)) else "rescan"
        columns = {f"d{number}": int(digit) for number, digit in enumerate(digits, 1)}
        yield dict(**columns, contrast=rng.randint(40, 100), action=action)


@program("can-isotp", "MIT")
def can_reassembly(rng):
    """Single gives deliver and first gives flow_control (overflow if length > 60); both end any open message.
    A first that fits opens one, with 6 bytes. Consecutive frames add 7 and must be numbered 1, 2, ... (else,
    or if none is open, error, which ends it): deliver at length, else flow_control each third, else wait."""
    inbox, sent, errors = [], [], []
    layer = isotp.TransportLayerLogic(
        rxfn=lambda _timeout: inbox.pop() if inbox else None,
        txfn=sent.append,
        address=isotp.Address(rxid=1, txid=2),
        error_handler=errors.append,
        params={"blocksize": 3, "max_frame_size": 60, "rx_consecutive_frame_timeout": 10**8},
    )
    layer.logger.disabled = True
    while True:
        length = rng.randint(1, 7) if rng.random() < 0.25 else rng.randint(8, 68)
        frames = [("single", length, 0)] if length < 8 else [("first", length, 0)]
        if 8 <= length <= 60:
            frames += [("consecutive", 0, number) for number in range(1, length // 7 + 1)]
        for frame, size, number in frames:
            for _ in range(rng.choices([0, 1, 2], [4, 94, 2])[0]):  # lost, delivered or repeated
                head = {"single": [size], "first": [0x10, size], "consecutive": [0x20 + number]}[frame]
                inbox.append(isotp.CanMessage(1, dlc=8, data=bytes(head).ljust(8, b"x")))
                sent.clear()
                errors.clear()
                layer.process()
                if layer.recv() is not None:
                    action = "deliver"
                elif sent:
                    action = "overflow" if sent[0].data[0] == 0x32 else "flow_control"
                else:
                    action = "error" if errors else "wait"
                yield {
                    "frame": frame,
                    "length": size,
                    "number": number,
                    "bus_load": rng.randint(5, 80),
                    "action": action,
                }


@program("xknx", "MIT")
def blind_position(rng):
    """The position starts at 0 (open). After a down command it rises by 4 a second, up to 100; after an up it
    falls by 2.5 a second, down to 0; after a stop it stays. The action is the position rounded down, and
    each command goes on from that rounded value."""
    now = 0
    with patch("xknx.devices.travelcalculator.time", SimpleNamespace(time=lambda: now)):
        blind = TravelCalculator(travel_time_down=25, travel_time_up=40)
        blind.set_position(0)
        commands = {"up": blind.start_travel_up, "down": blind.start_travel_down, "stop": blind.stop}
        while True:
            now, command = round(now + rng.uniform(0.5, 4), 6), pick(rng, none=20, up=2.2, down=1.8, stop=1)
            if command in commands:
                commands[command]()
            yield {
                "time": now,
                "command": command,
                "lux": rng.randrange(2000),
                "action": blind.current_position(),
            }


@program("pyte", "LGPL-3.0")
def terminal_wrap(rng):
    """The column starts at 0. Text adds its characters; if that passes 20 the action is wrap and 20 is taken
    off. All else is stay. Return sets the column to 0, tab to the next of 8, 16 and 19 (19 from 19 or 20),
    and backspace to min(column, 19) - 1, at least 0."""
    screen = pyte.Screen(20, 2 * ROWS)
    stream = pyte.Stream(screen)
    while True:
        kind = pick(rng, text=12, tab=2, backspace=2, **{"return": 1.5})
        characters = rng.randint(1, 9) if kind == "text" else 0
        line = screen.cursor.y
        stream.feed({"text": "x" * characters, "tab": "\t", "backspace": "\b", "return": "\r"}[kind])
        action = "wrap" if screen.cursor.y > line else "stay"
        yield {"input": kind, "characters": characters, "bold": rng.randrange(2), "action": action}


@program("motpy", "MIT", noisy=True)
def track_lifetime(rng):
    """A detection with no track starts one, with staleness 1. Later, a detection takes 3 off the staleness
    (to at least 0) and a miss adds 1; at 6 the track is dropped. The action is none with no track, shown from
    the track's 4th row on while its staleness is below 3, and otherwise hidden."""
    tracker = motpy.MultiObjectTracker(
        dt=None,
        model_spec=None,
        tracker_kwargs={"max_staleness": 6},
        active_tracks_kwargs={"max_staleness": 3, "min_steps_alive": 4},
    )
    present = False
    while True:
        present ^= rng.random() < 0.08
        detected = rng.random() < (0.7 if present else 0.07)
        box = np.array([100, 100, 160, 220]) + rng.uniform(-2, 2)
        shown = tracker.step([motpy.Detection(box, score=1)] if detected else [])
        action = "shown" if shown else "hidden" if tracker.trackers else "none"
        yield {"detected": int(detected), "brightness": rng.randint(60, 200), "action": action}
