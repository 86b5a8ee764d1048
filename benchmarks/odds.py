"""`auto`'s log loss over the truth's, on experts who roll dice with known odds."""

import argparse
from collections.abc import Callable, Generator

import numpy as np

import watchlearn as wl

RUNS, STEPS = 10, 500
TARGET = 0.05  # nats

# An expert yields what it sees and its chance of 'left', and is sent whether it went left.
Expert = Callable[[np.random.Generator], Generator[tuple[dict, float], bool, None]]


def slope(random: np.random.Generator) -> Generator[tuple[dict, float], bool, None]:
    while True:
        x, other = random.normal(size=2).tolist()
        yield {"x": x, "other": other}, 1 / (1 + np.exp(-2 * x + 0.5))


def win_stay(random: np.random.Generator) -> Generator[tuple[dict, float], bool, None]:
    went_left = yield {"reward": 0}, 0.5
    while True:
        reward = int(random.random() < (0.6 if went_left else 0.4))
        stays = 0.9 if reward else 0.25
        went_left = yield {"reward": reward}, stays if went_left else 1 - stays


def learning(random: np.random.Generator) -> Generator[tuple[dict, float], bool, None]:
    """A learning rate of 0.3 and a softmax, on two arms whose chances swap now and then."""
    values = {True: 0.0, False: 0.0}
    better = True
    reward = 0
    while True:
        went_left = yield {"reward": reward}, 1 / (1 + np.exp(-5 * (values[True] - values[False])))
        better ^= random.random() < 0.02
        reward = int(random.random() < (0.75 if went_left == better else 0.25))
        values[went_left] += 0.3 * (reward - values[went_left])


def recorded(expert: Expert, random: np.random.Generator) -> tuple[list[wl.Run], float]:
    """Some runs, and the true odds' log loss on them."""
    runs = []
    losses = []
    for _ in range(RUNS):
        acting = expert(random)
        seen, chance = next(acting)
        steps = []
        for _ in range(STEPS):
            goes_left = bool(random.random() < chance)
            steps.append((seen, "left" if goes_left else "right"))
            losses.append(-np.log(chance if goes_left else 1 - chance))
            seen, chance = acting.send(goes_left)
        runs.append(wl.Run(*map(list, zip(*steps, strict=True))))
    return runs, float(np.mean(losses))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3, metavar="N")
    seeds = range(parser.parse_args().seeds)
    for expert in (slope, win_stay, learning):
        excesses = []
        for random in map(np.random.default_rng, seeds):
            train, _ = recorded(expert, random)
            test, truth = recorded(expert, random)
            excesses.append(wl.evaluate(train, "auto", test).results[0].log_loss - truth)
        print(f"{expert.__name__:10} {', '.join(f'{each:.3f}' for each in excesses)} over (target {TARGET})")


if __name__ == "__main__":
    main()
