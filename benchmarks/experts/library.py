"""Experts that are one block of the library each, to see whether the search recognises its own blocks.

Each expert reads a few sensors of one made-up world, and its log has two more that it ignores.
"""

import re
from collections.abc import Iterator
from itertools import accumulate, count, islice
from random import Random

import watchlearn as wl

from .script import drift, pick

RUNS = 20
STEPS = 300
SLIPS = 0.01  # of the training steps, for every second expert whose actions are names
FAILED = "result in ('error', 'timeout')"

# A call, and the bounds that divide its value into actions. Without bounds, each value is an action.
CALLS = [
    ("minimum_times(level > 52, on=8, off=15)",),
    ("trim_and_respond(size, ignored=6, trim=1, respond=2, low=0, high=40)", 10, 30),
    ("lru_cache(page, size=5)",),
    ("fifo_cache(page, size=4)",),
    ("expiring(seconds=7)",),
    ("ttl_cache(page, seconds=20)",),
    ("saturating_counter(request, top=7)", 4),
    ("hysteresis(level, low=46, high=55)",),
    ("three_position(level - wanted, inner=2, outer=8)",),
    ("backlash(level, width=4)", 45, 55),
    ("slew(level, up=2, down=1)", 45, 55),
    ("ramp(level, up=1.5, down=0.5)", 45, 55),
    ("time_proportioning(level, period=12)",),
    ("alarm(level, limit=55, band=4, steps=3)",),
    ("cooldown(request, steps=5)",),
    ("magazine(request, rounds=6, reload=4)",),
    ("stamina(request, cost=30, gain=9)",),
    ("overheat(request, cooling=0.5, limit=8)",),
    ("combo(request, steps=3)", 5, 12),
    ("suspicion(size, fading=5.5, alert=15, calm=3)",),
    ("delta_rule(size, request, rate=0.2)", 5, 6),
    ("two_rates(size, gain=0.3, loss=0.1)", 6, 7),
    ("knowledge(request, first=0.1, learn=0.05)", 0.95),
    ("staircase(request, down=3)",),
    ("easiness(grade)", 1.5, 2.5),
    ("on_delay(button, seconds=4)",),
    ("off_delay(button, seconds=3)",),
    ("pulse(button, seconds=5)",),
    ("retentive_timer(button, reset)", 15),
    ("up_counter(button, reset)", 4),
    ("up_down_counter(button, reset, top=5)", 2, 5),
    ("toggle(button)",),
    ("blink(button, on=2, off=1.5)",),
    ("integral(size, reset)", 150),
    ("cusum(reading, reset, slack=10.5)", 4),
    ("cusum_chart(reading, target=10, slack=0.5, limit=4)",),
    ("ewma_chart(reading, rate=0.2, target=10)", -1, 1),
    ("same_side(reading, centre=10)", -7, 8),
    ("trend(level)", -3, 4),
    ("alternations(reading)", 6),
    ("beyond(reading, limit=1, steps=5, centre=10)", 4),
    ("running_score(reading)", -2, 2),
    ("page_hinkley(reading, limit=15)",),
    (f"drift_detection({FAILED})",),
    ("sequential_test(reading, drift=10.25, low=-5, high=6)",),
    (f"tightened({FAILED})",),
    ("patience(loss, margin=0.01, steps=5)",),
    ("plateau(loss, margin=0.005, steps=6, rest=3)",),
    ("token_bucket(size, size=30, rate=4)",),
    ("rate_limit(request, burst=5, rate=0.4)",),
    ("leaky_bucket(size, rate=7)", 25),
    ("fixed_window(request, seconds=15)", 8),
    ("opened_window(request, seconds=12)", 7),
    (f"sliding_window({FAILED}, seconds=20)", 5),
    ("weighted_window(request, limit=9, seconds=20)",),
    ("throttle(request, seconds=2.5)",),
    (f"timed_backoff({FAILED}, result == 'ok', first=0.5)",),
    (f"circuit_breaker({FAILED}, limit=3, seconds=10)",),
    ("health(result == 'ok', rise=4, fall=3)",),
    (f"lockout({FAILED}, tries=4, window=12, seconds=20)",),
    ("timeout(level)", 70, 85),
    ("jitter(level)", 3, 4),
    (f"congestion_window({FAILED})", 4, 12),
    (f"slow_start({FAILED}, threshold=16)", 4, 12),
    (f"retry_throttle({FAILED}, size=10, ratio=0.3)",),
    ("flap_damping(result == 'error', half_life=15, suppress=4, reuse=1.5)",),
    ("span(level, steps=6)", 5, 15),
    ("rate_of_change(level)", 8),
    ("spike(reading)", 2),
    ("median(reading, steps=5)", 9, 11),
    ("fence_score(reading, steps=20)", 1),
    ("excess(reading, steps=20, percent=90)", 0),
    ("butterworth(level, cutoff=0.1)", 45, 55),
    ("standard_score(price, steps=20)", -2, 2),
    ("outlier_score(reading, steps=15)", -2.5, 2.5),
    ("low_pass(level, seconds=6)", 45, 55),
    ("high_pass(level, rate=0.1)", -8, 8),
    ("envelope(reading - 10, attack=0.5, release=0.1)", 2),
    ("peak_hold(level, fall=0.5)", 55, 65),
    ("gate(level, open=58, close=50, hold=4)",),
    ("debounce(button, seconds=1.5)",),
    ("debounce_steps(button, on=3, off=5)",),
    ("integrating_debounce(button, steps=5)",),
    ("send_on_delta(level, band=7, steps=10)",),
    ("kalman(reading, noise=0.05)", 9.5, 10.5),
    ("flat_line(level, steps=4, tolerance=4)",),
    ("sample_and_hold(level, steps=7)", 50),
    ("rms(reading - 10, steps=8)", 1.5),
    ("reorder_point(size, first=60, point=20, quantity=45)",),
    ("holt(price, rate=0.5, trend_rate=0.2) - price", -0.5, 0.5),
    ("batch(size, size=30, steps=7)",),
    ("workload(size, speed=7)", 3),
    ("tracking_signal(reading - 10, rate=0.1)", -0.5, 0.5),
    ("crossover(price, fast=5, slow=20)", 0),
    ("macd(price)", 0),
    ("rsi(price)", 30, 70),
    ("stochastic(price)", 20, 80),
    ("breakout(price)",),
    ("momentum(price, steps=10)", -3, 3),
    ("drawdown(price, reset)", 4),
    ("swing(price, percent=3)",),
    ("on_balance_volume(price, size)", 0),
    ("confidence_bound(size, request, bonus=2)", 6.3),
    ("adaptive_score(reading, rate=0.1)", -2.5, 2.5),
    (f"early_drift({FAILED}, warm_up=10)",),
    (f"window_drift({FAILED}, steps=20, margin=0.3)",),
    (f"rate_breaker({FAILED}, calls=10, share=0.5, seconds=15)",),
    (f"fast_recovery({FAILED}, threshold=8)", 3, 6),
    ("adjusted_mean(level, rate=0.05)", 47, 53),
    ("alpha_beta(level, alpha=0.3, beta=0.05, first=50)", 45, 55),
    ("one_euro(level, cutoff=0.02, beta=0.01)", 45, 55),
    ("price - seeded_mean(price, steps=15)", 0),
    ("price - adaptive_mean(price)", 0),
    ("money_flow(price, size)", 25, 75),
    ("slope(price, steps=12)", -0.3, 0.3),
    ("energy_ratio(reading - 10, short=4, long=30)", 1.8),
    ("peak(reading, height=11, steps=5)",),
    ("sigma_delta(size, level=24)",),
    ("harmonic_mean(size, steps=5)", 3, 5),
    ("lateness(request, beats=8)", 2),
    ("next_fit(size, size=40, gap=1)",),
]
# Calls whose value is itself the action.
NUMBERS = [
    "trim_and_respond(size, ignored=6, trim=1, respond=2, low=0, high=40)",
    "dead_band(level - wanted, width=3)",
    "backlash(level, width=4)",
    "slew(level, up=2, down=1)",
    "ramp(level, up=1.5, down=0.5)",
    "pi(wanted - level, kp=2, ki=0.1, low=0, high=100)",
    "pid(wanted - level, kp=3, ki=0.2, kd=0.5, low=-50, high=50)",
    "velocity_pi(wanted - level, kp=1.5, ki=0.25, low=0, high=100)",
    "clamping_pi(wanted - level, kp=2, ki=0.3, low=0, high=100)",
    "delta_rule(size, request, rate=0.2)",
    "two_rates(size, gain=0.3, loss=0.1)",
    "knowledge(request, first=0.1, learn=0.05)",
    "easiness(grade)",
    "review_interval(grade - 1)",
    "elo(request, 20 * level, k=24, first=1000)",
    "retentive_timer(button, reset)",
    "integral(size, reset)",
    "cusum(reading, reset, slack=10.5)",
    "running_score(reading)",
    "leaky_bucket(size, rate=7)",
    "timeout(level)",
    "jitter(level)",
    f"congestion_window({FAILED}, decrease=0.7)",
    f"slow_start({FAILED}, threshold=16)",
    "median(reading, steps=7)",
    "butterworth(level, cutoff=0.15, settled=1)",
    "low_pass(level, seconds=6)",
    "envelope(reading, attack=0.5, release=0.1)",
    "peak_hold(level, fall=0.5)",
    "kalman(reading, noise=0.05)",
    "sample_and_hold(level, steps=7)",
    "rms(reading, steps=8)",
    "order_up_to(level, low=45, high=80)",
    "holt(price, rate=0.5, trend_rate=0.2)",
    "croston(size * request, rate=0.1)",
    "workload(size, speed=7)",
    "exponential_mean(price, steps=12)",
    "macd(price)",
    "drawdown(price, reset)",
    "loss_scale(reset, first=1024, steps=25)",
    "fast_recovery(reset, threshold=8)",
    "cubic_window(reset, first=50, scale=0.001)",
    "alpha_beta(price, alpha=0.5, beta=0.1, first=100)",
    "complementary(level, reading, weight=0.9)",
    "one_euro(level, cutoff=0.02, beta=0.01)",
    "adaptive_mean(price)",
    "mean_since(reading, reset)",
    "running_deviation(level)",
    "weighted_mean(level, steps=8)",
    "weighted_price(price, size)",
]
GROUPS = {
    "blocks": {re.findall(r"(\w+)\(", each[0])[0]: each for each in CALLS},
    "number-blocks": {each.partition("(")[0]: (each,) for each in NUMBERS},
}


