"""How clones of smooth controllers do when they act, beside an MLP and nearest neighbours.

python benchmarks/continuous.py DATA [TASK...] [--learner SPEC] [--episodes N] [--noise X]

DATA holds ten demonstrations of each task as TASK.npz. The `benchmarks` extra brings MuJoCo and Box2D.
A return is on a scale with a random policy's at 0 and the expert's at 100.
"""

import argparse
import runpy
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import process_time

import gymnasium
import numpy as np
from measuring import one_thread
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import watchlearn as wl

Demonstration = tuple[np.ndarray, np.ndarray]  # observations and actions
Policy = Callable[[], Callable[[np.ndarray], object]]  # gives a new episode's function from one to the other


@dataclass(frozen=True)
class Task:
    env: Callable[[], gymnasium.Env]
    runs: int
    random: float
    expert: float
    shown: list[int] | None = None  # the features that the log has, if not all


_LANDER = partial(gymnasium.make, "LunarLander-v3")
TASKS = {
    "Hopper": Task(partial(gymnasium.make, "Hopper-v4"), 2, 46, 3_729),
    "HalfCheetah": Task(partial(gymnasium.make, "HalfCheetah-v4"), 2, -235, 4_160),
    "Lander": Task(_LANDER, 10, -183, 254),
    "LanderCont": Task(partial(_LANDER, continuous=True), 10, -218, 288),
    "LanderContNoVel": Task(partial(_LANDER, continuous=True), 10, -218, 288, [0, 1, 4, 6, 7]),
}


def recording(data: Path, name: str, number: int, noise: float) -> list[Demonstration]:
    """Some of the file's demonstrations, or else new ones of Gymnasium's own lander heuristic."""
    task = TASKS[name]
    stored = np.load(data / f"{name}.npz")
    cuts = np.flatnonzero(stored["episode_starts"])[1:]
    runs = list(zip(np.split(stored["observations"], cuts), np.split(stored["actions"], cuts), strict=True))
    runs = runs[number * task.runs :][: task.runs]
    runs += [_landing(task, 1_000 * number + seed) for seed in range(task.runs - len(runs))]
    random = np.random.default_rng(number)
    return [(seen, done + random.normal(0, noise, done.shape) if noise else done) for seen, done in runs]


def _landing(task: Task, seed: int) -> Demonstration:
    from gymnasium.envs.box2d.lunar_lander import heuristic

    env = task.env()
    seen = [env.reset(seed=seed)[0]]
    done = []
    while True:
        done.append(heuristic(env, seen[-1]))
        observation, _, *ends = env.step(done[-1])
        if any(ends):
            return np.array(seen)[:, task.shown or slice(None)], np.array(done)
        seen.append(observation)


def cloned(spec: str, runs: list[Demonstration]) -> Policy:
    clone = wl.learner(spec).fit([wl.Run(*each) for each in runs])
    return lambda: clone.player().act


def exported(spec: str, runs: list[Demonstration]) -> Policy:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "bot.py"
        wl.learner(spec).fit([wl.Run(*each) for each in runs]).export(path)
        player = runpy.run_path(str(path))["Player"]

    def policy() -> Callable[[np.ndarray], object]:
        act = player().act
        return lambda observation: np.array(act(observation.tolist()))

    return policy


def estimated(classifier, regressor, runs: list[Demonstration]) -> Policy:
    seen, done = map(np.concatenate, zip(*runs, strict=True))
    model = make_pipeline(StandardScaler(), regressor if done.ndim > 1 else classifier).fit(seen, done)
    return lambda: lambda observation: model.predict(observation[None])[0]


def score(task: Task, policy: Policy, episodes: int) -> float:
    env = task.env()
    total = 0.0
    for seed in range(10_000, 10_000 + episodes):
        act = policy()
        observation, _ = env.reset(seed=seed)
        ends = [False]
        while not any(ends):
            observation, reward, *ends, _ = env.step(act(observation[task.shown or slice(None)]))
            total += reward
    return 100 * (total / episodes - task.random) / (task.expert - task.random)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("tasks", nargs="*", default=list(TASKS), metavar="TASK")
    parser.add_argument("--learner", default="auto", metavar="SPEC")
    parser.add_argument("--episodes", type=int, default=20, metavar="N")
    parser.add_argument("--recordings", type=int, default=2, metavar="N")
    parser.add_argument("--noise", type=float, default=0.0, metavar="X", help="added to the recorded actions")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.add_argument("--exported", action="store_true", help="also play the clone as exported Python")
    options = parser.parse_args()
    network = {"hidden_layer_sizes": (64, 64), "max_iter": 2_000, "tol": 1e-6, "random_state": 0}
    methods = {options.learner: partial(cloned, options.learner)}
    if options.exported:
        methods[".py"] = partial(exported, options.learner)
    if not options.alone:
        methods["MLP"] = partial(estimated, MLPClassifier(**network), MLPRegressor(**network))
        methods["1-NN"] = partial(estimated, KNeighborsClassifier(1), KNeighborsRegressor(1))
    for name in options.tasks:
        recordings = [
            recording(options.data, name, each, options.noise) for each in range(options.recordings)
        ]
        for method, fit in methods.items():
            start = process_time()
            policies = list(map(fit, recordings))
            seconds = (process_time() - start) / len(policies)
            scores = [score(TASKS[name], policy, options.episodes) for policy in policies]
            each = ", ".join(f"{one:.0f}" for one in scores)
            print(
                f"{name:<16}{method:<8}{fmean(scores):6.1f} ({each}), fitted in {seconds:.1f} s", flush=True
            )


if __name__ == "__main__":
    with one_thread(), warnings.catch_warnings(action="ignore"):
        main()
