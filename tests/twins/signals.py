import math
from itertools import pairwise
from statistics import median

import numpy as np
from scipy import signal

from twins import clamped, gaps, twin, windows


@twin("span(x, steps=3)")
def span(x):
    return map(np.ptp, windows(x, 3))


@twin("rate_of_change(x)")
def rate_of_change(x, t):
    return [None, *abs(np.diff(x) / np.diff(t))]


@twin("spike(x)")
def spike(x):
    yield from [None, None]
    for before, middle, after in windows(x, 3)[2:]:
        reference = (before + after) / 2
        yield abs(middle - reference)


@twin("median(x, steps=4)")
def running_median(x):
    return map(median, windows(x, 4))


@twin("fence_score(price, steps=6)")
def fence_score(price):
    yield None
    for each in windows(price, 6)[1:]:
        lower, upper = np.percentile(each, [25, 75])
        yield max(each[-1] - upper, lower - each[-1]) / (upper - lower)


@twin("excess(x, steps=5, percent=80)")
def excess(x):
    return [None, *(value - np.percentile(earlier, 80) for *earlier, value in windows(x, 6)[1:])]


@twin("butterworth(price, cutoff=0.3, settled=1)")
def butterworth(price):
    coefficients = signal.butter(2, 0.3)
    return signal.lfilter(*coefficients, price, zi=price[0] * signal.lfilter_zi(*coefficients))[0]


@twin("standard_score(level, steps=5)")
def standard_score(level):
    return [None, *((each[-1] - np.mean(each)) / np.std(each) for each in windows(level, 5)[1:])]


@twin("outlier_score(level, steps=5)")
def outlier_score(level):
    yield from [None, ...]
    for *earlier, value in windows(level, 6)[2:]:
        yield (value - np.mean(earlier)) / np.std(earlier)


@twin("low_pass(x, seconds=3)")
def low_pass(x, t):
    output = x[0]
    for value, seconds in zip(x, gaps(t), strict=True):
        decay = math.exp(-seconds / 3)
        output = (1 - decay) * value + decay * output
        yield output


@twin("high_pass(x, rate=0.1)")
def high_pass(x):
    """A zero at 1 and a pole at 0.9."""
    output = 0
    yield None
    for before, value in pairwise(x):
        output = value - before + 0.9 * output
        yield output


@twin("envelope(x, attack=0.5, release=0.1)")
def envelope(x):
    peak = 0
    for size in map(abs, x):
        rate = 0.5 if size > peak else 0.1
        peak = (1 - rate) * peak + rate * size
        yield peak


@twin("peak_hold(x, fall=0.5)")
def peak_hold(x):
    for past in windows(x, 30):
        yield max(value - 0.5 * age for age, value in enumerate(reversed(past)))


@twin("gate(x, open=6, close=3, hold=2)")
def gate(x):
    is_open, hold = False, 0
    for value in x:
        if value >= 3:
            is_open, hold = is_open or value > 6, 2
        elif hold:
            hold -= 1
        else:
            is_open = False
        yield is_open


@twin("debounce(switch, seconds=2)")
def debounce(switch, t):
    state, reading, changed = False, None, None
    for value, now in zip(switch, t, strict=True):
        if value != reading:
            reading, changed = value, now
        if now - changed >= 2:
            state = reading
        yield state


@twin("debounce_steps(on, on=3, off=2)")
def debounce_steps(on):
    state = False
    for readings in windows(on, 3):
        if readings == [True] * 3:
            state = True
        elif readings[-2:] == [False] * 2:
            state = False
        yield state


@twin("integrating_debounce(switch, steps=3)")
def integrating_debounce(switch):
    integrator, output = 0, False
    for reading in switch:
        integrator = clamped(integrator + (1 if reading else -1), 0, 3)
        output = {0: False, 3: True}.get(integrator, output)
        yield output


