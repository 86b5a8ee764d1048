"""Scripted experts built as statecharts, whose mode is never logged.

Each starts in the first mode that its docstring names. A step reads the observation, takes at most one
transition (the first stated that applies), and then acts in the mode it has reached. "After 3 steps" is on
the third step after the one that entered the mode; seconds and counts likewise run from the entering step,
whose own event is not counted.
"""

from random import Random

from .script import Play, drift, pick

# Plain: events and thresholds.


def garage_door(rng: Random) -> Play:
    """When parked low it rests, and a press starts it opening. When opening it raises, until a press or a
    height of 200 or more parks it high. When parked high it rests, and a press with the beam clear starts it
    closing. When closing it lowers; a blocked beam starts it opening, or else a press or a height of 0 parks
    it low.
    """
    mode = "low"
    height = 0
    outside = drift(rng, 12, 5)
    while True:
        button = pick(rng, none=5, press=1)
        beam = pick(rng, clear=9, blocked=1)
        if mode == "low" and button == "press":
            mode = "opening"
        elif (mode == "opening" and button == "press") or (mode == "opening" and height >= 200):
            mode = "high"
        elif mode == "high" and button == "press" and beam == "clear":
            mode = "closing"
        elif mode == "closing" and beam == "blocked":
            mode = "opening"
        elif (mode == "closing" and button == "press") or (mode == "closing" and height == 0):
            mode = "low"
        action = {"opening": "raise", "closing": "lower"}.get(mode, "rest")
        yield {"button": button, "beam": beam, "height": height, "outside": next(outside)}, action
        height += {"raise": 1, "lower": -1, "rest": 0}[action] * rng.randint(25, 55)
        height = min(210, max(0, height))


def desk_phone(rng: Random) -> Play:
    """When idle it is silent; a call sets it ringing, and the hook key dialling. When ringing it rings; hook
    starts talking, and a drop makes it idle. When dialling it gives a tone; an answer starts talking, and
    hook makes it idle. When talking it gives audio; hold makes it held, and hook or a drop idle. When held it
    is silent; hold resumes talking, and a drop makes it idle.
    """
    mode = "idle"
    while True:
        event = pick(rng, none=10, call=2, hook=2, answer=3, hold=3, drop=1.5)
        if mode == "idle" and event == "call":
            mode = "ringing"
        elif mode == "idle" and event == "hook":
            mode = "dialling"
        elif (mode == "ringing" and event == "hook") or (mode == "dialling" and event == "answer"):
            mode = "talking"
        elif mode == "talking" and event == "hold":
            mode = "held"
        elif mode == "held" and event == "hold":
            mode = "talking"
        elif (mode in ("dialling", "talking") and event == "hook") or (
            mode in ("ringing", "talking", "held") and event == "drop"
        ):
            mode = "idle"
        action = {"ringing": "ring", "dialling": "tone", "talking": "audio"}.get(mode, "silent")
        yield {"event": event, "room_noise": rng.randint(30, 70)}, action


def comment_stripper(rng: Random) -> Play:
    """In code it copies; a quote opens a string, and a slash is held. After the held slash, a star opens a
    comment, and anything else flushes and returns to code. A string is copied up to its closing quote, and a
    backslash in it escapes the next character. A comment is dropped, from its opening star up to and
    including a slash that directly follows a later star.
    """
    mode = "code"
    while True:
        char = pick(rng, letter=6, space=2, slash=4, star=4, quote=1.5, backslash=1.5)
        action = "drop" if mode in ("comment", "star") else "copy"
        if mode == "code" and char == "quote":
            mode = "string"
        elif mode == "code" and char == "slash":
            mode, action = "slash", "hold"
        elif mode == "slash" and char == "star":
            mode, action = "comment", "drop"
        elif mode == "slash":
            mode, action = "code", "flush"
        elif mode == "string" and char == "quote":
            mode = "code"
        elif mode == "string" and char == "backslash":
            mode = "escape"
        elif mode == "escape":
            mode = "string"
        elif mode == "comment" and char == "star":
            mode = "star"
        elif mode == "star" and char == "slash":
            mode = "code"
        elif mode == "star" and char != "star":
            mode = "comment"
        yield {"char": char, "buffered": rng.randint(1, 64)}, action


