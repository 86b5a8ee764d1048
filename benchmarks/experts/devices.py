"""Scripted experts that run inside everyday devices."""

from collections import deque
from random import Random

from .script import Play, drift, pick


def camera_flash(rng: Random) -> Play:
    """At a light value of 10 or more: fill if backlit and within 4 m, else no flash. In dimmer light the
    reach is 12 * sqrt(iso / 100) / aperture: raise ISO beyond it, bounce within half of it indoors, else fire
    direct."""
    while True:
        light = round(rng.uniform(2, 15), 1)
        distance = round(rng.uniform(0.5, 9), 1)
        aperture = rng.choice([2, 2.8, 4, 5.6, 8])
        iso = rng.choice([100, 200, 400, 800])
        backlit = pick(rng, yes=1, no=1)
        place = pick(rng, indoors=2, outdoors=1)
        reach = 12 * (iso / 100) ** 0.5 / aperture
        if light >= 10 and backlit == "yes" and distance <= 4:
            action = "fill"
        elif light >= 10:
            action = "no_flash"
        elif distance > reach:
            action = "raise_iso"
        elif distance <= reach / 2 and place == "indoors":
            action = "bounce"
        else:
            action = "direct"
        observation = {
            "light_value": light,
            "distance": distance,
            "aperture": aperture,
            "iso": iso,
            "backlit": backlit,
            "place": place,
            "card_free_gb": rng.randint(1, 64),
            "format": pick(rng, raw=1, jpeg=2),
        }
        yield observation, action


def battery_charger(rng: Random) -> Play:
    """Bulk (first) until 14.4 V, absorb until under 2 A or after 8 absorb steps, float until under 12.6 V,
    then bulk again. From 45 C until back to 40 C or less it pauses, with the stage and its count frozen."""
    stage = "bulk"
    absorbed = 0
    hot = False
    volts = 12.4
    amps = 20.0
    taper = 0.75
    temperature = 32.0
    while True:
        observation = {
            "volts": round(volts + rng.gauss(0, 0.04), 2),
            "amps": round(max(0.0, amps + rng.gauss(0, 0.2)), 1),
            "cell_temp": round(temperature, 1),
            "mains_volts": rng.randint(224, 238),
            "display": pick(rng, lit=1, dim=3),
        }
        if observation["cell_temp"] >= 45:
            hot = True
        elif observation["cell_temp"] <= 40:
            hot = False
        if hot:
            action = "pause"
        else:
            if stage == "bulk" and observation["volts"] >= 14.4:
                stage = "absorb"
                absorbed = 0
            elif stage == "absorb" and (observation["amps"] < 2 or absorbed >= 8):
                stage = "float"
            elif stage == "float" and observation["volts"] < 12.6:
                stage = "bulk"
            action = stage
        yield observation, action
        temperature += 0.08 * (36 - temperature) + rng.gauss(0, 1.6)
        if action == "bulk":
            volts += rng.uniform(0.05, 0.45)
            amps = rng.uniform(12, 20)
            taper = rng.uniform(0.55, 0.92)
            temperature += 0.9
        elif action == "absorb":
            absorbed += 1
            volts = rng.uniform(14.2, 14.5)
            amps *= taper
        elif action == "float":
            volts -= rng.uniform(-0.05, 0.45)
            amps = rng.uniform(0, 5)
        else:
            volts -= rng.uniform(0, 0.05)


def windscreen_wipers(rng: Random) -> Play:
    """Timed. Wash while the washer is pulled, then wipe slow for under 4 s after the last wash. Otherwise
    fast from rain 70, slow from 40; from 10, one sweep once 6 s (3 s above 80 km/h) have passed since any
    wipe; else rest."""
    time = 0.0
    washed_at = -100.0
    wiped_at = -100.0
    wetness = 25.0
    speed = 70.0
    outside = drift(rng, 11, 0.3)
    while True:
        time += rng.choice([0.25, 0.5, 0.75, 1, 1.5, 2])
        wetness += 0.06 * (30 - wetness) + rng.gauss(0, 9)
        speed += 0.1 * (75 - speed) + rng.gauss(0, 10)
        rain = min(100, max(0, round(wetness)))
        kmh = max(0, round(speed))
        washer = pick(rng, released=30, pulled=1)
        interval = 3 if kmh > 80 else 6
        if washer == "pulled":
            action = "wash"
            washed_at = time
        elif time - washed_at < 4:
            action = "slow"
        elif rain >= 70:
            action = "fast"
        elif rain >= 40:
            action = "slow"
        elif rain >= 10 and time - wiped_at >= interval:
            action = "sweep"
        else:
            action = "rest"
        if action != "rest":
            wiped_at = time
        observation = {
            "time": time,
            "rain": rain,
            "speed": kmh,
            "washer": washer,
            "outside_temp": next(outside),
            "radio": pick(rng, on=2, off=1),
        }
        yield observation, action