def runs(group: str, name: str, seed: int = 0) -> tuple[list[wl.Run], list[wl.Run]]:
    """The training runs of the expert that calls a block, and as many test runs."""
    call, *bounds = GROUPS[group][name]
    rng = Random(f"{name} {seed}")
    read = [each for each in SENSORS if re.search(rf"\b{each}\b(?!=)", call)]
    logged = read + rng.sample([each for each in SENSORS if each not in read], 2)
    worlds = [_world(rng, logged) for _ in range(2 * RUNS)]
    value = " + ".join(f"({call} >= {bound})" for bound in bounds) or f"1 * ({call})"
    expert = wl.learner("program", text=f"action\n  {value} unless missing\n  0 otherwise").fit(worlds)
    done = [[round(each, 4) for each in expert.predict(world)] for world in worlds]
    if group == "blocks":
        done = [[f"do_{each:g}" for each in own] for own in done]
        _add_slips(rng, done[: RUNS * (list(GROUPS[group]).index(name) % 2)])
    made = [
        wl.Run(world.observations, own, times=world.times) for world, own in zip(worlds, done, strict=True)
    ]
    return made[:RUNS], made[RUNS:]


def _add_slips(rng: Random, done: list[list[str]]) -> None:
    actions = sorted({action for own in done for action in own})
    for own in done:
        for step in rng.sample(range(STEPS), round(SLIPS * STEPS)):
            own[step] = rng.choice([other for other in actions if other != own[step]])