def canal_lock(rng: Random) -> Play:
    """When low it waits, and a request from above starts filling, as does a boat that has entered. When
    filling it fills, until a level of 300 or more makes it high. When high it waits, and a request from below
    starts draining, as does a boat that has entered. When draining it drains, until a level of 20 or less
    makes it low. On the step that reaches high or low it opens the gate instead of waiting.
    """
    mode = "low"
    water = 5.0
    wind = drift(rng, 15, 4)
    while True:
        signal = pick(rng, none=12, above=2, below=2, entered=1)
        level = round(water + rng.gauss(0, 8))
        action = None
        if (mode == "low" and signal == "above") or (mode == "low" and signal == "entered"):
            mode = "filling"
        elif mode == "filling" and level >= 300:
            mode, action = "high", "open_gate"
        elif (mode == "high" and signal == "below") or (mode == "high" and signal == "entered"):
            mode = "draining"
        elif mode == "draining" and level <= 20:
            mode, action = "low", "open_gate"
        action = action or {"filling": "fill", "draining": "drain"}.get(mode, "wait")
        yield {"signal": signal, "level": level, "wind": next(wind)}, action
        water += {"fill": 1, "drain": -1}.get(action, 0) * rng.uniform(30, 80)
        water = min(315.0, max(5.0, water))


def cruise_control(rng: Random) -> Play:
    """When off it is passive, and the main key makes it ready. When ready it is passive, and set at a speed
    of 40 or more engages it. When engaged it holds speed, and the brake suspends it. When suspended it shows
    standby, and set or resume at 40 or more engages it. In any mode but off, the main key turns it off.
    """
    mode = "off"
    speeds = drift(rng, 55, 18, 0.15)
    fuel = drift(rng, 40, 8, 0.02)
    while True:
        control = pick(rng, none=9, main=1.5, set=3, resume=2, brake=2.5)
        speed = max(0, round(next(speeds)))
        if mode == "off" and control == "main":
            mode = "ready"
        elif control == "main":
            mode = "off"
        elif (mode in ("ready", "suspended") and control == "set" and speed >= 40) or (
            mode == "suspended" and control == "resume" and speed >= 40
        ):
            mode = "engaged"
        elif mode == "engaged" and control == "brake":
            mode = "suspended"
        action = {"engaged": "hold_speed", "suspended": "standby"}.get(mode, "passive")
        yield (
            {"control": control, "speed": speed, "fuel": next(fuel), "radio": pick(rng, on=1, off=1)},
            action,
        )


# Ordinary: time in the mode, or a count since entering it.


def gas_burner(rng: Random) -> Play:
    """In standby it is off; water under 55 starts a purge, which runs the fan and after 4 steps starts
    ignition. Ignition sparks; a flame starts the run, or else after 3 steps it locks out. The run burns;
    water of 70 or more starts an overrun, or else a lost flame a purge. The overrun runs the fan and after 2
    steps goes to standby. The lockout is off, and the reset button takes it to standby.
    """
    mode = "standby"
    age = 0
    heat = 60.0
    action = "off"
    while True:
        heat += rng.uniform(1, 6) if action == "burn" else 0.07 * (35 - heat) + rng.gauss(0, 0.7)
        water = round(heat, 1)
        flame = "yes" if rng.random() < {"spark": 0.35, "burn": 0.94}.get(action, 0) else "no"
        button = pick(rng, none=4, reset=1)
        was = mode
        age += 1
        if mode == "standby" and water < 55:
            mode = "purge"
        elif mode == "purge" and age >= 4:
            mode = "ignition"
        elif mode == "ignition" and flame == "yes":
            mode = "run"
        elif mode == "ignition" and age >= 3:
            mode = "lockout"
        elif mode == "run" and water >= 70:
            mode = "overrun"
        elif mode == "run" and flame == "no":
            mode = "purge"
        elif (mode == "overrun" and age >= 2) or (mode == "lockout" and button == "reset"):
            mode = "standby"
        if mode != was:
            age = 0
        action = {"purge": "fan", "overrun": "fan", "ignition": "spark", "run": "burn"}.get(mode, "off")
        yield {"water": water, "flame": flame, "button": button, "mains": rng.randint(224, 238)}, action


