"""The paper's experiments on one team."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from operator import call
from typing import Any

import numpy as np

from watchlearn.evaluation.workers import Workers
from watchlearn.studies.soccer.samples import Split, Team, pooled_f
from watchlearn.studies.soccer.trees import TreeShape, tree_shape
from watchlearn.studies.soccer.tuning import Choice, tuned

TUNED = "case-based, tuned"
NEAREST = "case-based, 1-NN"
TREE = "tree"
LEARNERS = {NEAREST: "reactive", TREE: "tree", "svm": "svm", "naive-bayes": "naive-bayes"}
MATCHERS = ("greedy", "optimal", "sorted")

Choices = Mapping[str, Choice]
Scores = dict[str, np.ndarray]  # by learner, a row for each repeat


@dataclass(frozen=True)
class Plan:
    """How many observations each part draws, and how often."""

    observations: int = 5_000
    tuning: int = 5_000
    matching: int = 2_500
    sizes: tuple[int, ...] = (250, 500, 1_000, 2_000, 5_000, 10_000, 20_000)  # of Figure 2
    repeats: int = 25
    side_repeats: int = 5  # of the matchers and Figure 2


QUICK = Plan(tuning=1_000, matching=1_000, sizes=(250, 1_000, 4_000), repeats=2, side_repeats=1)


@dataclass(frozen=True)
class Findings:
    """All that the study finds for one team."""

    team: str
    counts: np.ndarray  # objects in view, by step and type
    observations: int  # in a sample: fewer than planned where the logs are short
    choices: Choices
    shuffled: Scores
    by_game: Scores  # empty where there is one game
    matchers: Scores
    tree: TreeShape
    sizes: list[int]
    curves: Scores  # a column for each size


def reproduce(team: Team, plan: Plan, jobs: int = 1) -> Findings:
    """The results of the paper's experiments on one team's logs."""

    def each(doing: str, work: Callable[..., Any], inputs: Iterable[Any]) -> list[Any]:
        return list(Workers(jobs).run(work, [(call, one) for one in inputs], f"{team.name}: {doing}"))

    def repeated(doing: str, work: Callable[[int], dict[str, Any]], times: int) -> Scores:
        rows = each(doing, work, range(times))
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    choices: dict[str, Choice] = {}
    for chosen in each("Choosing types", partial(_choose, team, plan), LEARNERS):
        choices |= chosen
    shuffled = partial(_score, choices, team.shuffled_folds, plan.observations)
    by_game = partial(_score, choices, team.game_folds, plan.observations)
    # On every type, since the matchers agree where a set has one object.
    matchers = {name: Choice("reactive").having(matcher=name) for name in MATCHERS}
    matched = partial(_score, matchers, team.shuffled_folds, plan.matching)
    tested = min(plan.observations, len(team.scored) // 4)
    sizes = sorted({min(size, len(team.scored) - tested) for size in plan.sizes})
    curves = partial(_curves, {name: choices[name] for name in (TUNED, NEAREST, TREE)}, team, tested, sizes)
    sample = team.sample(team.scored, plan.observations, seed=0)
    return Findings(
        team.name,
        team.counts,
        len(sample),
        choices,
        repeated("Table 4", shuffled, plan.repeats),
        repeated("Leaving games out", by_game, plan.repeats),
        repeated("Matchers", matched, plan.side_repeats),
        tree_shape(sample, choices[TREE].weights),
        sizes,
        repeated("Figure 2", curves, plan.side_repeats),
    )


def _choose(team: Team, plan: Plan, name: str) -> dict[str, Choice]:
    aside = team.tuning_sample(plan.tuning)
    choice = Choice(LEARNERS[name]).selected(aside)
    if name == NEAREST:
        return {TUNED: tuned(choice, aside), NEAREST: choice}
    return {name: choice}


def _score(
    choices: Choices, protocol: Callable[[int, int], list[Split]], count: int, seed: int
) -> dict[str, float]:
    """Each learner's score in one repeat. All get the same folds, so that their scores can be paired."""
    folds = protocol(count, seed)
    return {name: pooled_f(choice.learner, folds) for name, choice in choices.items() if folds}


def _curves(choices: Choices, team: Team, tested: int, sizes: list[int], seed: int) -> dict[str, list[float]]:
    run = team.sample(team.scored, tested + sizes[-1], seed)
    splits = [(run[tested : tested + size], run[:tested]) for size in sizes]
    return {name: [pooled_f(choice.learner, [split]) for split in splits] for name, choice in choices.items()}
