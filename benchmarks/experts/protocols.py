"""Programs that talk to other programs, or to customers."""

from collections import deque
from random import Random

from .script import Play, drift, pick, sometimes_missing


def back_off(rng: Random) -> Play:
    """Send when a job arrives. After its first, second and third error, wait 2, 4 and 8 steps, then retry;
    at the fourth, give up. Otherwise wait.
    """
    errors, due, done, busy = 0, None, "wait", False
    for step, load in enumerate(drift(rng, 50, 15)):
        if done in ("send", "retry"):
            event = pick(rng, error=0.7, ok=0.3)
        else:
            event = "none" if busy else pick(rng, job=0.4, none=0.6)
        errors = 0 if event == "job" else errors + (event == "error")
        if event == "job":
            action = "send"
        elif event == "error" and errors == 4:
            action = "give_up"
        else:
            due = step + 2**errors if event == "error" else due
            action = "retry" if step == due else "wait"
        done = yield {"event": event, "load": load}, action
        busy = done == "send" or (busy and event != "ok" and done != "give_up")


def rate_limiter(rng: Random) -> Play:
    """Accept an admin's request. Accept a user's if fewer than 3 requests, anyone's, were accepted in the
    last 10 steps; else reject it. With no request, idle.
    """
    accepted = deque(maxlen=10)
    while True:
        request = pick(rng, none=0.5, user=0.44, admin=0.06)
        allowed = request == "admin" or sum(accepted) < 3
        action = "idle" if request == "none" else "accept" if allowed else "reject"
        size = None if request == "none" else round(rng.lognormvariate(6, 1))
        done = yield {"request": request, "bytes": size, "region": pick(rng, eu=2, us=2, asia=1)}, action
        accepted.append(done == "accept")


def handshake(rng: Random) -> Play:
    """A server that follows its table of (state, packet): (answer, next state), starting in `listening`.
    Outside the table, `rst` silently returns it to `listening`, and any other packet is ignored.
    """
    table = {
        ("listening", "syn"): ("syn_ack", "half_open"),
        ("listening", "data"): ("reset", "listening"),
        ("half_open", "syn"): ("syn_ack", "half_open"),
        ("half_open", "ack"): ("ignore", "open"),
        ("open", "data"): ("ack", "open"),
        ("open", "syn"): ("reset", "listening"),
        ("open", "fin"): ("fin_ack", "closing"),
        ("closing", "fin"): ("fin_ack", "closing"),
        ("closing", "ack"): ("ignore", "listening"),
    }
    state = "listening"
    while True:
        syn = 20 if state == "listening" else 2
        packet = pick(rng, none=30, syn=syn, ack=15, data=30, fin=6, rst=1.5)
        action, state = table.get((state, packet), ("ignore", "listening" if packet == "rst" else state))
        yield {"packet": packet, "delay": round(rng.expovariate(1 / 30), 1)}, action


def vending_machine(rng: Random) -> Play:
    """Add up the coins since the last sale or refund. Sell tea at a credit of 30 or more and coffee at 50 or
    more, and beep if it is short. On `cancel`, refund any credit. Otherwise wait.
    """
    credit, prices = 0, {"tea": 30, "coffee": 50}
    while True:
        event = pick(rng, none=30, coin=44, tea=10, coffee=12, cancel=4)
        coin = rng.choice([5, 10, 10, 20]) if event == "coin" else 0
        credit += coin
        if event in prices:
            action = f"sell_{event}" if credit >= prices[event] else "beep"
        else:
            action = "refund" if event == "cancel" and credit else "wait"
        done = yield {"coin": coin, "button": "none" if event == "coin" else event}, action
        if done not in ("wait", "beep"):
            credit = 0


def telemetry(rng: Random) -> Play:
    """Report the first reading, and any that is more than 2 from the last one reported. Else send a heartbeat
    if nothing was sent in the last 10 steps. Otherwise sleep. A missing reading is never reported.
    """
    reported, silent = None, 0
    for value, signal in zip(drift(rng, 20, 3, pull=0.03), drift(rng, -70, 6), strict=True):
        reading = sometimes_missing(rng, value, 0.08)
        if reading is not None and (reported is None or abs(reading - reported) > 2):
            action = "report"
        else:
            action = "heartbeat" if silent >= 10 else "sleep"
        done = yield {"reading": reading, "signal": signal}, action
        silent = silent + 1 if done == "sleep" else 0
        if done == "report":
            reported = reading


def firewall(rng: Random) -> Play:
    """Reactive. Drop all from a blocked zone. Allow ssh from the office, and log it from elsewhere. Throttle
    udp of more than 900 bytes. Allow the rest. Packets come in bursts of one zone and service.
    """
    while True:
        zone = pick(rng, office=4, internet=5, blocked=1)
        service = pick(rng, web=5, dns=2, video=3, ssh=1.5)
        for _ in range(rng.randint(1, 6)):
            transport, size = pick(rng, tcp=3, udp=2), rng.randint(40, 1500)
            if zone == "blocked":
                action = "drop"
            elif service == "ssh":
                action = "allow" if zone == "office" else "log"
            else:
                action = "throttle" if transport == "udp" and size > 900 else "allow"
            yield {"zone": zone, "service": service, "transport": transport, "bytes": size}, action
