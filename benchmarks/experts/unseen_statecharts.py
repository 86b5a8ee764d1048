"""More statecharts, which were never studied to improve the search. `statecharts.py` says how they run."""

from random import Random

from .script import Play, drift, pick

# Plain: events and thresholds.


def expense_claim(rng: Random) -> Play:
    """In draft it lets the claim be edited, and a submit sends it to the manager. With the manager it waits;
    an approval sends it to finance if the amount is over 500, and otherwise makes it payable. With finance it
    waits, and an approval makes it payable. With either, a rejection returns it to draft. When payable it
    asks the bank, and a settlement returns it to draft.
    """
    mode = "draft"
    amount = 300
    while True:
        event = pick(rng, none=6, submit=3, approve=3, reject=1, settle=3)
        if mode == "draft":
            amount = rng.randint(20, 1100)
        if mode == "draft" and event == "submit":
            mode = "manager"
        elif mode == "manager" and event == "approve" and amount > 500:
            mode = "finance"
        elif mode in ("manager", "finance") and event == "approve":
            mode = "payable"
        elif (mode in ("manager", "finance") and event == "reject") or (
            mode == "payable" and event == "settle"
        ):
            mode = "draft"
        action = {"draft": "edit", "payable": "ask_bank"}.get(mode, "wait")
        yield {"event": event, "amount": amount, "client": pick(rng, web=2, phone=1)}, action


def level_crossing(rng: Random) -> Play:
    """When clear it lifts the barrier; the west sensor makes it eastbound, and the east sensor westbound. In
    both it lowers the barrier, and the middle sensor makes it leaving east or leaving west, in the same
    direction. When leaving it flashes; leaving east is cleared by the east sensor, and leaving west by the
    west sensor.
    """
    mode = "clear"
    rail = drift(rng, 18, 6)
    while True:
        sensor = pick(rng, none=7, west=2, middle=2, east=2)
        if mode == "clear" and sensor == "west":
            mode = "eastbound"
        elif mode == "clear" and sensor == "east":
            mode = "westbound"
        elif mode == "eastbound" and sensor == "middle":
            mode = "leaving_east"
        elif mode == "westbound" and sensor == "middle":
            mode = "leaving_west"
        elif (mode == "leaving_east" and sensor == "east") or (mode == "leaving_west" and sensor == "west"):
            mode = "clear"
        action = {"clear": "lift", "eastbound": "lower", "westbound": "lower"}.get(mode, "flash")
        yield {"sensor": sensor, "rail_degrees": next(rail), "cars": rng.randint(0, 8)}, action


def rice_cooker(rng: Random) -> Play:
    """When off it rests, and the cook key starts boiling. Boiling heats high, until 103 degrees or more
    starts steaming. Steaming rests, until under 80 degrees it is keeping. Keeping rests; the cancel key turns
    it off, or else under 65 degrees it is warming. Warming heats low; cancel turns it off, or else at 72 or
    more it is keeping.
    """
    mode = "off"
    heat = 40.0
    while True:
        key = pick(rng, none=15, cook=4, cancel=1.5)
        degrees = round(heat, 1)
        if mode == "off" and key == "cook":
            mode = "boiling"
        elif mode == "boiling" and degrees >= 103:
            mode = "steaming"
        elif mode == "steaming" and degrees < 80:
            mode = "keeping"
        elif mode in ("keeping", "warming") and key == "cancel":
            mode = "off"
        elif mode == "keeping" and degrees < 65:
            mode = "warming"
        elif mode == "warming" and degrees >= 72:
            mode = "keeping"
        action = {"boiling": "heat_high", "warming": "heat_low"}.get(mode, "rest")
        yield {"key": key, "degrees": degrees, "humidity": rng.randint(35, 70)}, action
        heat += {"heat_high": 9, "heat_low": 3.5, "rest": 0.09 * (25 - heat)}[action] * rng.uniform(0.4, 1.6)


# Ordinary: time in the mode, or a count since entering it.


def transfer_switch(rng: Random) -> Play:
    """Timed. When normal it uses mains; under 200 volts it doubts. Doubting uses mains; at 200 or more it is
    normal, or else after 5 s it cranks. Cranking runs the starter, until 1400 rpm or more puts it on backup.
    Backup uses the generator; at 215 volts or more it is proving. Proving uses the generator; under 215 it is
    on backup, or else after 10 s it is normal.
    """
    mode = "normal"
    time = since = 0.0
    sagging = False
    engine = 0.0
    action = "mains"
    while True:
        time += rng.randint(2, 14) / 4
        if rng.random() < (0.16 if sagging else 0.11):
            sagging = not sagging
        volts = round(rng.gauss(175, 20) if sagging else rng.gauss(229, 8))
        engine += rng.uniform(0.3, 0.7) * ({"mains": 0, "starter": 1600, "generator": 1500}[action] - engine)
        rpm = round(engine / 10) * 10
        was = mode
        if mode == "normal" and volts < 200:
            mode = "doubting"
        elif mode == "doubting" and volts >= 200:
            mode = "normal"
        elif mode == "doubting" and time - since >= 5:
            mode = "cranking"
        elif mode == "cranking" and rpm >= 1400:
            mode = "backup"
        elif mode == "backup" and volts >= 215:
            mode = "proving"
        elif mode == "proving" and volts < 215:
            mode = "backup"
        elif mode == "proving" and time - since >= 10:
            mode = "normal"
        if mode != was:
            since = time
        action = {"normal": "mains", "doubting": "mains", "cranking": "starter"}.get(mode, "generator")
        yield {"time": time, "volts": volts, "rpm": rpm, "load_kw": rng.randint(10, 60)}, action