def case_packer(rng: Random) -> Play:
    """When waiting it stops the belt, and a case arriving starts the lower layer. That runs the belt, and its
    4th bottle calls for a divider. It then stops the belt until the arm is done, which starts the upper
    layer. That runs the belt too, and its 3rd bottle starts sealing. It seals until the arm is done, and is
    then waiting.
    """
    mode = "waiting"
    bottles = 0
    while True:
        eye = pick(rng, empty=1, bottle=1)
        signal = pick(rng, none=4, case=2, arm_done=2)
        was = mode
        bottles += eye == "bottle"
        if mode == "waiting" and signal == "case":
            mode = "lower"
        elif mode == "lower" and bottles >= 4:
            mode = "divider"
        elif mode == "divider" and signal == "arm_done":
            mode = "upper"
        elif mode == "upper" and bottles >= 3:
            mode = "sealing"
        elif mode == "sealing" and signal == "arm_done":
            mode = "waiting"
        if mode != was:
            bottles = 0
        action = {"lower": "run_belt", "upper": "run_belt", "sealing": "seal"}.get(mode, "stop_belt")
        yield {"eye": eye, "signal": signal, "air_bar": round(rng.gauss(6, 0.2), 1)}, action


def hotel_lock(rng: Random) -> Play:
    """Timed. When secured it is bolted; a guest or staff card releases it, and the knob sets privacy. In
    privacy it is bolted; a guest card releases it, and the knob secures it. When released it is unbolted; an
    open door makes it ajar, or else after 6 s it is secured. When ajar it is unbolted; a shut door secures
    it, or else after 10 s it starts warning. When warning it beeps, and a shut door secures it.
    """
    mode = "secured"
    time = since = 0.0
    door = "shut"
    action = "bolted"
    while True:
        time += rng.randint(2, 14) / 4
        event = pick(rng, none=12, guest=2, staff=3, knob=2)
        if door == "open" and rng.random() < 0.2:
            door = "shut"
        elif action == "unbolted" and rng.random() < 0.25:
            door = "open"
        was = mode
        if (mode in ("secured", "privacy") and event == "guest") or (mode == "secured" and event == "staff"):
            mode = "released"
        elif mode == "secured" and event == "knob":
            mode = "privacy"
        elif mode == "privacy" and event == "knob":
            mode = "secured"
        elif mode == "released" and door == "open":
            mode = "ajar"
        elif (mode == "released" and time - since >= 6) or (mode in ("ajar", "warning") and door == "shut"):
            mode = "secured"
        elif mode == "ajar" and time - since >= 10:
            mode = "warning"
        if mode != was:
            since = time
        action = {"released": "unbolted", "ajar": "unbolted", "warning": "beep"}.get(mode, "bolted")
        yield {"time": time, "event": event, "door": door, "corridor_lux": rng.randint(80, 200)}, action


def charging_bull(rng: Random) -> Play:
    """When grazing it stands, and a player nearer than 12 makes it wind up. Winding up, it stands, and after
    3 steps it charges. Charging, it runs; hitting a wall stuns it, or else after 5 steps it is returning.
    When stunned it stands, and after 4 steps it is returning. Returning, it walks; a player nearer than 5
    makes it wind up, or else the ground being grass sets it grazing.
    """
    mode = "grazing"
    age = 0
    distances = drift(rng, 15, 8, 0.3)
    while True:
        distance = abs(next(distances))
        ground = pick(rng, dirt=6, grass=2, wall=1.2)
        was = mode
        age += 1
        if mode == "grazing" and distance < 12:
            mode = "winding"
        elif mode == "winding" and age >= 3:
            mode = "charging"
        elif mode == "charging" and ground == "wall":
            mode = "stunned"
        elif (mode == "charging" and age >= 5) or (mode == "stunned" and age >= 4):
            mode = "returning"
        elif mode == "returning" and distance < 5:
            mode = "winding"
        elif mode == "returning" and ground == "grass":
            mode = "grazing"
        if mode != was:
            age = 0
        action = {"charging": "run", "returning": "walk"}.get(mode, "stand")
        observation = {
            "distance": distance,
            "ground": ground,
            "weapon": pick(rng, sword=2, bow=1),
            "frame_ms": rng.randint(14, 22),
        }
        yield observation, action


