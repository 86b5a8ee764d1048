"""Players and traders."""

from elote import EloCompetitor
from pokerkit import Automation, NoLimitTexasHoldem
from renkodf import RenkoWS
from world import pick, program


@program("elote", "MIT")
def elo_rating(rng):
    """The rating R starts at 1500. Each game adds 24 (S - 1 / (1 + 10^((opponent - R) / 400))), where S is 1
    for a win, 0.5 for a draw and 0 for a loss. The action is the new R."""
    player, skill = EloCompetitor(1500, k_factor=24), rng.uniform(1200, 1900)
    while True:
        rating = round(rng.gauss(player.rating, 180))
        opponent, edge = EloCompetitor(rating), rng.gauss(skill - rating, 280)
        result = "win" if edge > 60 else "loss" if edge < -60 else "draw"
        if result == "win":
            player.beat(opponent)
        elif result == "loss":
            opponent.beat(player)
        else:
            player.tied(opponent)
        yield {
            "opponent": rating,
            "result": result,
            "moves": rng.randint(15, 90),
            "action": round(player.rating, 4),
        }


@program("pokerkit", "MIT")
def poker_raise(rng):
    """Whenever the street changes, the bet is reset to 10 (preflop) or 0 and the step to 10. A call is
    allowed. A raise is allowed if raise_to is at least bet + step, and then the step becomes raise_to - bet
    and the bet raise_to; else it is too_small and changes nothing. (Nobody runs short of chips.)"""
    while True:
        hand = NoLimitTexasHoldem.create_state(tuple(Automation), True, 0, (5, 10), 10, 10**9, 3)
        while hand.actor_index is not None:
            street = ("preflop", "flop", "turn", "river")[hand.street_index]
            move, amount, action = pick(rng, call=5, **{"raise": 4}), 0, "allowed"
            if move == "call":
                hand.check_or_call()
            else:
                bet = max(hand.bets)
                amount = bet + rng.randint(1, 25 + bet // 2)
                if hand.can_complete_bet_or_raise_to(amount):
                    hand.complete_bet_or_raise_to(amount)
                else:
                    action = "too_small"
            yield {
                "street": street,
                "move": move,
                "raise_to": amount,
                "think_s": rng.randint(1, 30),
                "action": action,
            }


@program("renkodf", "MIT")
def renko_bricks(rng):
    """The level starts at the first price rounded down to a multiple of 2, heading up. Act (up or down) when
    the price is at least 2 beyond the level in the present direction, or at least 4 against it, which turns
    the direction; the level then moves towards the price by as many whole 2s as fit. Otherwise none."""
    price, tick = round(rng.uniform(150, 250), 2), 0
    chart = RenkoWS(tick, price, brick_size=2)
    while True:
        before = len(chart._df_renko)
        chart.add_prices(tick, price)
        bricks = chart._df_renko  # renko_df() gives the same, but copies it all
        action = "none" if len(bricks) == before else "up" if bricks["direction"].iat[-1] > 0 else "down"
        yield {"price": price, "volume": rng.randint(100, 9000), "action": action}
        price, tick = round(price + rng.gauss(0, 1.3), 2), tick + 1
