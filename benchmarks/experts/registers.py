"""Small experts that act when a register passes a threshold. A slip changes the log, and not their state."""

from collections import defaultdict
from collections.abc import Callable
from functools import wraps
from random import Random

from .script import Play

SCRIPTS: list[Callable[[Random], Play]] = []


def expert(script: Callable[[Random], Play]) -> Callable[[Random], Play]:
    """Lists a script, and adds a column to its observations that it does not read."""

    @wraps(script)
    def with_humidity(dice: Random) -> Play:
        for observation, action in script(dice):
            yield observation | {"hum": round(dice.gauss(50, 9), 1)}, action

    SCRIPTS.append(with_humidity)
    return with_humidity


@expert
def loyalty_card(dice):
    points = 0
    while True:
        visit = dice.choice(["buy", "buy", "buy", "look", "claim"])
        spent = dice.randint(2, 30) if visit == "buy" else 0
        points += spent
        action = "serve" if visit != "claim" else "gift" if points >= 80 else "sorry"
        points -= 80 * (action == "gift")
        yield {"visit": visit, "spent": spent}, action


@expert
def demerits(dice):
    points = 0
    while True:
        offence = dice.choice(["none", "none", "none", "parking", "speeding", "signal"])
        points = max(points + {"none": -1, "parking": 1, "speeding": 3, "signal": 4}[offence], 0)
        action = "suspend" if points >= 12 else "note"
        points *= action == "note"
        yield {"offence": offence, "road": dice.choice(["town", "lane"])}, action


@expert
def motor(dice):
    heat = 0
    while True:
        current = dice.randint(0, 40) / 4
        heat = 0.9 * heat + current**2
        yield {"current": current}, "derate" if heat > 400 else "run"


@expert
def stamina(dice):
    left = 100
    while True:
        order = dice.choice(["jab", "jab", "smash", "rest"])
        price = {"jab": 10, "smash": 35, "rest": 0}[order]
        left = min(left + 8, 100)
        action = "wait" if not price else "strike" if left >= price else "gasp"
        left -= price * (action == "strike")
        yield {"order": order}, action


@expert
def leaky_tank(dice):
    level = now = 0
    while True:
        gap = dice.randint(1, 40) / 2
        now += gap
        volume = dice.randrange(5, 65, 5)
        level = max(level - 2.5 * gap, 0)
        action = "admit" if level + volume <= 150 else "divert"
        level += volume * (action == "admit")
        yield {"volume": volume, "source": dice.choice("abc"), "time": now}, action


@expert
def user_buckets(dice):
    now = 0
    tokens = defaultdict(lambda: 10)
    seen = {}
    while True:
        now += dice.randint(1, 8) / 4
        user = dice.choice(["ann", "ann", "bob", "cy", "di"])
        size = dice.randint(1, 5)
        tokens[user] = min(tokens[user] + 0.5 * (now - seen.get(user, now)), 10)
        seen[user] = now
        action = "serve" if tokens[user] >= size else "refuse"
        tokens[user] -= size * (action == "serve")
        yield {"user": user, "size": size, "time": now}, action


@expert
def lockout(dice):
    failures = defaultdict(int)
    while True:
        account = dice.choice("abcde")
        result = dice.choice(["good", "bad", "bad"])
        failures[account] = 0 if result == "good" else failures[account] + 1
        yield {"account": account, "result": result}, "alert" if failures[account] >= 4 else "log"


@expert
def spending_window(dice):
    now = 0
    paid = []
    while True:
        now += dice.randint(1, 20)
        amount = dice.randint(5, 120)
        recent = sum(each for then, each in paid[-60:] if now - then < 90)
        action = "pay" if recent + amount <= 400 else "hold"
        paid += [(now, amount)] * (action == "pay")
        yield {"amount": amount, "time": now}, action


