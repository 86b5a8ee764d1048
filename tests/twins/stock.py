import textwrap

from twins import twin


@twin("order_up_to(x, low=2, high=10)")
def order_up_to(x):
    return [0 if position > 2 else 10 - position for position in x]


@twin("reorder_point(amount, first=12, point=4, quantity=9)")
def reorder_point(amount):
    position = 12
    for demand in amount:
        position -= demand
        yield position <= 4
        if position <= 4:
            position += 9


@twin("holt(price, rate=0.4, trend_rate=0.2)")
def holt(price):
    """In the form that corrects each forecast by its error."""
    level, trend = price[0], 0
    for value in price:
        error = value - (level + trend)
        level += trend + 0.4 * error
        trend += 0.4 * 0.2 * error
        yield level + trend


@twin("croston(amount, rate=0.2)")
def croston(amount):
    size = interval = None
    periods = 0
    for demand in amount:
        periods += 1
        if demand:
            size = demand if size is None else 0.2 * demand + 0.8 * size
            interval = periods if interval is None else 0.2 * periods + 0.8 * interval
            periods = 0
        yield size and size / interval


@twin("batch(amount, size=7, steps=4)")
def batch(amount):
    waiting = []  # the step at which each item came
    for step, items in enumerate(amount):
        waiting += [step] * items
        leaves = bool(waiting) and (len(waiting) >= 7 or step - waiting[0] + 1 >= 4)
        if leaves:
            waiting = []
        yield leaves


@twin("workload(amount, speed=1.5)")
def workload(amount, t):
    free_at = 0
    for service, arrival in zip(amount, t, strict=True):
        begins = max(arrival, free_at)
        free_at = begins + service / 1.5
        yield begins - arrival


@twin("tracking_signal(level, rate=0.1)")
def tracking_signal(level):
    smoothed = deviation = 0
    for error in level:
        smoothed = 0.1 * error + 0.9 * smoothed
        deviation = 0.1 * abs(error) + 0.9 * deviation
        yield smoothed / deviation


@twin("next_fit(y, size=40, gap=1)")
def next_fit(y):
    lines = textwrap.wrap(" ".join("x" * length for length in y), 40)
    return [
        number > 0 and place == 0 for number, line in enumerate(lines) for place in range(len(line.split()))
    ]
