"""How clones do when they act, beside their targets.

python benchmarks/acting.py [control] [vacuum] [teaching] [--learner SPEC] [--seeds N]

It needs the `benchmarks` extra, and exits with 1 if a target is missed.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator
from itertools import pairwise
from statistics import fmean, median
from typing import Any

import control
import gymnasium
import numpy as np
from measuring import Figure, one_thread, run_named
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import watchlearn as wl
from watchlearn import vacuum
from watchlearn.acting import experts
from watchlearn.acting.environments import Purpose, opened, seeds

EPISODES = 30
TARGET = 95  # per cent of the way from a random policy's return to the expert's
SIMILARITIES = ("reactive", "tb", "k-ordered", "ordered", "k-unordered", "unordered", "weighted", "edit")
LADDER = (1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 48, 64, 96, 128)  # recorded episodes
LESSONS = 20
LESSON = 50  # the most labels in one


class Scale:
    """Returns from the same new starts, with a random policy's at 0 and the expert's at 100."""

    def __init__(self, task: control.Task) -> None:
        self._env = task.env
        task.env.action_space.seed(0)
        self.random = self._return(lambda _: task.env.action_space.sample())
        self.expert = self._return(task.expert)

    def __call__(self, actor: Any) -> float:
        return 100 * (self._return(actor) - self.random) / (self.expert - self.random)

    def _return(self, actor: Any) -> float:
        with opened(self._env) as world:
            starts = seeds(Purpose.TRIAL, 0, EPISODES)
            return fmean(sum(world.episode(experts.start(actor, world), start)) for start in starts)


def mlp(runs: list[wl.Run]) -> Callable[[Any], Any]:
    """Behavioural cloning as it is usually done: a network from the observation to the action."""
    seen = np.array([list(each.values()) for run in runs for each in run.observations])
    done = np.ravel([action for run in runs for action in run.actions])
    kind = MLPRegressor if done.dtype.kind == "f" else MLPClassifier
    network = kind(hidden_layer_sizes=(64, 64), max_iter=500, random_state=0)
    inputs = StandardScaler() if seen.dtype.kind == "f" else OneHotEncoder(sparse_output=False)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = make_pipeline(inputs, network).fit(seen, done)
    return lambda observation: model.predict(np.reshape(observation, (1, -1)))[0]


def returns(options: argparse.Namespace) -> Iterator[Figure]:
    """the share of a scripted expert's return, as the mean over the recordings"""
    learners = wl.learner(options.learner).fit, wl.learner("reactive:adapt=nearest").fit, mlp
    for name, task in control.tasks().items():
        scale = Scale(task)
        recordings = [wl.record(task.env, task.expert, runs=task.runs, seed=s) for s in range(options.seeds)]
        ours, nearest, network = ([scale(fit(runs)) for runs in recordings] for fit in learners)
        detail = (
            f"worst {min(ours):.1f}, 1-NN {fmean(nearest):.1f}, MLP {fmean(network):.1f}; "
            f"returns: random {scale.random:.4g}, expert {scale.expert:.4g}"
        )
        yield Figure(f"{name}, {task.runs} runs", fmean(ours), "%", least=TARGET, detail=detail)


def repeats(options: argparse.Namespace) -> Iterator[Figure]:
    """whole 200-step episodes repeated on 50 new maps, from 100 maps"""
    for name, target in (("zigzag", 90), ("fixed-sequence", 90), ("frequency", None)):
        runs = vacuum.record(name, runs=100)
        for spec in (options.learner, *SIMILARITIES):
            clone = wl.learner(spec).fit(runs)
            repeated = [_repeats(clone, run) for run in vacuum.record(name, runs=50, seed=1)]
            least = target if spec == options.learner else None
            yield Figure(f"{name}, {spec}", 100 * fmean(repeated), "%", least=least)


def _repeats(clone: wl.Clone, run: wl.Run) -> bool:
    """Until a player first departs from the expert's run, the world shows it what the run holds."""
    player = clone.player()
    return all(player.act(seen) == done for seen, done in zip(run.observations, run.actions, strict=True))


def teaching(options: argparse.Namespace) -> Iterator[Figure]:
    """the labels that reach 95% of the expert's return, taught as a share of recorded, from one episode"""
    cleaning = control.Task(gymnasium.make("watchlearn/Vacuum-v0"), "smart-wall-follower", 1)
    learner = wl.learner(options.learner)
    # On Pendulum cloning needs only a few episodes, so it has no target.
    for name, task, most in (("vacuum", cleaning, 0.5), ("Pendulum", control.tasks()["Pendulum"], None)):
        scale = Scale(task)
        recorded, taught = (
            [_labels_needed(way(task, learner, seed), scale) for seed in range(options.seeds)]
            for way in (_recording, _teaching)
        )
        detail = f"taught {taught}, recorded {recorded}"
        yield Figure(name, median(taught) / median(recorded), "", most=most, detail=detail)


def _recording(task: control.Task, learner: wl.Learner, seed: int) -> Iterator[wl.Clone]:
    for runs in LADDER:
        yield learner.fit(wl.record(task.env, task.expert, runs=runs, seed=seed))


def _teaching(task: control.Task, learner: wl.Learner, seed: int) -> Iterator[wl.Clone]:
    clone = next(_recording(task, learner, seed))
    yield clone
    for lesson in range(LESSONS):
        clone = wl.teach(clone, task.env, task.expert, labels=LESSON, seed=LESSONS * seed + lesson)
        yield clone


def _labels_needed(clones: Iterator[wl.Clone], scale: Scale) -> float:
    """The labels, recorded ones included, of the first clone that reaches the target, as does the next."""
    for (clone, good), (_, next_good) in pairwise((each, scale(each) >= TARGET) for each in clones):
        if good and next_good:
            return sum(int(np.count_nonzero(run.weights)) for run in clone.runs)
    return np.inf


BENCHMARKS = {"control": returns, "vacuum": repeats, "teaching": teaching}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--learner", default="auto", metavar="SPEC")
    parser.add_argument(
        "--seeds", type=int, default=3, metavar="N", help="how many recordings of each expert"
    )
    return run_named(BENCHMARKS, parser)


if __name__ == "__main__":
    with one_thread():
        raise SystemExit(main())
