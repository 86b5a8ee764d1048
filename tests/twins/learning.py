import math

from twins import twin


@twin("delta_rule(x, on, rate=0.2, first=1)")
def delta_rule(x, on):
    value = 1
    for reward, chosen in zip(x, on, strict=True):
        if chosen:
            value += 0.2 * (reward - value)
        yield value


@twin("two_rates(x, gain=0.4, loss=0.1, first=1)")
def two_rates(x):
    value = 1
    for reward in x:
        surprise = reward - value
        value += 0.4 * max(surprise, 0) + 0.1 * min(surprise, 0)
        yield value


@twin("knowledge(switch, first=0.3, learn=0.1)")
def knowledge(switch):
    """The forward pass of a hidden Markov model, in which a skill is never forgotten."""
    known, unknown = 0.3, 0.7
    for correct in switch:
        known *= 0.9 if correct else 0.1
        unknown *= 0.2 if correct else 0.8
        known, unknown = known / (known + unknown), unknown / (known + unknown)
        known, unknown = known + 0.1 * unknown, 0.9 * unknown
        yield known


@twin("staircase(on, down=3, up=2)")
def staircase(on):
    answers = []  # since the level last moved
    for correct in on:
        answers.append(correct)
        move = -1 if answers[-3:] == [True] * 3 else 1 if answers[-2:] == [False] * 2 else 0
        if move:
            answers = []
        yield move


@twin("leitner_box(on, boxes=4)")
def leitner_box(on):
    box = 1
    for correct in on:
        box = min(box + 1, 4) if correct else 1
        yield box


def supermemo(grades):
    """The factor and the interval after each review."""
    factor, repetitions, interval = 2.5, 0, 0
    for grade in grades:
        repetitions = repetitions + 1 if grade >= 3 else 0
        interval = {0: 1, 1: 1, 2: 6}.get(repetitions) or math.ceil(round(interval * factor, 6))
        factor = max(round(factor - 0.8 + 0.28 * grade - 0.02 * grade**2, 2), 1.3)
        yield factor, interval


@twin("easiness(grade)")
def easiness(grade):
    return [factor for factor, _ in supermemo(grade)]


@twin("review_interval(grade)")
def review_interval(grade):
    return [interval for _, interval in supermemo(grade)]


@twin("elo(on, 1000 + 10 * z)")
def elo(on, z):
    rating = 1500
    for won, each in zip(on, z, strict=True):
        own, other = 10 ** (rating / 400), 10 ** ((1000 + 10 * each) / 400)
        rating += 32 * (won - own / (own + other))
        yield rating


@twin("confidence_bound(x, on, bonus=0.5)")
def confidence_bound(x, on):
    rewards = []
    for plays, (reward, is_chosen) in enumerate(zip(x, on, strict=True), 1):
        rewards += [reward] * is_chosen
        yield (
            sum(rewards) / len(rewards) + 0.5 * math.sqrt(2 * math.log(plays) / len(rewards))
            if rewards
            else ...
        )