def frame_aligner(rng: Random) -> Play:
    """When hunting it slips, and a good word starts confirming. Confirming mutes; a bad word sets it hunting,
    and its 3rd good word locks it. When locked it delivers, and a bad word makes it suspect. When suspect it
    still delivers; its 2nd bad word sets it hunting, and its 4th good word locks it. Data words change
    nothing.
    """
    mode = "hunting"
    good = bad = 0
    power = drift(rng, -18, 2)
    while True:
        word = pick(rng, data=3, good=5, bad=1.8)
        was = mode
        good += word == "good"
        bad += word == "bad"
        if mode == "hunting" and word == "good":
            mode = "confirming"
        elif mode == "confirming" and word == "bad":
            mode = "hunting"
        elif mode == "confirming" and good >= 3:
            mode = "locked"
        elif mode == "locked" and word == "bad":
            mode = "suspect"
        elif mode == "suspect" and bad >= 2:
            mode = "hunting"
        elif mode == "suspect" and good >= 4:
            mode = "locked"
        if mode != was:
            good = bad = 0
        action = {"hunting": "slip", "confirming": "mute"}.get(mode, "deliver")
        yield {"word": word, "laser_dbm": next(power)}, action


def ventilator(rng: Random) -> Play:
    """When listening it vents; an effort over 2 starts an assisted breath, or else after 5 steps a forced
    one. Both blow. The assisted breath ends at a flow under 15, and it is then exhaling. The forced breath
    ends after 3 steps in a plateau, which seals and after 2 steps is exhaling. Exhaling vents, and after 3
    steps it is listening. The first step counts as having entered listening.
    """
    mode = "listening"
    age = -1
    stream = 0.0
    action = "vent"
    oxygen = drift(rng, 95, 1.2)
    while True:
        effort = round(rng.expovariate(1 / 1.1), 1)
        if action != "blow":
            stream = 0.0
        else:
            stream = stream * rng.uniform(0.5, 0.9) if stream else rng.uniform(25, 55)
        flow = round(stream + rng.gauss(0, 2))
        was = mode
        age += 1
        if mode == "listening" and effort > 2:
            mode = "assisted"
        elif mode == "listening" and age >= 5:
            mode = "forced"
        elif mode == "assisted" and flow < 15:
            mode = "exhaling"
        elif mode == "forced" and age >= 3:
            mode = "plateau"
        elif mode == "plateau" and age >= 2:
            mode = "exhaling"
        elif mode == "exhaling" and age >= 3:
            mode = "listening"
        if mode != was:
            age = 0
        action = {"assisted": "blow", "forced": "blow", "plateau": "seal"}.get(mode, "vent")
        yield (
            {"effort": effort, "flow": flow, "oxygen": next(oxygen), "posture": pick(rng, back=3, side=1)},
            action,
        )


def platform_jumper(rng: Random) -> Play:
    """When grounded it runs; the jump key starts rising, or else a gap starts a grace period. In grace it
    runs; jump starts rising, or else floor grounds it, or else after 2 steps it is falling. Rising, it
    ascends, and after 4 steps it is falling. Falling, it descends; floor grounds it, or else the dive key
    starts a dive. The dive descends too, until floor starts a roll. It rolls, and after 3 steps it is
    grounded.
    """
    mode = "grounded"
    age = 0
    below = "floor"
    while True:
        if rng.random() < 0.27:
            below = "gap" if below == "floor" else "floor"
        key = pick(rng, none=7, jump=1.5, dive=2)
        was = mode
        age += 1
        if mode in ("grounded", "grace") and key == "jump":
            mode = "rising"
        elif mode == "grounded" and below == "gap":
            mode = "grace"
        elif mode in ("grace", "falling") and below == "floor":
            mode = "grounded"
        elif (mode == "grace" and age >= 2) or (mode == "rising" and age >= 4):
            mode = "falling"
        elif mode == "falling" and key == "dive":
            mode = "diving"
        elif mode == "diving" and below == "floor":
            mode = "rolling"
        elif mode == "rolling" and age >= 3:
            mode = "grounded"
        if mode != was:
            age = 0
        action = {"grounded": "run", "grace": "run", "rising": "ascend", "rolling": "roll"}.get(
            mode, "descend"
        )
        yield {"key": key, "below": below, "coins_in_view": rng.randint(0, 9)}, action


# Hard: two features together.