@twin("send_on_delta(x, band=6, steps=4)")
def send_on_delta(x):
    sent, sent_at = math.inf, 0
    for step, value in enumerate(x):
        sends = abs(value - sent) > 6 or step - sent_at >= 4
        if sends:
            sent, sent_at = value, step
        yield sends


@twin("kalman(level, noise=0.05, first=2)")
def kalman(level):
    """With readings of variance 4, in which the block's two constants are measured."""
    estimate, variance = level[0], 2 * 4
    for reading in level:
        variance += 0.05 * 4
        gain = variance / (variance + 4)
        estimate += gain * (reading - estimate)
        variance *= 1 - gain
        yield estimate


@twin("flat_line(x, steps=3, tolerance=5)")
def flat_line(x):
    return [len(each) == 3 and max(each) - min(each) < 5 for each in windows(x, 3)]


@twin("sample_and_hold(x, steps=4)")
def sample_and_hold(x):
    return np.repeat(x[::4], 4)[: len(x)]


@twin("rms(level, steps=5)")
def rms(level):
    return [math.hypot(*each) / math.sqrt(len(each)) for each in windows(level, 5)]


@twin("adjusted_mean(x, rate=0.2)")
def adjusted_mean(x):
    return [np.average(past, weights=0.8 ** np.arange(len(past))[::-1]) for past in windows(x, len(x))]


@twin("alpha_beta(price, alpha=0.5, beta=0.2, first=90)")
def alpha_beta(price):
    state = np.array([90.0, 0.0])
    for value in price:
        state = np.array([[1, 1], [0, 1]]) @ state
        state += np.array([0.5, 0.2]) * (value - state[0])
        yield state[0]


@twin("complementary(y, x, weight=0.9)")
def complementary(y, x, t):
    angle = y[0]
    for reading, rate, gap in zip(y, x, gaps(t), strict=True):
        angle = 0.9 * (angle + rate * gap) + 0.1 * reading
        yield angle


@twin("one_euro(price, cutoff=0.05, beta=0.02)")
def one_euro(price, t):
    def share(hertz, gap):
        return gap / (gap + 1 / (2 * math.pi * hertz))

    value, speed = price[0], 0
    yield value
    for reading, gap in zip(price[1:], gaps(t)[1:], strict=True):
        speed += share(1, gap) * ((reading - value) / gap - speed)
        value += share(0.05 + 0.02 * abs(speed), gap) * (reading - value)
        yield value


@twin("running_mean(x)")
def running_mean(x):
    return map(np.mean, windows(x, len(x)))


@twin("mean_since(x, rare)")
def mean_since(x, rare):
    values = []
    for value, resets in zip(x, rare, strict=True):
        values = [value] if resets else [*values, value]
        yield np.mean(values)


@twin("running_deviation(x, less=1)")
def running_deviation(x):
    return [0, *(np.std(each, ddof=1) for each in windows(x, len(x))[1:])]


@twin("weighted_mean(x, steps=4)")
def weighted_mean(x):
    return [np.average(each, weights=range(1, len(each) + 1)) for each in windows(x, 4)]


@twin("slope(x, steps=5)")
def slope(x):
    return [..., *(np.polyfit(range(len(each)), each, 1)[0] for each in windows(x, 5)[1:])]


@twin("energy_ratio(level, short=3, long=20)")
def energy_ratio(level):
    short, long = (signal.lfilter([1 / n], [1, 1 / n - 1], np.square(level)) for n in (3, 20))
    return short / long


@twin("peak(level, height=0.5, steps=4)")
def peak(level):
    yield from [False, False]
    latest = -math.inf
    for step, (before, middle, after) in enumerate(windows(level, 3)[2:]):
        is_found = middle > max(before, after, 0.5) and step - latest > 4
        latest = step if is_found else latest
        yield is_found


@twin("unwrap(level, period=3)")
def unwrap(level):
    return np.unwrap(level, period=3)


@twin("sigma_delta(y, level=23)")
def sigma_delta(y):
    return np.diff(np.cumsum([0, *y]) // 23)
