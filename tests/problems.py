"""Seeded, awkward little problems, and the check that a clone answers them as the reference does."""

import random
from dataclasses import dataclass

import pytest
import reference

import watchlearn as wl
from watchlearn.clone.clone import fitted_of

KINDS = {"heading": "angle", "direction": "angle"}


@dataclass
class Problem:
    runs: list
    query: wl.Run
    options: dict
    taught: list


def _maybe(dice, value):
    return None if dice.random() < 0.12 else value


def _objects(dice, fresh, most):
    def one():
        near = {
            "distance": dice.choice([1, 2, 3, 5, 7] + [9, 40] * fresh),
            "direction": dice.randrange(-4, 8) * 45,
        }
        more = {"team": dice.choice(["us", "them"] + ["ref"] * fresh), "speed": dice.choice([0, 1, 3])}
        return near | {name: value for name, value in more.items() if dice.random() < 0.8}

    return [one() for _ in range(dice.randint(0, most))]


# Each draws a value. With `fresh`, it may be one that no training run has.
FEATURES = {
    "bit": lambda dice, fresh: dice.randint(0, 1),
    "level": lambda dice, fresh: _maybe(dice, dice.choice([0, 1, 2, 3] + [-1, 4.5, 99, -99] * fresh)),
    "real": lambda dice, fresh: dice.randrange(20) / 7 + fresh * dice.random(),
    "fixed": lambda dice, fresh: dice.choice([7, 7, 7 + fresh]),
    "colour": lambda dice, fresh: _maybe(dice, dice.choice(["red", "blue"] + ["pink", "teal"] * fresh)),
    "heading": lambda dice, fresh: _maybe(dice, dice.choice([0, 10, 180, 350, -10, 720])),
    "ball": lambda dice, fresh: _objects(dice, fresh, 1),
    "player": lambda dice, fresh: _objects(dice, fresh, 4),
}
PLAIN, SETS = list(FEATURES)[:6], list(FEATURES)[6:]


def problem(name, seed, features=None, steps=(1, 1, 2, 3, 6, 9, 14), runs=(1, 4), **fixed):
    """Some runs, a query and options for the learner `name`."""
    dice = random.Random(f"{name} {seed}")
    features = features or dice.sample(PLAIN, dice.randint(1, 3)) + dice.sample(
        SETS, dice.choice([0, 0, 1, 2])
    )
    kinds = {key: kind for key, kind in KINDS.items() if key in features or set(SETS) & set(features)}

    def draw(length, fresh):
        observations = [
            {f: FEATURES[f](dice, fresh and dice.random() < 0.3) for f in features} for _ in range(length)
        ]
        return observations, dice.choices("aab" + "cz" * fresh, k=length)

    made, taught = [], []
    for place in range(dice.randint(*runs)):
        observations, actions = draw(dice.choice(steps), False)
        labels = dice.choices("abc", k=len(actions)) if dice.random() < 0.2 else None
        weights = [*dice.choices([0, 0, 0.5, 1, 3], k=len(actions) - 1), 1] if dice.random() < 0.3 else None
        made.append(
            wl.Run(observations, actions, labels=labels, weights=weights, kinds=kinds, name=f"r{place}")
        )
        taught += [f"r{place}"] * bool(labels)
    # Part of the query is a stored run again, so that long matches and exact ties occur.
    copied = dice.choice(made)
    copied = copied[dice.choice([0, dice.randrange(len(copied))]) :][:14]
    parts = [draw(dice.randint(0, 3), True), (list(copied.observations), copied.actions), draw(3, True)]
    query = wl.Run(
        [o for part in parts for o in part[0]], [a for part in parts for a in part[1]], kinds=kinds
    )
    return Problem(made, query, _options(dice, name, features) | fixed, taught)


def _options(dice, name, features):
    options = {"neighbours": dice.choice([1, 2, 5, 40]), "ties": dice.choice(["first", "all"])}
    options["weights"] = {f: dice.choice([0, 1, 2, 3]) for f in features} | {
        "action": dice.choice([0, 0.5, 1, 2])
    }
    if name in ("k-ordered", "k-unordered", "edit", "compression"):
        options["k"] = dice.choice([1, 2, 3, 4, 7, 30])
    if name == "tb":
        options |= {"threshold": dice.choice([0, 0.6, 1]), "action_threshold": dice.choice([0, 0.6, 1])}
    if set(SETS) & set(features):
        options |= {
            "matcher": dice.choice(["greedy", "optimal", "sorted"]),
            "distance": dice.choice(["scaled", "plane", "ranked"]),
            "penalty": dice.choice([0, 0.3, 1]),
            "labels": dice.choice([True, False]),
        }
    return {key: value for key, value in options.items() if dice.random() < 0.6}


def played(clone, query):
    """What a player answers when it is told the query's own actions."""
    player, answers = clone.player(), []
    for observation, action in zip(query.observations, query.actions, strict=True):
        answers.append(player.act(observation))
        player.correct(action)
    return answers


def check(name, problem, folder=None, **for_the_reference):
    """Hold `predict`, a player, explanations and, given a folder, a reloaded clone against the reference."""
    clone = wl.learner(name, **problem.options).fit(problem.runs)
    # Which cases the seed drew for a codebook is no part of a definition.
    codebook = list(fitted_of(clone).model.learned().get("codebook", ())) or None
    options = (
        problem.options | for_the_reference | {"kinds": KINDS, "taught": problem.taught, "codebook": codebook}
    )
    expected = list(reference.decisions(name, problem.runs, problem.query, **options))
    for why, decision in zip(clone.explanations(problem.query), expected, strict=True):
        where = f"step {why.step} of {clone.learner.spec}"
        assert [(case.run, case.step) for case in why.cases] == decision.cases[:50], where
        assert why.voters == len(decision.cases), where
        assert [case.similarity for case in why.cases] == pytest.approx(decision.similarities[:50]), where
    actions = [decision.action for decision in expected]
    assert clone.predict(problem.query) == played(clone, problem.query) == actions
    for shares, decision in zip(clone.probabilities(problem.query), expected, strict=True):
        assert {action: share for action, share in shares.items() if share} == pytest.approx(decision.shares)
    if folder:
        clone.save(folder / "clone.wl")
        assert wl.load(folder / "clone.wl").probabilities(problem.query) == clone.probabilities(problem.query)
    return clone