def bathroom_scale(rng: Random) -> Play:
    """Under 5 kg: show zero, but sleep from the 4th such step in a row. Over 150 kg: overload. Otherwise
    blink until two readings in a row (both in range) are within 0.2 kg, then lock once and hold until the
    load leaves range."""
    empty_steps = 0
    previous = None
    locked = False
    load = 0.0
    sway = 0.0
    humidity = drift(rng, 60, 2)
    while True:
        if load == 0 and rng.random() < 0.25:
            load = rng.uniform(20, 170)
            sway = rng.uniform(0.5, 3)
        elif load > 0 and rng.random() < 0.12:
            load = 0.0
        sway = max(0.1, sway * 0.6)
        wobble = rng.gauss(0, sway + rng.choice([0, 0, 0, 0.6]))
        clutter = rng.uniform(0, 6) if load == 0 and rng.random() < 0.2 else 0
        weight = round(max(0.0, load + wobble + clutter), 1)
        empty_steps = empty_steps + 1 if weight < 5 else 0
        if empty_steps >= 4:
            action = "sleep"
        elif weight < 5:
            action = "zero"
        elif weight > 150:
            action = "overload"
        elif locked:
            action = "hold"
        elif previous is not None and round(abs(weight - previous), 1) <= 0.2:
            action = "lock"
        else:
            action = "blink"
        locked = action in ("lock", "hold")
        previous = weight if 5 <= weight <= 150 else None
        observation = {
            "weight": weight,
            "humidity": next(humidity),
            "cell_volts": round(rng.uniform(2.8, 3.1), 2),
            "phone": pick(rng, paired=1, absent=2),
        }
        yield observation, action


def espresso_machine(rng: Random) -> Play:
    """With no order, purge the wand if the last step was a latte, else idle. On an order: ask for water under
    200 ml, else have the drawer emptied at 10 pucks since the last emptying (a double leaves 2, others 1),
    else make it."""
    pucks = 0
    water = 1500
    action = "idle"
    boiler = drift(rng, 93, 0.4)
    while True:
        order = pick(rng, none=4, single=3, double=2, latte=2)
        if order == "none" and action == "latte":
            action = "purge_wand"
        elif order == "none":
            action = "idle"
        elif water < 200:
            action = "ask_water"
        elif pucks >= 10:
            action = "empty_drawer"
            pucks = 0
        elif order == "latte":
            action = "latte"
            pucks += 1
        else:
            action = "espresso"
            pucks += 2 if order == "double" else 1
        observation = {
            "order": order,
            "water_ml": water,
            "boiler_temp": next(boiler),
            "cup": pick(rng, china=2, paper=1, glass=1),
            "grind": rng.randint(1, 5),
        }
        yield observation, action
        if action in ("espresso", "latte"):
            water -= 10 * rng.randint(4, 14)
        if rng.random() < (0.7 if action == "ask_water" else 0.02):
            water = 10 * rng.randint(90, 180)


def insulin_pump(rng: Random) -> Play:
    """Suspend when glucose + 3 * its last change is under 80, until it is 100 or more and rising. Else bolus
    for any carbs; else correct if (glucose - 120) / 50 exceeds insulin on board by 1; else basal. On board:
    each dose (carbs / 15 for a meal, 1 for a correction) fades linearly to nothing over 10 steps."""
    doses = deque([0.0] * 10, maxlen=10)
    suspended = False
    previous = None
    level = 140.0
    gut = 0.0
    trend = 0.0
    while True:
        glucose = round(level)
        carbs = rng.choice([15, 30, 45, 60]) if rng.random() < 0.07 else 0
        change = 0 if previous is None else glucose - previous
        on_board = sum(dose * (10 - age) / 10 for age, dose in enumerate(doses, start=1))
        if glucose + 3 * change < 80:
            suspended = True
        elif glucose >= 100 and change > 0:
            suspended = False
        dose = 0.0
        if suspended:
            action = "suspend"
        elif carbs > 0:
            action = "meal_bolus"
            dose = carbs / 15
        elif round((glucose - 120) / 50 - on_board, 6) >= 1:
            action = "correct"
            dose = 1.0
        else:
            action = "basal"
        doses.appendleft(dose)
        previous = glucose
        observation = {
            "glucose": glucose,
            "carbs": carbs,
            "skin_temp": round(rng.gauss(33, 0.6), 1),
            "signal": rng.randint(1, 5),
        }
        yield observation, action
        gut = 0.75 * gut + carbs
        trend = 0.8 * trend + rng.gauss(0, 3)
        level += trend + 0.5 * gut - 3.5 * sum(doses) + 0.05 * (195 - level)
        level = min(380.0, max(45.0, level))
