from twins import twin


@twin("cooldown(on, steps=3)")
def cooldown(on):
    left = 0
    for wanted in on:
        is_used = wanted and left == 0
        left = 3 if is_used else max(left - 1, 0)
        yield is_used


@twin("magazine(on, rounds=4, reload=3)")
def magazine(on):
    rounds, reloading = 4, 0
    for wanted in on:
        if reloading:
            reloading -= 1
            yield 2
        elif wanted:
            rounds -= 1
            if rounds == 0:
                rounds, reloading = 4, 3
            yield 1
        else:
            yield 0


@twin("stamina(switch, cost=12, gain=5, size=30)")
def stamina(switch):
    pool = 30
    for wanted in switch:
        moves = wanted and pool >= 12
        if moves:
            pool -= 12
        pool = min(pool + 5, 30)
        yield moves


@twin("overheat(on, cooling=0.5, limit=4, resume=1)")
def overheat(on):
    heat, is_locked = 0, False
    for wanted in on:
        if wanted and not is_locked:
            heat += 1
            is_locked = heat >= 4
        else:
            heat = max(heat - 0.5, 0)
            is_locked = is_locked and heat > 1
        yield is_locked


@twin("combo(switch, steps=3)")
def combo(switch):
    chain = pause = 0
    for hit in switch:
        if pause >= 3:
            chain = 0
        chain += hit
        pause = 0 if hit else pause + 1
        yield chain


@twin("suspicion(amount, fading=1.5, alert=5, calm=1)")
def suspicion(amount):
    meter, is_alert = 0, False
    for stimulus in amount:
        meter = max(meter + stimulus - 1.5, 0)
        is_alert = meter > 1 if is_alert else meter >= 5
        yield is_alert
