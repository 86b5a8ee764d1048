"""Small experts with known rules. A script yields an observation and the action that answers it, for ever."""

from itertools import islice
from random import Random

import watchlearn as wl


def record(script, runs=4, steps=250, seed=0, slips=0.0):
    recorded = []
    for place in range(runs):
        dice = Random(f"{seed} {place}")
        observations, actions = zip(*islice(script(dice), steps), strict=True)
        names = sorted(set(actions))
        actions = [dice.choice(names) if dice.random() < slips else action for action in actions]
        recorded.append(wl.Run(list(observations), actions, name=f"run{place}"))
    return recorded


def accuracy(clone, script):
    runs = record(script, runs=2, seed=1)
    return sum(a == b for run in runs for a, b in zip(clone.predict(run), run.actions, strict=True)) / 500


def reactive(dice):
    while True:
        light, speed = dice.choice(["red", "green", None]), dice.randrange(10)
        yield {"light": light, "speed": speed}, "go" if light == "green" else "brake" if speed > 4 else "roll"


def gambler(dice):
    for observation, _ in reactive(dice):
        yield observation, dice.choice("abc")


def t_maze(dice):
    while True:
        side = dice.choice(["left", "right"])
        for step in range(length := dice.randint(5, 12)):
            at_end = step == length - 1
            yield {"sign": "none" if step else side, "junction": int(at_end)}, side if at_end else "forward"


def parity(dice):
    odd = False
    while True:
        seen = dice.choice(["dirt", "human", "floor"])
        odd ^= seen == "dirt"
        yield {"seen": seen, "hum": dice.random()}, "move" if seen != "human" else "beep" if odd else "wait"


def thermostat(dice):
    heating = False
    while True:
        warmth = dice.randrange(15, 25)
        heating = warmth < 17 or (heating and warmth < 23)
        yield {"warmth": warmth}, "on" if heating else "off"


def two_digits(dice):
    """Neither digit says anything without the other."""
    digits = {"a": 0, "b": 0}
    while True:
        event, digit = dice.choice(["a", "b", "ask", "idle", "idle"]), dice.randrange(2)
        digits[event] = digit
        yield (
            {"event": event, "digit": digit},
            f"say {digits['a'] ^ digits['b']}" if event == "ask" else "wait",
        )


def automaton(dice):
    moves = {"a": (1, 2, 0, 4, 3), "b": (3, 1, 4, 2, 0), "c": (0, 0, 3, 1, 4)}
    state = 0
    while True:
        letter = dice.choice("abc")
        state = moves[letter][state]
        yield {"letter": letter}, "pqrqp"[state]


def nested(dice):
    """A mode that a switch toggles, and a count that the switch resets."""
    counting, ticks = False, 0
    while True:
        event = dice.choices(["tick", "ask", "switch"], [4, 4, 1])[0]
        counting, ticks = (not counting, 0) if event == "switch" else (counting, ticks + (event == "tick"))
        yield {"event": event}, f"say {ticks % 3}" if event == "ask" and counting else "wait"


def last_seen(dice):
    side = "left"
    while True:
        balls = [{"distance": dice.randint(1, 30), "direction": dice.randint(-40, 40)}] * (
            dice.random() < 0.4
        )
        side = side if not balls else "right" if balls[0]["direction"] > 0 else "left"
        yield {"ball": balls}, "dash" if balls else side


def dawdler(dice):
    """Keeps to one action for long, and logs its last one."""
    action = "a"
    while True:
        observation = {"before": action, "hum": dice.random()}
        action = dice.choice("abc") if dice.random() < 0.1 else action
        yield observation, action


def bucket(dice):
    """A token bucket of 10 that refills by 2 a step."""
    tokens = 10
    while True:
        cost = dice.randint(1, 5)
        tokens = min(tokens + 2, 10)
        is_allowed = cost <= tokens
        tokens -= cost * is_allowed
        yield {"cost": cost}, "allow" if is_allowed else "deny"


def lender(dice):
    while True:
        debt, income = round(dice.uniform(0, 60), 1), round(dice.uniform(20, 120), 1)
        yield {"debt": debt, "income": income}, "decline" if debt / income > 0.4 else "lend"


def cooldown(dice):
    """Fires at a near target, and then not for 7 steps."""
    waiting = 0
    while True:
        distance = dice.randrange(20)
        fires = distance < 8 and not waiting
        waiting = 7 if fires else max(waiting - 1, 0)
        yield {"distance": distance}, "fire" if fires else "hold"


def sampled_pump(dice):
    """Switches at 1 and at 4, and is logged at every fifth of its own steps."""
    level, is_on = 2.0, False
    while True:
        for _ in range(5):
            level += dice.uniform(-0.04, 0.12) * (1 if is_on else -1)
            is_on = level < 1 or (is_on and level < 4)
        yield {"level": round(level, 3), "hum": dice.random()}, "on" if is_on else "off"
