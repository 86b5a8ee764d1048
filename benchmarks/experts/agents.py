"""Scripted experts that play games, trade and move about."""

from collections import deque
from random import Random

from .script import Play, drift, pick


def golf_caddie(rng: Random) -> Play:
    """The shot plays as yards + headwind + rise in feet / 3, and 10% longer from the rough. Wedge from sand
    or under 110; short iron under 150; long iron under 200 or from the rough; else driver from the tee, or
    else a wood."""
    while True:
        lie = pick(rng, tee=3, fairway=4, rough=2, sand=1)
        yards = rng.randint(60, 260)
        headwind = rng.randint(-20, 20)
        rise = rng.randint(-45, 45)
        plays = yards + headwind + rise / 3
        if lie == "rough":
            plays *= 1.1
        if lie == "sand" or plays < 110:
            action = "wedge"
        elif plays < 150:
            action = "short_iron"
        elif plays < 200 or lie == "rough":
            action = "long_iron"
        elif lie == "tee":
            action = "driver"
        else:
            action = "wood"
        observation = {
            "lie": lie,
            "yards": yards,
            "headwind": headwind,
            "rise": rise,
            "hole": rng.randint(1, 18),
            "score": rng.randint(-4, 9),
        }
        yield observation, action


def robot_vacuum(rng: Random) -> Play:
    """Under 20% battery, go home until docked and charge to 90%. While cleaning: reverse at a bump and turn
    on the next free step; otherwise spiral at dirt of 7 or more and for the 2 steps after it; otherwise go
    forward."""
    homing = False
    owes_turn = False
    since_dirt = 3
    battery = 70
    docked = "no"
    while True:
        bumper = "clear" if docked == "yes" else pick(rng, clear=7, hit=1)
        dirt = min(10, int(rng.expovariate(1 / 2.8)))
        since_dirt = 0 if dirt >= 7 else since_dirt + 1
        if battery < 20:
            homing = True
        elif battery >= 90:
            homing = False
        if homing:
            action = "charge" if docked == "yes" else "go_home"
        elif bumper == "hit":
            action = "reverse"
        elif owes_turn:
            action = "turn"
        elif since_dirt <= 2:
            action = "spiral"
        else:
            action = "forward"
        owes_turn = action == "reverse"
        observation = {
            "battery": battery,
            "docked": docked,
            "bumper": bumper,
            "dirt": dirt,
            "wifi": rng.randint(-75, -40),
            "floor": pick(rng, wood=2, tile=1, rug=1),
        }
        yield observation, action
        if action == "charge":
            battery = min(100, battery + rng.randint(7, 16))
        else:
            battery = max(1, battery - rng.randint(1, 3))
            docked = pick(rng, yes=1, no=2) if action == "go_home" else "no"


def auction_bidder(rng: Random) -> Play:
    """Wait while leading. Otherwise pass if the ask is over the estimate or after 4 own bids on this lot;
    jump if the ask is under half the estimate and this would be the first own bid on the lot; else bid."""
    lot = 0
    while True:
        lot += 1
        estimate = 50 * rng.randint(4, 20)
        ask = 10 * round(estimate * rng.uniform(0.025, 0.08))
        leader = "nobody"
        bids = 0
        category = pick(rng, silver=1, prints=1, clocks=1)
        while True:
            if leader == "us":
                action = "wait"
            elif ask > estimate or bids >= 4:
                action = "pass"
            elif ask < estimate / 2 and bids == 0:
                action = "jump"
            else:
                action = "bid"
            observation = {
                "lot": lot,
                "estimate": estimate,
                "ask": ask,
                "leader": leader,
                "category": category,
                "watchers": rng.randint(5, 60),
            }
            yield observation, action
            ask += 10 * rng.randint(1, 3)
            if action in ("bid", "jump"):
                bids += 1
                leader = pick(rng, us=3, rival=2)
            elif rng.random() < (0.5 if action == "pass" else 0.15):
                break
            else:
                leader = pick(rng, us=1, rival=3) if leader == "us" else "rival"
            if action == "jump":
                ask += 40