# Hard: two features together.


def dishwasher(rng: Random) -> Play:
    """When idle it is off, and start begins filling. It fills until a level of 30 or more, then sprays to
    wash for 6 steps, then sprays to rinse until a turbidity under 20, then drains for 3 steps, and is idle
    again. In any mode an open door pauses it: it is off, takes no transition, and the step does not count as
    time spent.
    """
    mode = "idle"
    age = 0
    level = 0
    door = "shut"
    murk = drift(rng, 28, 10, 0.5)
    while True:
        if rng.random() < (0.4 if door == "open" else 0.07):
            door = "shut" if door == "open" else "open"
        button = pick(rng, none=3, start=1)
        turbidity = max(0, round(next(murk)))
        action = "off"
        if door == "shut":
            was = mode
            age += 1
            if mode == "idle" and button == "start":
                mode = "filling"
            elif mode == "filling" and level >= 30:
                mode = "wash"
            elif mode == "wash" and age >= 6:
                mode = "rinse"
            elif mode == "rinse" and turbidity < 20:
                mode = "draining"
            elif mode == "draining" and age >= 3:
                mode = "idle"
            if mode != was:
                age = 0
            action = {"idle": "off", "filling": "fill", "draining": "drain"}.get(mode, "spray")
        observation = {
            "button": button,
            "door": door,
            "level": level,
            "turbidity": turbidity,
            "mains": rng.randint(224, 238),
        }
        yield observation, action
        level = max(0, level + {"fill": 1, "drain": -2}.get(action, 0) * rng.randint(5, 12))


def defibrillator(rng: Random) -> Play:
    """Timed. When analysing it says stand clear; its 3rd beat over 180 starts charging, or else after 8 s it
    starts CPR. When charging it says stand clear, and after 4 s it is armed. When armed it says press; the
    button gives a shock for that step and starts CPR, or else a beat of 180 or less starts analysing. In CPR
    it says compress, and after 12 s it starts analysing. The first step counts as having entered analysing.
    """
    mode = "analysing"
    time = 0.0
    since = None
    fast = 0
    racing = False
    while True:
        time += rng.randint(2, 10) / 4
        if rng.random() < 0.18:
            racing = not racing
        beat = round(rng.gauss(205, 20) if racing else rng.gauss(145, 30))
        button = pick(rng, none=2, press=1)
        was = mode
        action = None
        if since is None:
            since = time
        else:
            fast += beat > 180
        if mode == "analysing" and fast >= 3:
            mode = "charging"
        elif mode == "analysing" and time - since >= 8:
            mode = "cpr"
        elif mode == "charging" and time - since >= 4:
            mode = "armed"
        elif mode == "armed" and button == "press":
            mode, action = "cpr", "shock"
        elif (mode == "armed" and beat <= 180) or (mode == "cpr" and time - since >= 12):
            mode = "analysing"
        if mode != was:
            since, fast = time, 0
        action = action or {"armed": "say_press", "cpr": "say_compress"}.get(mode, "say_stand_clear")
        yield {"time": time, "beat": beat, "button": button, "ambient_db": rng.randint(40, 85)}, action


def ppp_link(rng: Random) -> Play:
    """When down it is quiet, and a carrier starts negotiating. Negotiating, it sends requests, and an ack
    starts login. In login it sends requests too; an ack brings it up, and the 2nd nak bars it. When up it
    forwards, and the 3rd nak starts negotiating. When barred it is quiet, and after 6 steps it is down.
    Before all these, in any mode, a hangup puts it down.
    """
    mode = "down"
    age = naks = 0
    while True:
        event = pick(rng, none=7, carrier=4, ack=4, nak=6, hangup=1.3)
        was = mode
        age += 1
        naks += event == "nak"
        if event == "hangup":
            mode = "down"
        elif mode == "down" and event == "carrier":
            mode = "negotiating"
        elif mode == "negotiating" and event == "ack":
            mode = "login"
        elif mode == "login" and event == "ack":
            mode = "up"
        elif mode == "login" and naks >= 2:
            mode = "barred"
        elif mode == "up" and naks >= 3:
            mode = "negotiating"
        elif mode == "barred" and age >= 6:
            mode = "down"
        if mode != was:
            age = naks = 0
        action = {"negotiating": "request", "login": "request", "up": "forward"}.get(mode, "quiet")
        yield {"event": event, "queue": rng.randint(0, 40), "port": pick(rng, a=1, b=1)}, action


