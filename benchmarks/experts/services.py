"""Scripted experts that run business and online services."""

from collections import deque
from random import Random

from .script import Play, drift, pick


def parcel_router(rng: Random) -> Play:
    """Billable weight is the larger of kg and length * width * height / 5000. Freight if it is over 30 or
    length + 2 * (width + height) is over 250; else air if express without batteries; else post up to 5; else
    ground."""
    while True:
        scale = rng.uniform(0.3, 1)
        length = round(scale * rng.uniform(40, 130))
        width = round(scale * rng.uniform(20, 60))
        height = round(scale * rng.uniform(8, 50))
        weight = round(0.1 + scale * rng.expovariate(1 / 13), 1)
        service = pick(rng, standard=2, express=1)
        batteries = pick(rng, no=3, yes=1)
        billable = max(weight, length * width * height / 5000)
        if billable > 30 or length + 2 * (width + height) > 250:
            action = "freight"
        elif service == "express" and batteries == "no":
            action = "air"
        elif billable <= 5:
            action = "post"
        else:
            action = "ground"
        observation = {
            "length": length,
            "width": width,
            "height": height,
            "weight": weight,
            "service": service,
            "batteries": batteries,
            "dock": rng.randint(1, 6),
            "payment": pick(rng, card=3, invoice=1),
        }
        yield observation, action


def replica_scaler(rng: Random) -> Play:
    """For 3 steps after any change, wait. Otherwise, below 12 replicas, add two at 90% CPU or add one on the
    2nd step in a row over 70%; above 2 replicas, remove one on the 5th in a row under 40%. Runs count on
    while waiting."""
    cooldown = 0
    high = 0
    low = 0
    replicas = 5
    demand = 280.0
    memory = drift(rng, 55, 2)
    while True:
        demand += 0.04 * (320 - demand) + rng.gauss(0, 60)
        demand = max(30.0, demand)
        cpu = min(100, max(1, round(demand / replicas + rng.gauss(0, 5))))
        high = high + 1 if cpu > 70 else 0
        low = low + 1 if cpu < 40 else 0
        change = 0
        if cooldown > 0:
            action = "wait"
            cooldown -= 1
        elif cpu >= 90 and replicas < 12:
            action = "add_two"
            change = 2
        elif high >= 2 and replicas < 12:
            action = "add_one"
            change = 1
        elif low >= 5 and replicas > 2:
            action = "remove_one"
            change = -1
        else:
            action = "wait"
        if change:
            cooldown = 3
        observation = {
            "cpu": cpu,
            "replicas": replicas,
            "memory": next(memory),
            "zone": pick(rng, east=1, west=1),
            "log_lines": rng.randint(100, 900),
        }
        yield observation, action
        replicas += change


def incident_pager(rng: Random) -> Play:
    """Timed. A failing check opens an incident and pages; a passing check resolves an open one. An ack
    silences the open incident for good; without one, escalate once when 300 s have passed since the page.
    Otherwise wait."""
    time = 0.0
    state = "clear"
    paged_at = 0.0
    failing = False
    while True:
        time += rng.randint(40, 480) / 4
        if rng.random() < (0.12 if failing else 0.25):
            failing = not failing
        reply = pick(rng, none=16, ack=2, comment=3)
        action = "wait"
        if not failing:
            if state != "clear":
                action = "resolve"
            state = "clear"
        elif state == "clear":
            action = "page"
            state = "paged"
            paged_at = time
        elif reply == "ack" and state != "silenced":
            action = "silence"
            state = "silenced"
        elif state == "paged" and time - paged_at >= 300:
            action = "escalate"
            state = "escalated"
        observation = {
            "time": time,
            "check": "failing" if failing else "passing",
            "reply": reply,
            "probe": pick(rng, london=1, ohio=1, tokyo=1),
            "open_tickets": rng.randint(0, 30),
        }
        yield observation, action


