"""Players and traders."""

import backtrader
import chess
import gymnasium
import pandas as pd
from gymnasium.envs.box2d.lunar_lander import heuristic
from mabwiser.mab import MAB, LearningPolicy
from world import ROWS, program


@program("gymnasium", "MIT")
def lunar_lander(rng):
    """Let turn = (clip(x/2 + vx, -0.4, 0.4) - angle)/2 - spin and lift = (0.55 |x| - y - vy)/2, or turn = 0
    and lift = -vy/2 if a leg touches. Fire main if lift exceeds both |turn| and 0.05; else right if
    turn < -0.05, left if turn > 0.05, else coast."""
    names = ("x", "y", "vx", "vy", "angle", "spin", "left_leg", "right_leg")
    with gymnasium.make("LunarLander-v3") as env:
        over = True
        while True:
            if over:
                observation, _ = env.reset(seed=rng.randrange(2**31))
            state = [round(float(value), 4) for value in observation]
            engine = heuristic(env, state)
            yield dict(zip(names, state, strict=True), action=("coast", "left", "main", "right")[engine])
            observation, _, over, _, _ = env.step(engine if rng.random() < 0.85 else rng.randrange(4))


@program("chess", "GPL-3.0-or-later", noisy=True)
def dead_position(rng):
    """Counting both sides together, a draw needs no pawns and no rooks, and either no knights with all the
    bishops (if any) on one colour of square, or one knight and no bishops. Otherwise play on."""
    kinds = {
        "pawns": (chess.PAWN, [chess.A4, chess.H5], 0.12),  # the piece, its places, the chance of each
        "rooks": (chess.ROOK, [chess.B2, chess.G7], 0.08),
        "knights": (chess.KNIGHT, [chess.B4, chess.G5], 0.3),
        "light_bishops": (chess.BISHOP, [chess.F3, chess.A6], 0.3),
        "dark_bishops": (chess.BISHOP, [chess.E3, chess.H6], 0.3),
    }
    while True:
        board, counts = chess.Board("4k3/8/8/8/8/8/8/4K3 w - - 0 1"), {}
        for name, (piece, places, chance) in kinds.items():
            squares = [square for square in places if rng.random() < chance]
            for square in squares:
                board.set_piece_at(square, chess.Piece(piece, rng.choice(chess.COLORS)))
            counts[name] = len(squares)
        action = "draw" if board.is_insufficient_material() else "play_on"
        yield dict(**counts, move=rng.randint(40, 120), clock_s=rng.randrange(600), action=action)


@program("mabwiser", "Apache-2.0")
def banner_bandit(rng):
    """(UCB1.) Show the banner with the highest click rate + 0.5 sqrt(2 ln N / n), where n counts its showings
    and N all showings; each starts with one clicked showing, and ties go to blue, then green. A showing's
    result is the next row's prev_click."""
    rates = {banner: rng.uniform(0.2, 0.6) for banner in ("blue", "green", "red")}
    bandit = MAB(list(rates), LearningPolicy.UCB1(alpha=0.5))
    bandit.fit(list(rates), [1, 1, 1])
    click = 0
    while True:
        banner = bandit.predict()
        yield {"prev_click": click, "device": rng.choice(["phone", "desktop"]), "action": banner}
        click = int(rng.random() < rates[banner])
        bandit.partial_fit([banner], [click])


@program("backtrader", "GPL-3.0-or-later")
def average_crossover(rng):
    """From the 11th row on, buy when the mean of the last 3 closes crosses above the mean of the last 10 and
    nothing is held; sell when it crosses below and something is held. Otherwise hold."""
    closes = [round(rng.uniform(80, 160), 3)]
    while len(closes) < ROWS:
        closes.append(round(closes[-1] * rng.lognormvariate(0, 0.012), 3))
    prices = dict.fromkeys(("open", "high", "low", "close"), closes)
    bars = pd.DataFrame(prices, pd.date_range("2025-01-01", periods=ROWS))
    engine = backtrader.Cerebro(stdstats=False)
    engine.adddata(backtrader.feeds.PandasDirectData(dataname=bars, volume=-1, openinterest=-1))
    engine.addstrategy(backtrader.strategies.MA_CrossOver, fast=3, slow=10)
    engine.run()
    orders = {backtrader.num2date(o.created.dt): o.ordtypename().lower() for o in engine.broker.orders}
    for day, close in zip(bars.index, closes, strict=True):
        yield {"close": close, "volume": rng.randint(100, 9000), "action": orders.get(day, "hold")}
