"""The paper's experiments on one team."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from joblib import Parallel, delayed

import watchlearn as wl
from watchlearn._base.progress import track
from watchlearn.runs.run import Run
from watchlearn.studies.soccer import tuning
from watchlearn.studies.soccer.samples import (
    FOLDS,
    Team,
    as_in_the_paper,
    draw,
    object_counts,
    pooled_f,
    shuffled_folds,
)
from watchlearn.studies.soccer.trees import TreeShape, tree_shape

TUNED, NEAREST, TREE = "case-based, tuned", "case-based, 1-NN", "tree"
SPECS = {NEAREST: "reactive", TREE: "tree", "svm": "svm", "naive-bayes": "naive-bayes"}
MATCHERS = ("greedy", "optimal", "sorted")

Scores = dict[str, np.ndarray]  # by learner, a row for each repeat


@dataclass(frozen=True)
class Plan:
    observations: int = 5_000
    tuning: int = 5_000  # observations
    repeats: int = 25
    side_repeats: int = 5  # of all but Table 4
    sizes: tuple[int, ...] = (250, 500, 1_000, 2_000, 5_000, 10_000, 20_000)  # of Figure 2


QUICK = Plan(observations=2_000, tuning=1_000, repeats=3, side_repeats=1, sizes=(250, 1_000, 4_000))


@dataclass(frozen=True)
class Findings:
    team: str
    counts: np.ndarray  # objects in view, by step and type
    learners: dict[str, Any]
    shuffled: Scores
    by_game: Scores  # empty where there is one game
    matchers: Scores
    tree: TreeShape
    sizes: list[int]
    curves: Scores  # a column for each size


def reproduce(team: Team, plan: Plan, jobs: int = 1) -> Findings:
    def each(doing: str, work: Callable[..., Any], inputs: Iterable[Any]) -> list[Any]:
        tasks = [delayed(work)(*arguments) for arguments in inputs]
        return list(track(Parallel(jobs, return_as="generator")(tasks), f"{team.name}: {doing}", len(tasks)))

    def repeated(doing: str, work: Callable[..., Any], learners: Mapping[str, Any], times: int) -> Scores:
        rows = each(doing, work, [(team, plan, learners, seed) for seed in range(times)])
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    counts = np.vstack(each("Table 3", object_counts, [([log],) for log in team.logs]))
    aside = as_in_the_paper(team.pieces(draw(team.steps(aside=True), plan.tuning, seed=0)))
    choosers = [tuning.tuned, *(partial(tuning.selected, spec) for spec in SPECS.values())]
    chosen = each("Choosing", lambda choose: choose(aside), [(choose,) for choose in choosers])
    learners = dict(zip([TUNED, *SPECS], chosen, strict=True))
    # On every type, since the matchers agree where a set has one object.
    matchers = {name: wl.learner("reactive", matcher=name) for name in MATCHERS}
    rivals = {name: learners[name] for name in (TUNED, NEAREST, TREE)}
    return Findings(
        team.name,
        counts,
        learners,
        repeated("Table 4", _shuffled, learners, plan.repeats),
        repeated("Leaving games out", _by_game, learners, plan.side_repeats),
        repeated("Matchers", _shuffled, matchers, plan.side_repeats),
        tree_shape(_sample(team, plan.observations, seed=0), types_of(learners[TREE])),
        _sizes(team, plan),
        repeated("Figure 2", _curves, rivals, plan.side_repeats),
    )


def options_of(learner: Any) -> dict[str, str]:
    return dict(item.split("=") for item in learner.spec.partition(":")[2].split(","))


def types_of(learner: Any) -> list[str]:
    weights = {key: value for key, value in options_of(learner).items() if key.startswith("weights.")}
    return [key.removeprefix("weights.") for key, value in weights.items() if float(value)]


def _sample(team: Team, count: int, seed: int, among: np.ndarray | None = None) -> Run:
    return as_in_the_paper(
        team.pieces(draw(team.steps(aside=False) if among is None else among, count, seed))
    )


def _shuffled(team: Team, plan: Plan, learners: Mapping[str, Any], seed: int) -> dict[str, float]:
    folds = shuffled_folds(_sample(team, plan.observations, seed), seed)
    return {name: pooled_f(learner, folds) for name, learner in learners.items()}


def _by_game(team: Team, plan: Plan, learners: Mapping[str, Any], seed: int) -> dict[str, float]:
    """As many steps are learned from as in a shuffled fold, so that only the leak differs."""
    steps = team.steps(aside=False)
    games, count = team.games()[steps], plan.observations * (FOLDS - 1) // FOLDS
    names, sizes = np.unique(games, return_counts=True)
    if len(names) < 2:
        return {}
    splits = [
        (
            _sample(team, count, seed, steps[games != game]),
            _sample(team, -(-plan.observations * size // len(steps)), seed, steps[games == game]),
        )
        for game, size in zip(names, sizes, strict=True)
    ]
    return {name: pooled_f(learner, splits) for name, learner in learners.items()}


def _tested(team: Team, plan: Plan) -> int:
    return min(plan.observations, len(team.steps(aside=False)) // 4)


def _sizes(team: Team, plan: Plan) -> list[int]:
    room = len(team.steps(aside=False)) - _tested(team, plan)
    return sorted({min(size, room) for size in plan.sizes})


def _curves(team: Team, plan: Plan, learners: Mapping[str, Any], seed: int) -> dict[str, list[float]]:
    sizes, tested = _sizes(team, plan), _tested(team, plan)
    run = _sample(team, tested + sizes[-1], seed)
    order = np.random.default_rng(seed).permutation(len(run))
    splits = [(run[order[tested : tested + size]], run[order[:tested]]) for size in sizes]
    return {name: [pooled_f(learner, [split]) for split in splits] for name, learner in learners.items()}
