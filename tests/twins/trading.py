from statistics import fmean

import numpy as np
import pandas as pd

from twins import twin, windows


def exponential(values, span):
    return pd.Series(values).ewm(span=span, adjust=False).mean()


def wilders_average(values, steps):
    """The plain mean of the first so many values, and from then on a moving average."""
    averages = [fmean(values[:steps])]
    for value in values[steps:]:
        averages.append((averages[-1] * (steps - 1) + value) / steps)
    return np.array(averages)


@twin("crossover(price, fast=3, slow=8)")
def crossover(price):
    return [fmean(each[-3:]) - fmean(each) for each in windows(price, 8)]


@twin("exponential_mean(price, steps=10)")
def exponential_mean(price):
    return exponential(price, 10)


@twin("macd(price)")
def macd(price):
    line = exponential(price, 12) - exponential(price, 26)
    return line - exponential(line, 9)


@twin("rsi(price)")
def rsi(price):
    moves = np.diff(price)
    strength = wilders_average(np.maximum(moves, 0), 14) / wilders_average(np.maximum(-moves, 0), 14)
    return [None] * 14 + list(100 - 100 / (1 + strength))


@twin("stochastic(price)")
def stochastic(price):
    return [None, *(np.interp(each[-1], [min(each), max(each)], [0, 100]) for each in windows(price, 14)[1:])]


@twin("breakout(price, steps=6)")
def breakout(price):
    yield 0
    for *channel, today in windows(price, 7)[1:]:
        yield 1 if today > max(channel) else -1 if today < min(channel) else 0


@twin("momentum(price, steps=4)")
def momentum(price):
    return 100 * pd.Series(price).pct_change(4)


@twin("drawdown(price, rare)")
def drawdown(price, rare):
    peak = 0
    for value, reset in zip(price, rare, strict=True):
        peak = value if reset else max(peak, value)
        yield (peak - value) / peak * 100


@twin("swing(price, percent=4)")
def swing(price):
    is_falling, prices = False, []  # since the last turn
    for value in price:
        prices.append(value)
        if value >= 1.04 * min(prices) if is_falling else value <= 0.96 * max(prices):
            is_falling, prices = not is_falling, [value]
        yield is_falling


@twin("parabolic_stop(high, low, most=0.08)")
def parabolic_stop(high, low):
    """It starts long, with its stop at the first low."""
    is_short, stop, extreme, factor = False, low[0], high[0], 0.02
    yield is_short
    for (*highs, top), (*lows, bottom) in zip(windows(high, 3)[1:], windows(low, 3)[1:], strict=True):
        stop += factor * (extreme - stop)
        stop = max(stop, *highs) if is_short else min(stop, *lows)
        if top > stop if is_short else bottom < stop:
            is_short, stop, factor = not is_short, extreme, 0.02
            extreme = bottom if is_short else top
        elif bottom < extreme if is_short else top > extreme:
            extreme = bottom if is_short else top
            factor = min(factor + 0.02, 0.08)
        yield is_short


@twin("average_true_range(high, low, price)")
def average_true_range(high, low, price):
    days = zip(high[1:], low[1:], price, strict=False)
    ranges = [max(top - bottom, abs(top - close), abs(bottom - close)) for top, bottom, close in days]
    return [None] * 14 + list(wilders_average(ranges, 14))


@twin("on_balance_volume(y, z)")
def on_balance_volume(y, z):
    balance = 0
    for closes, volume in zip(windows(y, 2), z, strict=True):
        if closes[-1] > closes[0]:
            balance += volume
        elif closes[-1] < closes[0]:
            balance -= volume
        yield balance


@twin("seeded_mean(price, steps=10)")
def seeded_mean(price):
    return [None] * 9 + list(exponential([fmean(price[:10]), *price[10:]], 10))


@twin("adaptive_mean(price)")
def adaptive_mean(price):
    yield from price[:10]
    mean = price[9]
    for past in windows(price, 11)[10:]:
        efficiency = abs(past[-1] - past[0]) / np.abs(np.diff(past)).sum()
        mean += np.interp(efficiency, [0, 1], [2 / 31, 2 / 3]) ** 2 * (past[-1] - mean)
        yield mean


@twin("money_flow(price, z)")
def money_flow(price, z):
    yield from [...] * 14
    for prices, volumes in zip(windows(price, 15)[14:], windows(z, 15)[14:], strict=True):
        money, rose = np.multiply(prices, volumes)[1:], np.diff(prices) > 0
        yield 100 * money[rose].sum() / money.sum()


@twin("weighted_price(price, y)")
def weighted_price(price, y):
    return [np.average(price[:end], weights=y[:end]) for end in range(1, len(y) + 1)]
