"""Scripted experts whose action is a number. Each sees two columns that it ignores, and is logged rounded."""

import math
from collections import deque
from collections.abc import Callable
from functools import wraps
from random import Random

from .script import Play, drift, pick

IGNORED = ("mains", "humidity")
SCRIPTS: list[Callable[[Random], Play]] = []


def logged(law):
    @wraps(law)
    def script(rng: Random) -> Play:
        ignored = zip(drift(rng, 230, 3), drift(rng, 50, 10), strict=True)
        for (observation, action), readings in zip(law(rng), ignored, strict=True):
            yield observation | dict(zip(IGNORED, readings, strict=True)), round(float(action), 2)

    SCRIPTS.append(script)
    return script


def held(rng: Random, values, steps: float):
    """A setting that changes about once in so many steps."""
    value = rng.choice(values)
    while True:
        yield value
        value = rng.choice(values) if rng.random() < 1 / steps else value


def clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@logged
def chemical_dose(rng):
    """A dose in proportion to flow and demand, over the solution's strength, and at most 90."""
    for flow, demand, strength in zip(
        drift(rng, 120, 30), drift(rng, 3, 0.6), drift(rng, 12, 1), strict=True
    ):
        yield {"flow": flow, "demand": demand, "strength": strength}, min(2.4 * flow * demand / strength, 90)


@logged
def low_select(rng):
    """The lesser of a temperature's and a pressure's demand."""
    for temp, pressure in zip(drift(rng, 60, 8), drift(rng, 5, 1), strict=True):
        yield {"temp": temp, "pressure": pressure}, min(200 - 2.5 * temp, 110 - 12 * pressure)


@logged
def fan_power(rng):
    """The cube of the speed, times the air's density, and a standing loss."""
    for speed, density in zip(drift(rng, 60, 15), drift(rng, 1.2, 0.06), strict=True):
        yield {"speed": speed, "density": density}, 4 + 80 * density * (speed / 100) ** 3


@logged
def freight(rng):
    """A fee and a rate for each zone, on the greater of the weight and a fifth of the volume."""
    while True:
        zone = pick(rng, near=3, far=2, abroad=1)
        weight, volume = round(rng.uniform(1, 30), 1), round(rng.uniform(5, 150))
        fee, rate = {"near": (4, 0.5), "far": (6, 0.8), "abroad": (15, 2)}[zone]
        yield {"zone": zone, "weight": weight, "volume": volume}, fee + rate * max(weight, volume / 5)


@logged
def income_tax(rng):
    """Nothing up to 12, a fifth up to 50, and two fifths beyond."""
    while True:
        income = round(rng.uniform(0, 120), 2)
        yield {"income": income}, 0.2 * max(income - 12, 0) + 0.2 * max(income - 50, 0)


@logged
def braking_distance(rng):
    """A reaction, and the square of the speed over the grip."""
    for speed, grip in zip(drift(rng, 25, 6), drift(rng, 0.7, 0.08), strict=True):
        yield {"speed": speed, "grip": grip}, 1.5 * speed + speed**2 / (19.6 * grip)


@logged
def daylight_dimmer(rng):
    """Makes up the light that is lacking while someone is there, with a floor of 10; else 0."""
    for lux, present in zip(drift(rng, 400, 180), held(rng, [0, 1, 1], 15), strict=True):
        yield {"lux": lux, "present": present}, clip((600 - lux) / 5, 10, 100) if present else 0


@logged
def mixing_valve(rng):
    """The share of hot water that gives the wanted temperature."""
    for hot, cold, wanted in zip(
        drift(rng, 65, 4), drift(rng, 12, 3), held(rng, [35, 38, 42], 40), strict=True
    ):
        yield {"hot": hot, "cold": cold, "wanted": wanted}, 100 * (wanted - cold) / (hot - cold)


@logged
def wind_curve(rng):
    """Nothing under 3 or over 22, and else a cube up to the rating."""
    for wind in drift(rng, 12, 6):
        yield {"wind": wind}, 0 if wind < 3 or wind > 22 else min(1.2 * wind**3, 2_000)


@logged
def scheduled_gain(rng):
    """A proportional controller with a bias, whose gain depends on the recipe."""
    for recipe, level, wanted in zip(
        held(rng, "abc", 30), drift(rng, 50, 6), held(rng, [45, 55], 50), strict=True
    ):
        gain = {"a": 1.5, "b": 3, "c": 5}[recipe]
        yield {"recipe": recipe, "level": level, "wanted": wanted}, clip(40 + gain * (wanted - level), 0, 100)


@logged
def thermistor(rng):
    """The temperature of a resistance, by its logarithm."""
    while True:
        ohms = round(rng.uniform(2_000, 30_000))
        yield {"ohms": ohms}, 1 / (1 / 298.15 + math.log(ohms / 10_000) / 3_950) - 273.15


