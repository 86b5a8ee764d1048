"""Scripted experts that run industrial and agricultural plant."""

from collections import deque
from random import Random

from .script import Play, drift, pick


def tower_crane(rng: Random) -> Play:
    """Weathervane in wind over 20 m/s. Refuse a moment (load * radius) over 100 t m. Wait when wind squared *
    sail area / load is over 300. Creep at a moment over 80 or on a blind pick; otherwise hoist at full
    speed."""
    while True:
        load = round(rng.uniform(0.5, 5), 1)
        radius = rng.randint(5, 45)
        wind = round(rng.weibullvariate(12, 2), 1)
        area = rng.randint(1, 10)
        view = pick(rng, clear=5, blind=1)
        moment = round(load * radius, 1)
        if wind > 20:
            action = "weathervane"
        elif moment > 100:
            action = "refuse"
        elif wind**2 * area / load > 300:
            action = "wait"
        elif moment > 80 or view == "blind":
            action = "creep"
        else:
            action = "hoist"
        observation = {
            "load": load,
            "radius": radius,
            "wind": wind,
            "sail_area": area,
            "view": view,
            "bearing": rng.randint(0, 359),
            "crew": pick(rng, red=1, blue=1),
        }
        yield observation, action


def sewage_station(rng: Random) -> Play:
    """Start the duty pump at a level of 2 m and run both from 3 m until back to 2 m or less. Stop at 0.8 m or
    less, and swap the duty (A first) at every stop."""
    duty = "pump_a"
    running = 0
    depth = 1.2
    inflow = 0.25
    acidity = drift(rng, 7.1, 0.05)
    while True:
        level = round(depth, 2)
        if level >= 3:
            running = 2
        elif running > 0 and level <= 0.8:
            running = 0
            duty = "pump_b" if duty == "pump_a" else "pump_a"
        elif (running == 2 and level <= 2) or (running == 0 and level >= 2):
            running = 1
        observation = {
            "level": level,
            "ph": next(acidity),
            "h2s_ppm": rng.randint(0, 8),
            "supply_volts": rng.randint(395, 410),
        }
        yield observation, ["off", duty, "both"][running]
        if rng.random() < 0.12:
            inflow = rng.choice([0.12, 0.2, 0.25, 0.3, 0.7])
        depth += inflow - 0.48 * running + rng.gauss(0, 0.07)
        depth = min(4.5, max(0.1, depth))


def wind_turbine(rng: Random) -> Play:
    """Timed. Feather in wind of 25 m/s or more and for under 60 s after the last such reading. Else idle
    under 4 m/s; else yaw towards the wind once the error has been over 10 degrees either way for 30 s; else
    generate."""
    time = 0.0
    storm_at = -1000.0
    astray_since = None
    regime = 11.0
    heading = 0.0
    oil = drift(rng, 58, 0.6)
    while True:
        time += rng.randint(8, 64) / 4
        if rng.random() < 0.07:
            regime = rng.choice([4, 8, 11, 14, 17, 23])
        heading += rng.gauss(0, 4)
        heading = min(45.0, max(-45.0, heading))
        wind = round(max(0.0, regime * rng.gauss(1, 0.15)), 1)
        error = round(heading)
        if wind >= 25:
            storm_at = time
        if abs(error) <= 10:
            astray_since = None
        elif astray_since is None:
            astray_since = time
        if time - storm_at < 60:
            action = "feather"
        elif wind < 4:
            action = "idle"
        elif astray_since is not None and time - astray_since >= 30:
            action = "yaw_right" if error > 0 else "yaw_left"
            heading *= rng.uniform(0.2, 0.8)
        else:
            action = "generate"
        observation = {
            "time": time,
            "wind": wind,
            "yaw_error": error,
            "oil_temp": next(oil),
            "grid_hz": round(rng.gauss(50, 0.03), 2),
        }
        yield observation, action


