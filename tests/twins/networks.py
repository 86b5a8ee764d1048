import math
import statistics
from collections import Counter
from itertools import pairwise

from twins import gaps, twin, windows


@twin("token_bucket(amount, size=6, rate=0.75)")
def token_bucket(amount, t):
    tokens = 6
    for size, seconds in zip(amount, gaps(t), strict=True):
        tokens = min(tokens + 0.75 * seconds, 6)
        is_green = tokens - size >= 0
        if is_green:
            tokens -= size
        yield is_green


@twin("rate_limit(on, burst=3, rate=0.25)")
def rate_limit(on, t):
    """The virtual scheduling algorithm, which has no bucket."""
    interval = 1 / 0.25
    tolerance = (3 - 1) * interval
    due = -math.inf
    for request, now in zip(on, t, strict=True):
        conforms = request and now >= due - tolerance
        if conforms:
            due = max(now, due) + interval
        yield conforms


@twin("leaky_bucket(amount, rate=1.5)")
def leaky_bucket(amount, t):
    level = 0
    for added, seconds in zip(amount, gaps(t), strict=True):
        level -= min(1.5 * seconds, level)
        level += added
        yield level


@twin("fixed_window(on, seconds=3)")
def fixed_window(on, t):
    counters = Counter()
    for request, now in zip(on, t, strict=True):
        counters[now // 3] += request
        yield counters[now // 3]


@twin("opened_window(on, seconds=5)")
def opened_window(on, t):
    """A counter that is given a time to live when it is first raised."""
    counter, expiry = 0, math.inf
    for request, now in zip(on, t, strict=True):
        if now >= expiry:
            counter = 0
        counter += request
        if request and counter == 1:
            expiry = now + 5
        yield counter


@twin("sliding_window(on, seconds=5)")
def sliding_window(on, t):
    log = []
    for event, now in zip(on, t, strict=True):
        log = [then for then in log if then > now - 5] + [now] * event
        yield len(log)


@twin("weighted_window(on, limit=3, seconds=6)")
def weighted_window(on, t):
    counters = Counter()
    for request, now in zip(on, t, strict=True):
        window, passed = divmod(now, 6)
        is_allowed = request and counters[window - 1] * (6 - passed) / 6 + counters[window] < 3
        counters[window] += is_allowed
        yield is_allowed


@twin("throttle(on, seconds=3)")
def throttle(on, t):
    earliest = -math.inf
    for event, now in zip(on, t, strict=True):
        passes = event and now >= earliest
        if passes:
            earliest = now + 3
        yield passes


@twin("backoff(rare, x == 9 and not rare, first=1, most=6)")
def backoff(rare, x):
    wait, retry_at = 1, None
    for step, (failure, value) in enumerate(zip(rare, x, strict=True)):
        if failure:
            wait, retry_at = min(2 * wait, 6), step + wait
        elif value == 9:
            wait, retry_at = 1, None
        yield step == retry_at


@twin("timed_backoff(rare, x > 7 and not rare, first=3, most=10)")
def timed_backoff(rare, x, t):
    wait, retry_at = 3, -math.inf
    for failure, value, now in zip(rare, x, t, strict=True):
        if failure:
            wait, retry_at = min(2 * wait, 10), now + wait
        elif value > 7:
            wait, retry_at = 3, now
        yield now >= retry_at


@twin("circuit_breaker(fault, limit=3, seconds=5)")
def circuit_breaker(fault, t):
    """Whether each call is refused."""
    state, failures, opened = "closed", 0, None
    for fails, now in zip(fault, t, strict=True):
        if state == "open" and now - opened >= 5:
            state = "half open"
        yield state == "open"
        if state == "open":
            continue
        failures = failures + 1 if fails else 0
        if fails and (state == "half open" or failures == 3):
            state, failures, opened = "open", 0, now
        else:
            state = "closed"


@twin("health(on, rise=2, fall=3)")
def health(on):
    is_up, contrary = True, 0
    for passes in on:
        contrary = 0 if passes == is_up else contrary + 1
        if contrary == (3 if is_up else 2):
            is_up, contrary = not is_up, 0
        yield is_up


@twin("lockout(fault, tries=3, window=8, seconds=4)")
def lockout(fault, t):
    failures, banned_until = [], -math.inf
    for fails, now in zip(fault, t, strict=True):
        if fails and now >= banned_until:
            failures = [then for then in failures if now - then < 8] + [now]
            if len(failures) == 3:
                failures, banned_until = [], now + 4
        yield now < banned_until


@twin("timeout(y)")
def timeout(y):
    smoothed, variation = y[0], y[0] / 2
    yield smoothed + 4 * variation
    for measured in y[1:]:
        variation = (1 - 1 / 4) * variation + abs(smoothed - measured) / 4
        smoothed = (1 - 1 / 8) * smoothed + measured / 8
        yield smoothed + 4 * variation


@twin("jitter(y)")
def jitter(y):
    estimate = 0
    yield estimate
    for before, transit in pairwise(y):
        estimate += (abs(transit - before) - estimate) / 16
        yield estimate


@twin("congestion_window(rare, first=2)")
def congestion_window(rare):
    window = 2
    for loss in rare:
        window = max(window / 2, 1) if loss else window + 1
        yield window


@twin("flap_damping(fault, half_life=5, suppress=3, reuse=1.5)")
def flap_damping(fault, t):
    flaps, is_suppressed = [], False
    for flap, now in zip(fault, t, strict=True):
        flaps += [now] * flap
        penalty = sum(2 ** ((then - now) / 5) for then in flaps)
        is_suppressed = penalty >= 1.5 if is_suppressed else penalty > 3
        yield is_suppressed


@twin("replay_window(sequence, size=4)")
def replay_window(sequence):
    top, bitmap = -1, 0
    for number in sequence:
        if number > top:
            top, bitmap = number, bitmap << number - top
        is_accepted = top - number < 4 and not bitmap >> top - number & 1
        bitmap |= is_accepted << top - number
        yield is_accepted


@twin("scaling_ratio(z, target=70.5, steps=3)")
def scaling_ratio(z):
    ratios = [1 if 0.9 <= load / 70.5 <= 1.1 else load / 70.5 for load in z]
    return map(max, windows(ratios, 3))


@twin("slow_start(rare, threshold=6)")
def slow_start(rare):
    """Each step is a round trip, in which every segment of the window is acknowledged."""
    window, threshold = 1, 6
    for loss in rare:
        if loss:
            window, threshold = 1, max(window // 2, 2)
        elif window >= threshold:
            window += 1
        else:
            for _ in range(window):
                window += window < threshold
        yield window


@twin("retry_throttle(fault, size=10, ratio=0.5)")
def retry_throttle(fault):
    tokens = 10
    for fails in fault:
        tokens = max(tokens - 1, 0) if fails else min(tokens + 0.5, 10)
        is_throttled = tokens <= 5
        yield not is_throttled


@twin("rate_breaker(fault, calls=6, share=0.5, seconds=7)")
def rate_breaker(fault, t):
    outcomes, until = [], -1
    for has_failed, now in zip(fault, t, strict=True):
        yield now < until
        if now >= until:
            outcomes = [*outcomes, has_failed][-6:]
            if len(outcomes) == 6 and sum(outcomes) >= 3:
                outcomes, until = [], now + 7


@twin("fast_recovery(rare, threshold=5)")
def fast_recovery(rare):
    window, threshold = 1, 5
    for is_lost in rare:
        if is_lost:
            window = threshold = max(window / 2, 2)
        elif window < threshold:
            window += 1
        else:
            window += 1 / window
        yield window


@twin("cubic_window(fault, first=10, scale=0.01)")
def cubic_window(fault, t):
    peak = window = 10
    epoch = t[0]
    for is_lost, now in zip(fault, t, strict=True):
        if is_lost:
            peak, epoch = window, now
        window = 0.01 * (now - epoch - math.cbrt(peak * 0.3 / 0.01)) ** 3 + peak
        yield window


@twin("harmonic_mean(y, steps=5)")
def harmonic_mean(y):
    return map(statistics.harmonic_mean, windows(y, 5))


@twin("counter_increase(z, size=128)")
def counter_increase(z):
    return [0, *(now - before if now >= before else 128 - before + now for before, now in pairwise(z))]


@twin("lateness(on, beats=3)")
def lateness(on, t):
    beats = []
    for is_beat, now in zip(on, t, strict=True):
        beats += [now] * is_beat
        latest = beats[-4:]
        yield (now - latest[-1]) * (len(latest) - 1) / (latest[-1] - latest[0]) if len(latest) > 1 else ...