@expert
def flap_damping(dice):
    penalty = now = 0
    while True:
        gap = dice.randint(1, 30)
        now += gap
        update = dice.choice(["none", "none", "withdraw", "change"])
        penalty = penalty * 0.5 ** (gap / 60) + {"none": 0, "withdraw": 1000, "change": 500}[update]
        yield {"update": update, "time": now}, "suppress" if penalty > 2500 else "use"


@expert
def reputation(dice):
    score = 50
    while True:
        review = dice.choice(["good"] * 5 + ["bad"] * 2 + ["none"])
        score = min(max(score + {"good": 5, "bad": -12, "none": 0}[review], 0), 100)
        yield {"review": review}, "trust" if score >= 60 else "check"


@expert
def degree_days(dice):
    total = 0
    while True:
        warmth = dice.randint(0, 60) / 2
        rain = dice.random() < 0.04
        total = 0 if rain else total + max(warmth - 10, 0)
        action = "water" if total > 70 else "wait"
        total *= action == "wait"
        yield {"warmth": warmth, "rain": int(rain)}, action


@expert
def wear(dice):
    worn = 0
    while True:
        stock = dice.choice(["wood", "brass", "steel"])
        length = dice.randint(1, 20)
        worn += length * {"wood": 1, "brass": 2, "steel": 5}[stock]
        action = "change" if worn > 300 else "cut"
        worn *= action == "cut"
        yield {"stock": stock, "length": length}, action


@expert
def run_time(dice):
    seconds = now = 0
    action = "off"
    while True:
        gap = dice.randint(5, 60)
        now += gap
        seconds += gap * (action == "on")
        demand = dice.random() < 0.6
        action = "off" if not demand else "defrost" if seconds >= 240 else "on"
        seconds *= action != "defrost"
        yield {"demand": int(demand), "time": now}, action


@expert
def stock_keeper(dice):
    stock = 0
    while True:
        sold = dice.randint(0, 9)
        stock -= sold
        action = "order" if stock < -25 else "wait"
        stock += 40 * (action == "order")
        yield {"sold": sold, "day": dice.choice(["work", "rest"])}, action


@expert
def drift_alarm(dice):
    total = offset = 0
    while True:
        offset = dice.choice([0, 0, 3]) if dice.random() < 0.08 else offset
        reading = round(dice.gauss(70 + offset, 2), 1)
        valid = dice.random() > 0.1
        total = max(total + reading - 71, 0) if valid else total
        action = "alarm" if total > 8.05 else "fine"
        total *= action == "fine"
        yield {"reading": reading, "valid": int(valid)}, action


@expert
def smoothed_load(dice):
    average = None
    while True:
        load = dice.randint(0, 100)
        average = load if average is None else 0.8 * average + 0.2 * load
        yield {"load": load}, "grow" if average > 58 else "stay"


@expert
def rally(dice):
    score = 0
    while True:
        shot = dice.choice(["hit", "hit", "hit", "miss"])
        distance = dice.randint(10, 90) / 10
        score = score + (3 if distance > 6.7 else 2) if shot == "hit" else max(score - 2, 0)
        action = "level_up" if score >= 15 else "go_on"
        score *= action == "go_on"
        yield {"shot": shot, "distance": distance}, action


@expert
def congestion(dice):
    window = 0
    while True:
        reply = dice.choice(["ack"] * 6 + ["loss", "none"])
        window = window / 2 if reply == "loss" else window + (reply == "ack")
        flying = dice.randint(0, 14)
        yield {"reply": reply, "flying": flying}, "send" if flying < window else "hold"


@expert
def redial(dice):
    """After the kth busy tone in a row it waits 3 * 2**k steps, and 24 at most."""
    failures = 0
    while True:
        tone = dice.choice(["busy", "busy", "answer"])
        failures = failures + 1 if tone == "busy" else 0
        yield {"tone": tone}, "wait"
        for _ in range(min(3 * 2**failures, 24) - 1):
            yield {"tone": "none"}, "wait"
        yield {"tone": "none"}, "dial"
