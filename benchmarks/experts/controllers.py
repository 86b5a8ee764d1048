"""Controllers of machines and buildings."""

from random import Random

from .script import Play, drift, pick, sometimes_missing


def lift(rng: Random) -> Play:
    """Close the door just after opening it. Else open for a call at this floor. Else go on the way it last
    moved (up, at first) if a call lies that way; else go the other way if there is any call; else wait.
    """
    floor, calls, heading, done = 0, set(), 1, "wait"
    while True:
        if rng.random() < 0.25:
            calls.add(rng.randrange(8))
        offsets = [call - floor for call in sorted(calls)]
        if done == "open":
            action = "close"
        elif 0 in offsets:
            action = "open"
        elif offsets:
            way = heading if any(offset * heading > 0 for offset in offsets) else -heading
            action = "up" if way > 0 else "down"
        else:
            action = "wait"
        done = yield {"floor": floor, "calls": [{"offset": offset} for offset in offsets]}, action
        if done == "open":
            calls.discard(floor)
        elif done in ("up", "down"):
            heading = 1 if done == "up" else -1
            floor += heading


def traffic_light(rng: Random) -> Play:
    """Show `main` for at least 8 steps, and until a car waits in the side road or the button has been pressed
    since the last `walk`. Then 2 steps of `amber`, then 4 of `walk` if the button has been pressed, or else
    `side` for as long as a car waits there, 5 steps at most. Then `main` again.
    """
    shown, age, pressed, queue = "main", 0, False, 0
    while True:
        queue += rng.random() < 0.08
        button = rng.random() < 0.03
        pressed |= button
        if shown == "main":
            action = "amber" if age >= 8 and (queue or pressed) else "main"
        elif shown == "amber":
            action = "amber" if age < 2 else "walk" if pressed else "side"
        elif shown == "walk":
            action = "walk" if age < 4 else "main"
        else:
            action = "side" if queue and age < 5 else "main"
        done = yield {"button": int(button), "side_car": int(queue > 0), "flow": rng.randrange(12)}, action
        shown, age = done, age + 1 if done == shown else 1
        pressed &= done != "walk"
        queue -= done == "side" and queue > 0 and rng.random() < 0.6


def duty_pumps(rng: Random) -> Play:
    """With no pump running, start one above level 70: the one that was not started last, `a` at first.
    With one running, stop below level 30. Otherwise, and when the level is missing, wait.
    """
    level, running, last = rng.uniform(30, 70), False, "start_b"
    for temperature in drift(rng, 12, 3):
        reading = sometimes_missing(rng, round(level, 1), 0.05)
        if reading is None:
            action = "wait"
        elif running:
            action = "stop" if reading < 30 else "wait"
        elif reading > 70:
            action = "start_a" if last == "start_b" else "start_b"
        else:
            action = "wait"
        done = yield {"level": reading, "temperature": temperature}, action
        if done.startswith("start"):
            running, last = True, done
        elif done == "stop":
            running = False
        level += rng.gauss(-5 if running else 4, 4)


def alarm(rng: Random) -> Play:
    """Raise the alarm at a pressure above 6. Until it is acknowledged, at a later step, escalate once, 8
    steps after raising it. Once it is acknowledged, clear it at a pressure below 5. Otherwise wait.
    """
    state, age = "clear", 0
    for pressure, flow in zip(drift(rng, 5, 1, pull=0.25), drift(rng, 40, 8), strict=True):
        key = pick(rng, none=0.85, acknowledge=0.1, lamp_test=0.05)
        if state == "raised" and key == "acknowledge":
            state = "acknowledged"
        if state == "clear":
            action = "raise" if pressure > 6 else "wait"
        elif state == "raised":
            action = "escalate" if age == 8 else "wait"
        else:
            action = "clear" if pressure < 5 else "wait"
        done = yield {"pressure": pressure, "flow": flow, "key": key}, action
        if done == "raise":
            state, age = "raised", 0
        elif done == "clear":
            state = "clear"
        age += 1


def debouncer(rng: Random) -> Play:
    """Report `press` when the last 3 readings are closed and the last report was not a press; `release` when
    they are open and it was. Otherwise wait.
    """
    held, reported, readings = False, False, []
    for supply in drift(rng, 3.3, 0.1):
        held ^= rng.random() < 0.08
        closed = held ^ (rng.random() < 0.15)
        readings = [*readings[-2:], closed]
        changed = readings == [not reported] * 3
        action = "wait" if not changed else "press" if closed else "release"
        done = yield {"contact": "closed" if closed else "open", "supply": supply}, action
        if done != "wait":
            reported = done == "press"


def irrigation(rng: Random) -> Play:
    """Reactive. Report a fault if the moisture is missing. Else, unless it rains, soak below moisture 25, and
    mist below 45 if it is warmer than 22 degrees. Otherwise wait.
    """
    sky = "sun"
    for soil, temperature, wind in zip(drift(rng, 38, 14), drift(rng, 22, 5), drift(rng, 9, 3), strict=True):
        if rng.random() < 0.15:
            sky = pick(rng, sun=0.45, cloud=0.35, rain=0.2)
        moisture = sometimes_missing(rng, soil, 0.02)
        if moisture is None:
            action = "fault"
        elif sky == "rain":
            action = "wait"
        else:
            action = "soak" if moisture < 25 else "mist" if moisture < 45 and temperature > 22 else "wait"
        yield {"moisture": moisture, "temperature": temperature, "wind": wind, "sky": sky}, action
