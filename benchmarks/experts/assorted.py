"""Experts written without sight of the learners, to see whether their results carry over to new rules."""

from random import Random

from .script import Play, drift, pick, sometimes_missing


def umpire(rng: Random) -> Play:
    """Call `second_serve` at a point's first fault; a second fault gives the point to the receiver. When a
    point ends call `point`, unless a side now has 4 or more and leads by 2: then call `change_ends` after the
    first, third, fifth game and so on, and `game` after the others. At a let, and between balls, wait.
    """
    server, receiver, games, faulted = 0, 0, 0, False
    for crowd in drift(rng, 55, 8):
        ball = pick(rng, none=15, let=4, fault=25, server_wins=35, receiver_wins=21)
        if ball in ("none", "let"):
            action = "wait"
        elif ball == "fault" and not faulted:
            action, faulted = "second_serve", True
        else:
            server += ball == "server_wins"
            receiver += ball != "server_wins"
            action, faulted = "point", False
            if max(server, receiver) >= 4 and abs(server - receiver) >= 2:
                server, receiver, games = 0, 0, games + 1
                action = "change_ends" if games % 2 else "game"
        speed = None if ball == "none" else round(rng.gauss(170, 20))
        yield {"ball": ball, "speed": speed, "crowd": crowd}, action


def door_keypad(rng: Random) -> Play:
    """At `enter`, open if the keys since the last `enter` or `badge` end in b, a, c; else deny, or block at
    the third failure since the last opening or `badge`. Once blocked, buzz at each `enter` until a `badge`.
    Otherwise wait.
    """
    typed, failures, coming = "", 0, []
    for battery in drift(rng, 80, 5, pull=0.02):
        if not coming:
            visitor = pick(rng, resident=3, guesser=6, warden=5 if failures >= 3 else 0.3)
            code = "bac" if visitor == "resident" else rng.choices("abc", k=rng.randint(2, 4))
            coming = ["badge"] if visitor == "warden" else [*code, "enter"]
        key = "none" if rng.random() < 0.15 else coming.pop(0)
        if key != "enter":
            action = "wait"
        elif failures >= 3:
            action = "buzz"
        elif typed.endswith("bac"):
            action = "open"
        else:
            action = "block" if failures == 2 else "deny"
        done = yield {"key": key, "battery": battery}, action
        failures = 0 if done == "open" or key == "badge" else failures + (done in ("deny", "block"))
        if key != "none":
            typed = "" if key in ("enter", "badge") else typed + key


def tag_checker(rng: Random) -> Play:
    """Push an opening tag, but refuse it if 3 are open. Pop at a closing tag that matches the innermost open
    one, and complain at any other. Print text if a tag is open, and skip it if none is.
    """
    tags, stack = ["list", "quote", "link"], []
    while True:
        token = pick(rng, opening=35, closing=35 if stack else 5, text=30)
        tag = None if token == "text" else rng.choice(tags)
        if token == "closing" and stack and rng.random() < 0.6:
            tag = stack[-1]
        if token == "opening":
            action = "push" if len(stack) < 3 else "refuse"
        elif token == "closing":
            action = "pop" if stack[-1:] == [tag] else "complain"
        else:
            action = "print" if stack else "skip"
        done = yield {"token": token, "tag": tag, "column": rng.randrange(80)}, action
        if done == "push":
            stack.append(tag)
        elif done == "pop":
            stack.pop()


def heat_pump(rng: Random) -> Play:
    """Just after a `defrost` step, go on while the coil is below 8, and else drain. Otherwise defrost once it
    has heated for 12 steps at less than 3 degrees outside, counted since the last `drain` or the last step
    above 7 outside. Otherwise heat while the room is below 20, and else idle.
    """
    room, coil, frost, done = 20.0, 0.0, 0, "idle"
    for outside, humidity in zip(drift(rng, 2, 3.5, pull=0.04), drift(rng, 70, 10), strict=True):
        if outside > 7:
            frost = 0
        if done == "defrost":
            action = "defrost" if coil < 8 else "drain"
        else:
            action = "defrost" if frost >= 12 else "heat" if room < 20 else "idle"
        done = yield {"room": room, "outside": outside, "coil": coil, "humidity": humidity}, action
        frost = 0 if done == "drain" else frost + (done == "heat" and outside < 3)
        room = round(room + rng.gauss(0.2 if done == "heat" else -0.2, 0.2), 2)
        target = {"defrost": 16, "heat": outside - 6}.get(done, outside)
        coil = round(coil + 0.3 * (target - coil) + rng.gauss(0, 0.8), 1)


