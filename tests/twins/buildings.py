import math
from itertools import accumulate

from scipy.optimize import brentq

from twins import clamped, twin


def saturated(celsius):
    """Equation 11 of FAO paper 56, in kPa."""
    return 0.6108 * math.exp(17.27 * celsius / (celsius + 237.3))


@twin("vapour_pressure(y)")
def vapour_pressure(y):
    return map(saturated, y)


@twin("vapour_deficit(y, z)")
def vapour_deficit(y, z):
    for celsius, humidity in zip(y, z, strict=True):
        actual = saturated(celsius) * humidity / 100
        yield saturated(celsius) - actual


@twin("dew_point(y, z)")
def dew_point(y, z):
    """The temperature at which the air's vapour would saturate it."""

    def excess(celsius, pressure=0):
        return 6.112 * math.exp(17.62 * celsius / (243.12 + celsius)) - pressure

    for celsius, humidity in zip(y, z, strict=True):
        yield brentq(excess, -100, 100, args=(excess(celsius) * humidity / 100,))


@twin("enthalpy(y, z)")
def enthalpy(y, z):
    for celsius, humidity in zip(y, z, strict=True):
        vapour = saturated(celsius) * humidity / 100
        water_per_dry_air = 0.621945 * vapour / (101.325 - vapour)
        yield 1.006 * celsius + water_per_dry_air * (2501 + 1.86 * celsius)


@twin("minimum_times(on, on=4, off=2.5)")
def minimum_times(on, t):
    running, held_until = False, -math.inf
    for demand, now in zip(on, t, strict=True):
        if demand != running and now >= held_until:
            running = demand
            held_until = now + (4 if running else 2.5)
        yield running


@twin("trim_and_respond(amount, ignored=1, trim=1, respond=2, most=5, first=12, low=5, high=15)")
def trim_and_respond(amount):
    set_point = 12
    for requests in amount:
        set_point -= 1
        if requests > 1:
            set_point += min(2 * (requests - 1), 5)
        set_point = clamped(set_point, 5, 15)
        yield set_point


@twin("wind_chill(x, y)")
def wind_chill(x, y):
    for cold, wind in zip(x, y, strict=True):
        yield 35.74 + 0.6215 * cold - 35.75 * wind**0.16 + 0.4275 * cold * wind**0.16


@twin("degree_days(x, y, base=5, cap=15)")
def degree_days(x, y):
    return accumulate(max((low + min(high, 15)) / 2, 5) - 5 for low, high in zip(x, y, strict=True))
