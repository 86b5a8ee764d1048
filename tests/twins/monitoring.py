import math
from itertools import pairwise, takewhile

import numpy as np

from twins import twin, windows


def in_a_row(flags):
    """How many of the last flags are true."""
    return len(list(takewhile(bool, reversed(flags))))


@twin("cusum(x, rare, slack=3)")
def cusum(x, rare):
    """Page's first form: how far the plain sum has risen above its lowest value."""
    sums = [0]
    for value, reset in zip(x, rare, strict=True):
        if reset:
            sums = [0]
        sums.append(sums[-1] + value - 3)
        yield sums[-1] - min(sums)


@twin("cusum_chart(level, target=0.2, slack=0.5, limit=4)")
def cusum_chart(level):
    upper = lower = 0
    for value in level:
        upper = max(0, value - (0.2 + 0.5) + upper)
        lower = max(0, (0.2 - 0.5) - value + lower)
        yield 1 if upper > 4 else -1 if lower > 4 else 0
        if max(upper, lower) > 4:
            upper = lower = 0


@twin("ewma_chart(x, rate=0.2, target=2)")
def ewma_chart(x):
    average = 2
    for value in x:
        average = 0.2 * value + 0.8 * average
        yield average - 2


@twin("same_side(x, centre=2)")
def same_side(x):
    for past in windows(x, 50):
        side = np.sign(past[-1] - 2)
        yield side * in_a_row(np.sign(np.subtract(past, 2)) == side)


@twin("trend(x)")
def trend(x):
    yield 0
    for past in windows(x, 50)[1:]:
        moves = np.sign(np.diff(past))
        yield moves[-1] * in_a_row(moves == moves[-1])


@twin("alternations(x)")
def alternations(x):
    for past in windows(x, 50):
        yield in_a_row([a < b > c or a > b < c for (a, b), (_, c) in pairwise(pairwise(past))])


@twin("beyond(x, limit=3, steps=5, centre=2)")
def beyond(x):
    for points in windows(x, 5):
        yield max(sum(each > 5 for each in points), sum(each < -1 for each in points))


@twin("running_score(level)")
def running_score(level):
    yield from [None, None]
    for step in range(2, len(level)):
        yield (level[step] - np.mean(level[:step])) / np.std(level[:step], ddof=1)


@twin("page_hinkley(level, slack=0.1, limit=12, warm_up=20, keep=0.99)")
def page_hinkley(level):
    values, rises, falls = [], [], []
    for value in level:
        values.append(value)
        deviation = value - sum(values) / len(values)
        rises.append(0.99 * sum(rises[-1:]) + deviation - 0.1)
        falls.append(0.99 * sum(falls[-1:]) + deviation + 0.1)
        has_drifted = len(values) >= 20 and (rises[-1] - min(rises) > 12 or max(falls) - falls[-1] > 12)
        if has_drifted:
            values, rises, falls = [], [], []
        yield has_drifted


@twin("drift_detection(fault)")
def drift_detection(fault):
    errors, best = [], (math.inf, math.inf)
    for error in fault:
        errors.append(error)
        rate = sum(errors) / len(errors)
        spread = math.sqrt(rate * (1 - rate) / len(errors))
        if len(errors) > 30 and rate + spread <= sum(best):
            best = rate, spread
        if rate + spread > best[0] + 3 * best[1]:
            errors, best = [], (math.inf, math.inf)
            yield 2
        else:
            yield rate + spread > best[0] + 2 * best[1]


@twin("sequential_test(level, drift=0.5, low=-2, high=3)")
def sequential_test(level):
    """The log of the likelihood ratio of two normal distributions, with means 1 and 0."""
    ratio = 0
    for value in level:
        ratio += value**2 / 2 - (value - 1) ** 2 / 2
        yield 1 if ratio >= 3 else -1 if ratio <= -2 else 0
        if not -2 < ratio < 3:
            ratio = 0


@twin("tightened(fault)")
def tightened(fault):
    is_tight, lots = False, []  # since the last switch
    for rejected in fault:
        lots.append(rejected)
        if lots[-5:] == [False] * 5 if is_tight else sum(lots[-5:]) >= 2:
            is_tight, lots = not is_tight, []
        yield is_tight


@twin("patience(price, margin=1, steps=3)")
def patience(price):
    best, wait = math.inf, 0
    for loss in price:
        best, wait = (loss, 0) if loss < best - 1 else (best, wait + 1)
        yield wait >= 3


@twin("plateau(price, margin=0, steps=4, rest=2, share=0.01)")
def plateau(price):
    """With a patience of 3, which is the number of bad epochs that pass without a cut."""
    best, bad_epochs, cooldown = math.inf, 0, 0
    for loss in price:
        best, bad_epochs = (loss, 0) if loss < best * 0.99 else (best, bad_epochs + 1)
        if cooldown:
            cooldown, bad_epochs = cooldown - 1, 0
        yield bad_epochs > 3
        if bad_epochs > 3:
            cooldown, bad_epochs = 2, 0


@twin("adaptive_score(level, rate=0.1)")
def adaptive_score(level):
    mean, variance = level[0], 0
    yield ...
    for value in level[1:]:
        yield (value - mean) / math.sqrt(variance) if variance else ...
        variance = 0.9 * (variance + 0.1 * (value - mean) ** 2)
        mean += 0.1 * (value - mean)


@twin("early_drift(fault, warm_up=8)")
def early_drift(fault):
    distances, since_error, most = [], 0, 0
    for is_error in fault:
        since_error += 1
        if is_error:
            distances.append(since_error)
            since_error = 0
        if len(distances) < 8:
            yield 0
            continue
        reach = np.mean(distances) + 2 * np.std(distances)
        most = max(most, reach)
        yield 2 if reach < 0.9 * most else int(reach < 0.95 * most)
        if reach < 0.9 * most:
            distances, most = [], 0


@twin("window_drift(fault, steps=20, margin=0.28)")
def window_drift(fault):
    window, best = [], 0
    for is_error in fault:
        window = [*window, not is_error][-20:]
        best = max(best, sum(window) / 20) if len(window) == 20 else 0
        yield (has_drifted := best - sum(window) / 20 >= 0.28)
        if has_drifted:
            window = []