@logged
def apparent_power(rng):
    """The root of a sum of squares."""
    for real, reactive in zip(drift(rng, 60, 20), drift(rng, 10, 30), strict=True):
        yield {"real": real, "reactive": reactive}, math.hypot(real, reactive)


@logged
def filtered_reset(rng):
    """A heating curve on a slow average of the outdoor temperature."""
    average = None
    for outdoor in drift(rng, 5, 7):
        average = outdoor if average is None else average + 0.05 * (outdoor - average)
        yield {"outdoor": outdoor}, clip(55 - 1.8 * average, 35, 70)


@logged
def peak_meter(rng):
    """Follows the level quickly upward and slowly downward."""
    value = 0.0
    for level in drift(rng, 40, 12, 0.4):
        value += (0.6 if level > value else 0.05) * (level - value)
        yield {"level": level}, value


@logged
def pi_with_hold(rng):
    """A PI loop whose integral stands still while a door is open."""
    temp, integral = 15.0, 0.0
    for wanted, door, loss in zip(
        held(rng, [18, 21, 24], 60), held(rng, [0, 0, 1], 15), drift(rng, 8, 3), strict=True
    ):
        error = wanted - round(temp, 2)
        integral = integral if door else clip(integral + 0.5 * error, 0, 100)
        power = clip(8 * error + integral, 0, 100)
        yield {"temp": round(temp, 2), "wanted": wanted, "door": door}, power
        temp += 0.015 * power - 0.04 * (1 + door) * (temp - loss)


@logged
def feedforward_pi(rng):
    """A level loop with a fixed set point, which adds most of the outflow."""
    level, integral = 45.0, 0.0
    for outflow in drift(rng, 40, 10):
        error = 50 - round(level, 2)
        integral += 0.1 * error
        valve = clip(0.8 * outflow + 2 * error + integral, 0, 100)
        yield {"level": round(level, 2), "outflow": outflow}, valve
        level += 0.1 * (valve - outflow) + rng.gauss(0, 0.3)


@logged
def pd_steering(rng):
    """Steers against the offset and its change."""
    before = None
    for offset in drift(rng, 0, 1.5):
        yield {"offset": offset}, clip(-6 * offset - 15 * (0 if before is None else offset - before), -25, 25)
        before = offset


@logged
def soft_start(rng):
    """Rises by 4 a step to the demand while it runs, and is 0 at once when it stops."""
    speed = 0.0
    for running, demand in zip(held(rng, [0, 1, 1], 25), drift(rng, 70, 10), strict=True):
        speed = min(speed + 4, demand) if running else 0.0
        yield {"running": running, "demand": demand}, speed


@logged
def batch_total(rng):
    """Half of the flow, added up since the last batch began."""
    total = 0.0
    for flow in drift(rng, 8, 2):
        begins = rng.random() < 0.04
        total = (0 if begins else total) + flow / 2
        yield {"flow": flow, "new_batch": int(begins)}, total


@logged
def moving_price(rng):
    """A margin over the mean of the last 8 costs, and never under the present cost."""
    costs = deque(maxlen=8)
    for cost in drift(rng, 50, 8, 0.3):
        costs.append(cost)
        yield {"cost": cost}, max(1.1 * sum(costs) / len(costs), cost)


@logged
def battery_level(rng):
    """A charge that gains nine tenths of the surplus and loses all of a deficit, from 50, within its size."""
    charge = 50.0
    for sun, load in zip(drift(rng, 5, 3), drift(rng, 5, 1.5), strict=True):
        charge = clip(charge + (0.9 if sun > load else 1) * (sun - load), 0, 100)
        yield {"sun": sun, "load": load}, charge


@logged
def ramped_curve(rng):
    """A fan curve whose result moves by at most 2 a step."""
    speed = 0.0
    for temp in drift(rng, 55, 10):
        speed += clip(clip(3 * (temp - 40), 20, 100) - speed, -2, 2)
        yield {"temp": temp}, speed


@logged
def boost_timer(rng):
    """A proportional fan that runs at 90 for the 6 steps from a button's press."""
    left = 0
    for moisture in drift(rng, 55, 10):
        pressed = rng.random() < 0.03
        left = 6 if pressed else max(left - 1, 0)
        yield (
            {"moisture": moisture, "button": int(pressed)},
            90 if left else clip(2 * (moisture - 40), 15, 70),
        )


@logged
def two_stage(rng):
    """Charges in proportion to the sun, but only from when the tank is under 45 until it is over 60."""
    is_on = False
    for tank, sun in zip(drift(rng, 52, 9), drift(rng, 60, 15), strict=True):
        is_on = tank < 45 or (is_on and tank <= 60)
        yield {"tank": tank, "sun": sun}, 10 + 0.7 * sun if is_on else 0