def arena_mage(rng: Random) -> Play:
    """Drink under 35 health if the 10-turn potion cooldown is over. Else, within 2 tiles, blink if its 6-turn
    cooldown is over, or else staff. Else, within 8 tiles, fireball (every 3rd turn at most) or else bolt.
    Else advance."""
    turn = 0
    used = {"drink": -10, "blink": -10, "fireball": -10}
    health = 100
    distance = 10
    while True:
        turn += 1
        if health < 35 and turn - used["drink"] >= 10:
            action = "drink"
        elif distance <= 2 and turn - used["blink"] >= 6:
            action = "blink"
        elif distance <= 2:
            action = "staff"
        elif distance <= 8 and turn - used["fireball"] >= 3:
            action = "fireball"
        elif distance <= 8:
            action = "bolt"
        else:
            action = "advance"
        used[action] = turn
        observation = {
            "health": health,
            "distance": distance,
            "gold": rng.randint(0, 500),
            "ground": pick(rng, stone=2, grass=2, mud=1),
        }
        yield observation, action
        if action == "drink":
            health += rng.randint(20, 45)
        if action == "blink":
            distance += rng.randint(3, 7)
        distance = max(1, distance - rng.randint(-1, 3))
        health -= rng.randint(0, 16 if distance <= 2 else 6)
        if rng.random() < 0.12:
            distance = rng.randint(4, 14)
        if health <= 0:
            health = 100
            distance = rng.randint(8, 14)


def breakout_trader(rng: Random) -> Play:
    """When flat, buy a price above all of the previous 10 (once there are 10). When long, sell at 3 or more
    below the highest price since entry; else add a unit, up to 3 in all, at 2 or more above the last fill;
    else hold."""
    window = deque(maxlen=10)
    units = 0
    peak = 0.0
    fill = 0.0
    value = 100.0
    trend = 0.0
    rates = drift(rng, 4, 0.03)
    while True:
        trend = 0.85 * trend + rng.gauss(0, 0.25)
        value += trend + 0.01 * (100 - value) + rng.gauss(0, 0.9)
        price = round(value * 4) / 4
        peak = max(peak, price)
        if units == 0 and len(window) == 10 and price > max(window):
            action = "buy"
            units = 1
            peak = price
            fill = price
        elif units == 0:
            action = "stay_out"
        elif price <= peak - 3:
            action = "sell"
            units = 0
        elif units < 3 and price >= fill + 2:
            action = "add"
            units += 1
            fill = price
        else:
            action = "hold"
        window.append(price)
        observation = {
            "price": price,
            "volume": 100 * rng.randint(10, 90),
            "bond_yield": next(rates),
            "headlines": pick(rng, quiet=3, busy=1),
        }
        yield observation, action


def pit_strategist(rng: Random) -> Play:
    """Each race starts on softs. Pit for wets at damp 50 or more, off them at 30 or less, and when worn: 12
    (soft), 24 (hard), 20 (wet) laps, halved under a safety car. Dry tyres are soft with 12 laps or fewer
    left, else hard. Otherwise push (wears 2 laps) within 1 s of the car ahead on green, else cruise."""
    life = {"soft": 12, "hard": 24, "wet": 20}
    while True:
        tyre = "soft"
        wear = 0
        moisture = rng.uniform(0, 40)
        flag = "green"
        for laps_left in range(rng.randint(45, 60), 0, -1):
            moisture += 0.06 * (25 - moisture) + rng.gauss(0, 8)
            damp = min(100, max(0, round(moisture)))
            gap = round(rng.uniform(0.2, 4), 1)
            flag = pick(rng, green=16, safety_car=1) if flag == "green" else pick(rng, green=1, safety_car=1)
            needs_wets = damp > 30 if tyre == "wet" else damp >= 50
            limit = life[tyre] if flag == "green" else life[tyre] / 2
            if needs_wets != (tyre == "wet") or wear >= limit:
                dry_choice = "soft" if laps_left <= 12 else "hard"
                tyre = "wet" if needs_wets else dry_choice
                action = f"pit_{tyre}"
                wear = 0
            elif gap <= 1 and flag == "green":
                action = "push"
                wear += 2
            else:
                action = "cruise"
                wear += 1
            observation = {
                "laps_left": laps_left,
                "damp": damp,
                "gap_ahead": gap,
                "flag": flag,
                "oil_temp": rng.randint(105, 125),
                "radio": pick(rng, clear=4, noisy=1),
            }
            yield observation, action