def _world(rng: Random, logged: list[str]) -> wl.Run:
    """A run of some sensors at uneven times. Its actions only hold a place."""
    readings = zip(*(SENSORS[name](rng) for name in logged), strict=True)
    observations = [dict(zip(logged, each, strict=True)) for each in islice(readings, STEPS)]
    times = accumulate(0.2 + rng.expovariate(1.25) for _ in range(STEPS))
    return wl.Run(
        observations, [rng.random() for _ in range(STEPS)], times=[round(each, 3) for each in times]
    )


def _spells(rng: Random, on: float, off: float) -> Iterator[bool]:
    """True and false in turn, for so many steps on average."""
    is_on = False
    while True:
        is_on ^= rng.random() < 1 / (on if is_on else off)
        yield is_on


def _reading(rng: Random) -> Iterator[float]:
    """A measurement near 10, whose mean sometimes shifts for a while."""
    shift = 0.0
    for is_shifted in _spells(rng, 20, 40):
        shift = (shift or rng.choice([-2, -1, 1, 2])) * is_shifted
        yield round(rng.gauss(10 + shift, 1), 2)


def _result(rng: Random) -> Iterator[str]:
    for is_down in _spells(rng, 8, 25):
        yield pick(rng, ok=1, error=2, timeout=1) if is_down else pick(rng, ok=25, error=1, timeout=1)


SENSORS = {
    "level": lambda rng: drift(rng, 50, 10),
    "wanted": lambda rng: (55 if each else 45 for each in _spells(rng, 60, 60)),
    "reading": _reading,
    "price": lambda rng: (
        round(each, 2) for each in accumulate((rng.gauss(0, 1) for _ in count()), initial=100)
    ),
    "loss": lambda rng: (round(2 - step / 200 + rng.gauss(0, 0.02), 4) for step in count()),
    "size": lambda rng: (rng.randint(1, 10) for _ in count()),
    "grade": lambda rng: (rng.choice([2, 3, 4, 4, 5, 5, 5, 5]) for _ in count()),
    "page": lambda rng: (rng.choices("abcdefghij", [1 / n for n in range(2, 12)])[0] for _ in count()),
    "result": _result,
    "request": lambda rng: (int(rng.random() < (0.8 if each else 0.25)) for each in _spells(rng, 20, 20)),
    "button": lambda rng: (int(each != (rng.random() < 0.08)) for each in _spells(rng, 10, 10)),
    "reset": lambda rng: (int(rng.random() < 0.03) for _ in count()),
}