def milk_pasteuriser(rng: Random) -> Play:
    """Timed. Fill (first) until the vat is 90% full, heat until 63 C, then hold for 1800 s; a dip under 63 C
    means heating and a fresh hold. After the hold, cool until 10 C or less, drain until 5% or less, and fill
    again."""
    time = 0.0
    stage = "fill"
    hold_from = 0.0
    volume = 0.0
    heat = 8.0
    room = drift(rng, 17, 0.3)
    while True:
        time += rng.randint(400, 1400) / 4
        level = round(volume)
        temperature = round(heat, 1)
        if stage == "fill" and level >= 90:
            stage = "heat"
        elif stage == "heat" and temperature >= 63:
            stage = "hold"
            hold_from = time
        elif stage == "hold" and temperature < 63:
            stage = "heat"
        elif stage == "hold" and time - hold_from >= 1800:
            stage = "cool"
        elif stage == "cool" and temperature <= 10:
            stage = "drain"
        elif stage == "drain" and level <= 5:
            stage = "fill"
        observation = {
            "time": time,
            "level": level,
            "milk_temp": temperature,
            "room_temp": next(room),
            "fat": round(rng.uniform(3.5, 4.3), 1),
        }
        yield observation, stage
        if stage == "fill":
            volume = min(100.0, volume + rng.uniform(12, 32))
            heat = rng.uniform(5, 13)
        elif stage == "heat":
            heat += (71 - heat) * rng.uniform(0.25, 0.5)
        elif stage == "hold":
            heat += 0.5 * (64.5 - heat) + rng.gauss(0, 0.85)
        elif stage == "cool":
            heat += (2 - heat) * rng.uniform(0.25, 0.55)
        else:
            volume = max(0.0, volume - rng.uniform(15, 40))


def lot_inspector(rng: Random) -> Play:
    """Accept a lot with at most 2 defects on normal inspection (first) or reduced, at most 1 on tightened.
    Normal turns tightened when 2 of its last 5 lots are rejected, and reduced after 10 accepted in a row.
    Tightened ends after 5 accepted in a row, reduced at a lot with 2+ defects. A switch clears the record."""
    regime = "normal"
    rejected = deque(maxlen=5)
    streak = 0
    quality = 0.04
    while True:
        if rng.random() < 0.06:
            quality = rng.choice([0.02, 0.04, 0.07, 0.12])
        defects = sum(rng.random() < quality for _ in range(20))
        accepted = defects <= (1 if regime == "tightened" else 2)
        action = f"accept_{regime}" if accepted else "reject"
        rejected.append(not accepted)
        streak = streak + 1 if accepted else 0
        before = regime
        if regime == "normal" and sum(rejected) >= 2:
            regime = "tightened"
        elif regime == "normal" and streak >= 10:
            regime = "reduced"
        elif (regime == "tightened" and streak >= 5) or (regime == "reduced" and defects >= 2):
            regime = "normal"
        if regime != before:
            rejected.clear()
            streak = 0
        observation = {
            "defects": defects,
            "pallets": rng.randint(2, 12),
            "shift": pick(rng, early=1, late=1, night=1),
            "haulier": pick(rng, own=1, hired=2),
        }
        yield observation, action


def orchard_irrigation(rng: Random) -> Play:
    """Each day the soil deficit grows by evaporation less rain (never below 0). At 25 mm or more: defer if
    the chance of rain is 60% or more and the deficit is under 40; else drip (10 mm off) in wind over 20; else
    sprinkle (all)."""
    deficit = 0
    chance = 20
    pressure = drift(rng, 1013, 2)
    while True:
        rain = rng.randint(1, 12) if rng.random() < chance / 200 else 0
        chance = rng.choice([0, 10, 10, 20, 30, 40, 50, 60, 70, 80, 90])
        evaporation = rng.randint(2, 8)
        wind = rng.randint(0, 32)
        deficit = max(0, deficit + evaporation - rain)
        if deficit < 25:
            action = "rest"
        elif chance >= 60 and deficit < 40:
            action = "defer"
        elif wind > 20:
            action = "drip"
            deficit -= 10
        else:
            action = "sprinkle"
            deficit = 0
        observation = {
            "evaporation": evaporation,
            "rain": rain,
            "rain_chance": chance,
            "wind": wind,
            "pressure": next(pressure),
            "moths_trapped": rng.randint(0, 9),
        }
        yield observation, action
