import math

from twins import gaps, rising_edges, twin


@twin("on_delay(on, seconds=2)")
def on_delay(on, t):
    began = None
    for is_on, now in zip(on, t, strict=True):
        began = (now if began is None else began) if is_on else None
        yield began is not None and now - began >= 2


@twin("off_delay(on, seconds=2)")
def off_delay(on, t):
    ended = -math.inf
    for is_on, now in zip(on, t, strict=True):
        ended = None if is_on else now if ended is None else ended
        yield ended is None or now - ended < 2


@twin("pulse(on, seconds=3)")
def pulse(on, t):
    """An edge is ignored in the scan that ends a pulse, too."""
    is_running, began = False, None
    for rises, now in zip(rising_edges(on), t, strict=True):
        if is_running:
            is_running = now < began + 3
        elif rises:
            is_running, began = True, now
        yield is_running


@twin("retentive_timer(switch, rare)")
def retentive_timer(switch, rare, t):
    accumulated, last_scan = 0, None
    for is_enabled, reset, now in zip(switch, rare, t, strict=True):
        if is_enabled and last_scan is not None:
            accumulated += now - last_scan
        last_scan = now if is_enabled else None
        if reset:
            accumulated = 0
        yield accumulated


@twin("reset_dominant(rare, switch)")
def reset_dominant(rare, switch):
    output = False
    for is_set, reset in zip(rare, switch, strict=True):
        output = not reset and (is_set or output)
        yield output


@twin("up_counter(on, rare)")
def up_counter(on, rare):
    value = 0
    for rises, reset in zip(rising_edges(on), rare, strict=True):
        if reset:
            value = 0
        elif rises:
            value += 1
        yield value


@twin("up_down_counter(switch, rare, top=3)")
def up_down_counter(switch, rare):
    value = 0
    for up, down in zip(rising_edges(switch), rising_edges(rare), strict=True):
        if up and not down and value < 3:
            value += 1
        elif down and not up and value > 0:
            value -= 1
        yield value


@twin("toggle(on)")
def toggle(on):
    output = False
    for rises in rising_edges(on):
        output ^= rises
        yield output


@twin("blink(switch, on=1.5, off=1)")
def blink(switch, t):
    for is_enabled, rises, now in zip(switch, rising_edges(switch), t, strict=True):
        if rises:
            is_lit, next_change = True, now + 1.5
        while is_enabled and now >= next_change:
            is_lit = not is_lit
            next_change += 1.5 if is_lit else 1
        yield is_enabled and is_lit


@twin("integral(x, rare)")
def integral(x, rare, t):
    output = 0
    for value, reset, cycle in zip(x, rare, gaps(t), strict=True):
        output = 0 if reset else output + value * cycle
        yield output