def loyalty_till(rng: Random) -> Play:
    """A return takes back a point per whole pound (not below 0). A purchase of 20 or more with 200 points in
    hand spends 200 on a discount; other purchases earn a point per whole pound, twice that on promotion, none
    under 5."""
    points = 0
    while True:
        kind = pick(rng, purchase=9, refund=1)
        amount = round(1 + rng.expovariate(1 / 26), 2)
        promotion = pick(rng, no=4, yes=1)
        if kind == "refund":
            action = "take_back"
            points = max(0, points - int(amount))
        elif amount >= 20 and points >= 200:
            action = "discount"
            points -= 200
        elif amount < 5:
            action = "no_points"
        elif promotion == "yes":
            action = "earn_double"
            points += 2 * int(amount)
        else:
            action = "earn"
            points += int(amount)
        observation = {
            "kind": kind,
            "amount": amount,
            "promotion": promotion,
            "till": rng.randint(1, 8),
            "tender": pick(rng, card=5, cash=2, phone=3),
        }
        yield observation, action


def video_player(rng: Random) -> Play:
    """Rungs are 1, 2.5, 5 and 8 Mbit/s; start lowest, and go there under 4 s of buffer. The budget is 80% of
    the harmonic mean of the last 5 throughputs. Go down a rung if over budget with under 20 s buffered; go up
    one if the next fits, 10 s are buffered and the last 3 segments were on the present rung."""
    rates = [1, 2.5, 5, 8]
    names = ["360p", "720p", "1080p", "1440p"]
    recent = deque(maxlen=5)
    rung = 0
    held = 0
    buffered = 8.0
    link = 6.0
    while True:
        if rng.random() < 0.08:
            link = rng.choice([1.2, 2.5, 4, 6, 9, 13, 16])
        throughput = round(link * rng.uniform(0.6, 1.4), 1)
        buffer = round(buffered, 1)
        recent.append(throughput)
        budget = 0.8 * len(recent) / sum(1 / sample for sample in recent)
        before = rung
        if buffer < 4:
            rung = 0
        elif rung > 0 and rates[rung] > budget and buffer < 20:
            rung -= 1
        elif rung < 3 and rates[rung + 1] <= budget and buffer >= 10 and held >= 3:
            rung += 1
        held = held + 1 if rung == before else 1
        observation = {
            "throughput": throughput,
            "buffer": buffer,
            "volume": rng.randint(0, 10),
            "edge": pick(rng, near=3, far=1),
        }
        yield observation, names[rung]
        buffered = min(30.0, max(0.0, buffered - 2 * rates[rung] / throughput) + 2)
        if rng.random() < 0.02:
            buffered = rng.uniform(0, 6)


def flashcard_tutor(rng: Random) -> Play:
    """Each card has its own Leitner box, 1 at first. Wrong: back to box 1, and repeat it, or show the lesson
    if its previous answer was wrong too. Right in over 8 s: keep the box. Right sooner: promote, but from box
    3 it is mastered and starts again at box 1."""
    cards = ["ser", "estar", "tener"]
    boxes = dict.fromkeys(cards, 1)
    missed = dict.fromkeys(cards, False)
    while True:
        card = rng.choice(cards)
        answer = pick(rng, right=5 + 2 * boxes[card], wrong=3)
        seconds = round(rng.lognormvariate(1.6, 0.55), 1)
        if answer == "wrong":
            action = "show_lesson" if missed[card] else "repeat"
            boxes[card] = 1
        elif seconds > 8:
            action = "keep"
        elif boxes[card] == 3:
            action = "mastered"
            boxes[card] = 1
        else:
            action = "promote"
            boxes[card] += 1
        missed[card] = answer == "wrong"
        observation = {
            "card": card,
            "answer": answer,
            "seconds": seconds,
            "input": pick(rng, typed=2, spoken=1),
            "battery": rng.randint(10, 100),
        }
        yield observation, action