def sentry(rng: Random) -> Play:
    """Bear a grudge against the clan that hit it last, from that step until it has struck 3 times since.
    Strike if one of that clan is nearer than 4, chase if one is in sight farther off, and search if none is.
    With no grudge, stand guard.
    """
    clans, people, grudge, strikes = ["wolf", "bear", "crow"], [], None, 0
    for light in drift(rng, 50, 20, pull=0.03):
        if len(people) < 5 and rng.random() < 0.3:
            people.append((rng.choice(clans), round(rng.uniform(2, 12), 1), rng.randint(1, 9)))
        hit_by = rng.choice(people)[0] if people and rng.random() < 0.08 else None
        if hit_by:
            grudge, strikes = hit_by, 0
        foes = [distance for clan, distance, _ in people if clan == grudge]
        if grudge is None:
            action = "guard"
        else:
            action = "search" if not foes else "strike" if min(foes) < 4 else "chase"
        in_sight = [{"clan": clan, "distance": distance, "level": level} for clan, distance, level in people]
        done = yield {"people": in_sight, "hit_by": hit_by, "light": light}, action
        strikes += done == "strike"
        if strikes >= 3:
            grudge = None
        chased = grudge if done == "chase" else None
        people = [
            (clan, round(abs(distance - rng.gauss(1.5 if clan == chased else 0, 1.2)), 1), level)
            for clan, distance, level in people
            if rng.random() > 0.1
        ]


def voter(rng: Random) -> Play:
    """Reject a message whose term is below the highest seen (0 at first). Else acknowledge an `append`. Grant
    a `ballot` unless, since that term was first seen, it acknowledged anything or its latest grant went to
    another node; then deny it. With no message, idle.
    """
    highest, choice, led = 0, None, False
    while True:
        message = pick(rng, none=25, ballot=25 if led else 60, append=45 if led else 15)
        node = term = None
        if message != "none":
            node = pick(rng, north=1, east=1, west=1)
            term = max(highest + rng.choices([-2, -1, 0, 1], [4, 10, 70, 16])[0], 0)
            if term > highest:
                highest, choice, led = term, None, False
        if message == "none":
            action = "idle"
        elif term < highest:
            action = "reject"
        elif message == "append":
            action = "acknowledge"
        else:
            action = "grant" if not led and choice in (None, node) else "deny"
        delay = round(rng.expovariate(1 / 12), 1)
        done = yield {"message": message, "node": node, "term": term, "delay": delay}, action
        led |= done == "acknowledge"
        if done == "grant":
            choice = node


def autoscaler(rng: Random) -> Play:
    """Average the last 5 load readings since it last scaled, this one included and missing ones left out.
    Scale out at a mean above 70, and in at one below 40 if there is more than one server. Otherwise, and with
    fewer than 5 readings, hold.
    """
    servers, readings = 4, []
    for demand, memory in zip(drift(rng, 220, 90, pull=0.04), drift(rng, 60, 10), strict=True):
        load = sometimes_missing(rng, round(max(demand / servers + rng.gauss(0, 12), 0), 1), 0.06)
        if load is not None:
            readings = [*readings[-4:], load]
        mean = sum(readings) / 5
        if len(readings) < 5:
            action = "hold"
        else:
            action = "scale_out" if mean > 70 else "scale_in" if mean < 40 and servers > 1 else "hold"
        done = yield {"load": load, "servers": servers, "memory": memory}, action
        if done != "hold":
            servers, readings = servers + (1 if done == "scale_out" else -1), []


def parcel_sorter(rng: Random) -> Play:
    """Reactive. Send a parcel with no weight back to the scales. Else send it to freight if it weighs more
    than 15, or its length and width add up to more than 110. Else by air if it is express and holds no
    battery, and otherwise by van. Parcels come in batches of one service and similar weight.
    """
    while True:
        service, typical = pick(rng, standard=5, express=4, economy=2), rng.gauss(1.7, 0.7)
        for _ in range(rng.randint(2, 9)):
            weight = sometimes_missing(rng, round(rng.lognormvariate(typical, 0.4), 1), 0.04)
            length, width = rng.randint(20, 80), rng.randint(10, 50)
            contents = pick(rng, clothes=4, books=3, battery=2)
            if weight is None:
                action = "reweigh"
            elif weight > 15 or length + width > 110:
                action = "freight"
            else:
                action = "air" if service == "express" and contents != "battery" else "van"
            size = {"weight": weight, "length": length, "width": width}
            yield {"service": service, "contents": contents, **size}, action


def fuzzer(rng: Random) -> Play:
    """Random. Flip, insert, delete or splice at odds of 45, 25, 20 and 10, whatever came of the last input.
    What it does changes the size that it sees next.
    """
    size = 200
    for speed in drift(rng, 900, 120):
        seen = {"size": size, "result": pick(rng, same=85, new_path=12, crash=3), "speed": speed}
        done = yield seen, pick(rng, flip=45, insert=25, delete=20, splice=10)
        if done == "splice":
            size = (size + rng.randint(50, 400)) // 2
        else:
            size = max(size + {"flip": 0, "insert": 1, "delete": -1}[done] * rng.randint(1, 16), 1)
