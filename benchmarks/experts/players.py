"""Game bots, gamblers and traders."""

from random import Random

from .script import Play, drift, pick


def shooter(rng: Random) -> Play:
    """Reload after 6 shots. Else, with no enemy in sight (no distance), reload after 3 shots or more, or else
    patrol. With one nearer than 10, throw a grenade unless it threw one in the last 12 steps. Else shoot at
    one nearer than 25, and approach one farther off.
    """
    shots, cooldown, distance = 0, 0, None
    for health in drift(rng, 70, 10):
        if shots >= 6:
            action = "reload"
        elif distance is None:
            action = "reload" if shots >= 3 else "patrol"
        elif distance < 10 and not cooldown:
            action = "grenade"
        else:
            action = "shoot" if distance < 25 else "approach"
        done = yield {"distance": distance, "health": health, "ground": pick(rng, sand=1, rock=1)}, action
        shots = 0 if done == "reload" else shots + (done == "shoot")
        cooldown = 12 if done == "grenade" else max(cooldown - 1, 0)
        if distance is None:
            distance = round(rng.uniform(3, 40), 1) if rng.random() < 0.3 else None
        elif rng.random() < {"shoot": 0.15, "grenade": 0.4}.get(done, 0.03):
            distance = None
        else:
            distance = round(abs(distance - rng.gauss(4 if done == "approach" else 1, 2)), 1)


def card_counter(rng: Random) -> Play:
    """Count +1 for each card from 2 to 6 and -1 for each from 10 to ace (14), this one included, since the
    last shuffle (no card). Bet high at a count of 3 or more, sit out at -3 or less, and otherwise bet low.
    """
    deck = [(rank, suit) for rank in range(2, 15) for suit in ("clubs", "diamonds", "hearts", "spades")]
    while True:
        count = 0
        for rank, suit in rng.sample(deck, rng.randint(25, 45)):
            count += (rank <= 6) - (rank >= 10)
            action = "bet_high" if count >= 3 else "sit_out" if count <= -3 else "bet_low"
            yield {"dealer": "deals", "rank": rank, "suit": suit}, action
        yield {"dealer": "shuffles", "rank": None, "suit": None}, "bet_low"


def trailing_stop(rng: Random) -> Play:
    """Holding nothing, buy after three rises in a row. Holding, sell when the price is more than 2 below its
    peak since the purchase. Otherwise wait.
    """
    peak, previous, rises = None, None, 0
    for price in drift(rng, 100, 5, pull=0.02):
        rises = rises + 1 if previous is not None and price > previous else 0
        if peak is None:
            action = "buy" if rises >= 3 else "wait"
        else:
            peak = max(peak, price)
            action = "sell" if price < peak - 2 else "wait"
        done = yield {"price": price, "volume": round(rng.lognormvariate(7, 0.5))}, action
        peak, previous = {"buy": price, "sell": None}.get(done, peak), price


def paddle(rng: Random) -> Play:
    """Reactive. While the ball comes nearer, move to within 1 of its height; while it leaves, to within 1 of
    the middle, which is 0.
    """
    height, ball = 0.0, 0.0
    while True:
        for heading in ("nearer", "away"):
            slope = rng.uniform(-1.2, 1.2)
            for _ in range(rng.randint(8, 16)):
                slope = -slope if abs(ball + slope) > 10 else slope
                ball += slope
                seen = {"heading": heading, "height": round(height, 2), "gap": round(ball - height, 2)}
                error = seen["gap"] if heading == "nearer" else -seen["height"]
                done = yield seen, "up" if error > 1 else "down" if error < -1 else "stay"
                height += {"up": 1, "down": -1, "stay": 0}[done] * rng.uniform(0.8, 1.2)


def rock_paper_scissors(rng: Random) -> Play:
    """Random. Throw each sign equally often, whatever the opponent threw last and whatever the score."""
    signs, theirs, score = ["rock", "paper", "scissors"], None, 0
    while True:
        done = yield {"opponent": theirs, "score": score}, rng.choice(signs)
        theirs = pick(rng, rock=5, paper=3, scissors=2)
        score += (0, 1, -1)[(signs.index(done) - signs.index(theirs)) % 3]


def villager(rng: Random) -> Play:
    """Random. Stand, stroll, chat or wave at odds of 60, 25, 12 and 3, whatever goes on around it."""
    for light, noise in zip(drift(rng, 50, 20, pull=0.02), drift(rng, 40, 8), strict=True):
        seen = {"light": light, "noise": noise, "passing": pick(rng, nobody=7, player=2, guard=1)}
        yield seen, pick(rng, stand=60, stroll=25, chat=12, wave=3)