def car_charge_point(rng: Random) -> Play:
    """Timed. When free it is open, and a card authorises it. When authorised it is open; a plug that is in
    starts full power, or else after 40 s it is free. At full power, 60 degrees or more starts cooling, which
    is open and after 30 s starts half power. Half power returns to full under 45 degrees. Before all these,
    in any mode, the stop key makes it free, and so does a plug that is out at full power, in cooling or at
    half power.
    """
    mode = "free"
    time = since = 0.0
    plug = "out"
    heat = 35.0
    action = "open"
    while True:
        time += rng.randint(3, 18)
        if rng.random() < (0.05 if plug == "in" else 0.14):
            plug = "out" if plug == "in" else "in"
        key = pick(rng, none=22, card=7, stop=1)
        heat += 0.16 * ({"full": 82, "half": 38, "open": 38}[action] - heat) + rng.gauss(0, 1.5)
        degrees = round(heat, 1)
        was = mode
        if key == "stop" or (mode in ("full", "cooling", "half") and plug == "out"):
            mode = "free"
        elif mode == "free" and key == "card":
            mode = "authorised"
        elif mode == "authorised" and plug == "in":
            mode = "full"
        elif mode == "authorised" and time - since >= 40:
            mode = "free"
        elif mode == "full" and degrees >= 60:
            mode = "cooling"
        elif mode == "cooling" and time - since >= 30:
            mode = "half"
        elif mode == "half" and degrees < 45:
            mode = "full"
        if mode != was:
            since = time
        action = mode if mode in ("full", "half") else "open"
        yield (
            {"time": time, "key": key, "plug": plug, "degrees": degrees, "signal": rng.randint(1, 5)},
            action,
        )


def canary_rollout(rng: Random) -> Play:
    """When stable it serves old, and a push starts the canary. The canary splits traffic; its 2nd step with
    errors over 5 starts a rollback, or else after 5 steps it soaks. Soaking splits too; errors over 8 start a
    rollback, or else an approval promotes it. Promoted, it serves new, and after 4 steps it is stable. The
    rollback reverts until errors are under 3, and is then stable. Before all these, an abort makes any mode
    stable.
    """
    mode = "stable"
    age = bad = 0
    load = drift(rng, 500, 90)
    while True:
        command = pick(rng, none=14, push=6, approve=5, abort=1.6)
        errors = round(rng.expovariate(1 / 3.6), 1)
        was = mode
        age += 1
        bad += errors > 5
        if command == "abort":
            mode = "stable"
        elif mode == "stable" and command == "push":
            mode = "canary"
        elif mode == "canary" and bad >= 2:
            mode = "rollback"
        elif mode == "canary" and age >= 5:
            mode = "soaking"
        elif mode == "soaking" and errors > 8:
            mode = "rollback"
        elif mode == "soaking" and command == "approve":
            mode = "promoted"
        elif (mode == "promoted" and age >= 4) or (mode == "rollback" and errors < 3):
            mode = "stable"
        if mode != was:
            age = bad = 0
        action = {"stable": "serve_old", "promoted": "serve_new", "rollback": "revert"}.get(mode, "split")
        yield {"command": command, "errors": errors, "load": round(next(load))}, action


SCRIPTS = (
    garage_door,
    desk_phone,
    comment_stripper,
    canal_lock,
    cruise_control,
    gas_burner,
    case_packer,
    hotel_lock,
    charging_bull,
    dishwasher,
    defibrillator,
    ppp_link,
    car_charge_point,
    canary_rollout,
)
NOISY = (desk_phone, canal_lock, case_packer, dishwasher, car_charge_point)
