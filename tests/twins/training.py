import math

from twins import twin


@twin("step_decay(count(not start), first=3, factor=0.5, steps=70)")
def step_decay(t):
    rate = 3
    for done in range(1, len(t) + 1):
        yield rate
        if done % 70 == 0:
            rate *= 0.5


@twin("cosine_annealing(count(not start), first=3, least=0.5, steps=40)")
def cosine_annealing(t):
    since_restart = 0
    for _ in t:
        yield 0.5 + (3 - 0.5) * math.cos(math.pi / 2 * since_restart / 40) ** 2
        since_restart = 0 if since_restart == 39 else since_restart + 1


@twin("loss_scale(rare, steps=4)")
def loss_scale(rare):
    scale, good_steps = 2**16, 0
    for overflow in rare:
        good_steps += 1
        if overflow:
            scale, good_steps = scale / 2, 0
        elif good_steps == 4:
            scale, good_steps = scale * 2, 0
        yield scale


@twin("cyclic_rate(count(not start), least=1, most=4, steps=25)")
def cyclic_rate(t):
    for epoch in range(len(t)):
        cycle = math.floor(1 + epoch / 50)
        yield 1 + 3 * max(0, 1 - abs(epoch / 25 - 2 * cycle + 1))


@twin("warm_up_rate(count(always), most=2, steps=100)")
def warm_up_rate(t):
    return [20 * min(epoch**-0.5, epoch * 100**-1.5) for epoch in range(1, len(t) + 1)]
