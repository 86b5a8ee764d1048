"""The return of the program for a neural lunar lander, beside a logistic regression on the same ten runs.

python benchmarks/small_policy.py FILE.py [--recordings N]

FILE.py has the expert as a function `play`, such as policy/lunar_lander/mlp_large.py in the repository
KohlerHECTOR/interpretable-rl-zoo.
"""

import argparse
import runpy

import numpy as np
from sklearn.linear_model import LogisticRegressionCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import watchlearn as wl
from watchlearn.programs.program import size_of

ENV = "LunarLander-v3"
EPISODES = 100


def mean_return(expert) -> float:
    import gymnasium

    env = gymnasium.make(ENV)
    total = 0.0
    for seed in range(EPISODES):
        observation, ends = env.reset(seed=seed)[0], [False]
        while not any(ends):
            observation, reward, *ends, _ = env.step(expert(observation))
            total += reward
    return total / EPISODES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("expert")
    parser.add_argument("--recordings", type=int, default=3, metavar="N")
    options = parser.parse_args()
    play = runpy.run_path(options.expert)["play"]
    print(f"The expert returns {mean_return(play):.0f}.")
    for seed in range(options.recordings):
        runs = wl.record(ENV, lambda observation: int(play(observation)), seed=seed)
        seen = np.array([list(row.values()) for run in runs for row in run.observations])
        model = make_pipeline(StandardScaler(), LogisticRegressionCV(max_iter=2_000))
        model.fit(seen, np.concatenate([run.actions for run in runs]))
        weights = model[1].coef_ / model[0].scale_
        offsets = model[1].intercept_ - weights @ model[0].mean_
        theirs = mean_return(lambda observation, w=weights, b=offsets: int((w @ observation + b).argmax()))
        text = wl.diagnose(runs).program
        ours = mean_return(wl.learner("program", text=text).fit(runs).player().act)
        print(f"{size_of(text)} characters return {ours:.0f}, and logistic regression {theirs:.0f}.")


if __name__ == "__main__":
    main()