def spot_welder(rng: Random) -> Play:
    """When ready it is open, and the pedal starts a squeeze. That clamps until a force of 300 or more, then
    welds until its 3rd step with a current over 8, then clamps to cool for 4 steps, and is ready again. In
    any mode a broken light curtain pauses it: it halts, takes no transition, and counts neither the step nor
    its current.
    """
    mode = "ready"
    age = pulses = 0
    force = 0
    curtain = "whole"
    while True:
        if rng.random() < (0.45 if curtain == "broken" else 0.07):
            curtain = "whole" if curtain == "broken" else "broken"
        pedal = pick(rng, up=3, down=1)
        current = round(rng.gauss(8.2, 1.5), 1)
        action = "halt"
        if curtain == "whole":
            was = mode
            age += 1
            pulses += current > 8
            if mode == "ready" and pedal == "down":
                mode = "squeeze"
            elif mode == "squeeze" and force >= 300:
                mode = "welding"
            elif mode == "welding" and pulses >= 3:
                mode = "cooling"
            elif mode == "cooling" and age >= 4:
                mode = "ready"
            if mode != was:
                age = pulses = 0
            action = {"ready": "open", "welding": "weld"}.get(mode, "clamp")
        observation = {
            "pedal": pedal,
            "curtain": curtain,
            "force": force,
            "current": current,
            "hall_db": rng.randint(70, 95),
        }
        yield observation, action
        if action == "open":
            force = rng.randint(0, 20)
        elif action != "halt":
            force += round(rng.uniform(0.2, 0.6) * (380 - force)) + rng.randint(-10, 10)


def cash_machine(rng: Random) -> Play:
    """Timed. When idle it shows adverts, and a card asks for the PIN. There it prompts; a right PIN opens the
    menu, and the 2nd wrong PIN retains the card. In the menu it prompts; a choice offers cash, or else after
    20 s it is idle. It offers cash until a take makes it idle, or else for 15 s, and then retains. It retains
    for 10 s, and is then idle. Before all these, a cancel makes any mode idle.
    """
    mode = "idle"
    time = since = 0.0
    wrong = 0
    while True:
        time += rng.randint(2, 14) / 2
        event = pick(rng, none=3, card=5, right=4, wrong=4, choice=4, take=3, cancel=1)
        was = mode
        wrong += event == "wrong"
        if event == "cancel":
            mode = "idle"
        elif mode == "idle" and event == "card":
            mode = "pin"
        elif mode == "pin" and event == "right":
            mode = "menu"
        elif mode == "pin" and wrong >= 2:
            mode = "retaining"
        elif mode == "menu" and event == "choice":
            mode = "offering"
        elif (mode == "menu" and time - since >= 20) or (mode == "offering" and event == "take"):
            mode = "idle"
        elif mode == "offering" and time - since >= 15:
            mode = "retaining"
        elif mode == "retaining" and time - since >= 10:
            mode = "idle"
        if mode != was:
            since, wrong = time, 0
        action = {"idle": "advert", "offering": "offer", "retaining": "retain"}.get(mode, "prompt")
        yield {"time": time, "event": event, "street_lux": rng.randint(50, 900)}, action


def survey_drone(rng: Random) -> Play:
    """Timed. When parked it idles, and a launch starts a climb. It ascends until a height of 30 or more
    starts the survey. That cruises; its 3rd waypoint sends it home, or else wind over 11 makes it shelter.
    Sheltering, it hovers, and after 9 s restarts the survey. Going home it cruises, and a waypoint starts
    landing. It descends until a height of 0 parks it. Before all these, a recall starts landing in any mode
    but parked or landing.
    """
    mode = "parked"
    time = since = 0.0
    waypoints = 0
    height = 0
    winds = drift(rng, 7.5, 3, 0.6)
    while True:
        time += rng.randint(4, 18) / 4
        event = pick(rng, none=9, launch=7, waypoint=9, recall=0.9)
        wind = max(0.0, next(winds))
        was = mode
        waypoints += event == "waypoint"
        if event == "recall" and mode not in ("parked", "landing"):
            mode = "landing"
        elif mode == "parked" and event == "launch":
            mode = "climb"
        elif mode == "climb" and height >= 30:
            mode = "survey"
        elif mode == "survey" and waypoints >= 3:
            mode = "home"
        elif mode == "survey" and wind > 11:
            mode = "shelter"
        elif mode == "shelter" and time - since >= 9:
            mode = "survey"
        elif mode == "home" and event == "waypoint":
            mode = "landing"
        elif mode == "landing" and height == 0:
            mode = "parked"
        if mode != was:
            since, waypoints = time, 0
        action = {"parked": "idle", "climb": "ascend", "shelter": "hover", "landing": "descend"}.get(
            mode, "cruise"
        )
        yield (
            {"time": time, "event": event, "height": height, "wind": wind, "satellites": rng.randint(7, 16)},
            action,
        )
        height = max(0, height + {"ascend": 1, "descend": -1}.get(action, 0) * rng.randint(6, 16))


SCRIPTS = (
    expense_claim,
    level_crossing,
    rice_cooker,
    transfer_switch,
    frame_aligner,
    ventilator,
    platform_jumper,
    spot_welder,
    cash_machine,
    survey_drone,
)
NOISY = (rice_cooker, ventilator, cash_machine)
