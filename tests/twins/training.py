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
