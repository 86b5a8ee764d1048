"""Whether what watchlearn says of its programs can be relied on: verdicts and `diff`.

python benchmarks/trust.py [NAME...] --data DIR [--clones DIR]

For `diff`, each recovered clone stands in for its expert. A copy with one edit acts alone on the test runs'
observations, from the middle run on, and `diff` must name that edit and no other.
"""

import argparse
import logging
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import numpy as np
import tasks
from measuring import one_thread

import watchlearn as wl
from watchlearn.clone.clone import fitted_of
from watchlearn.induction.audit.constants import slots_of
from watchlearn.induction.audit.replay import replays
from watchlearn.programs.inputs import present
from watchlearn.programs.naming import named
from watchlearn.programs.operators import logic
from watchlearn.programs.program import Rule, RuleList

EDITS = 3  # of each kind, for each expert
LEAST_CHANGED = 5  # steps at which an edit must alter the action, to count as one


def clone_of(task: tasks.Task, train: list[wl.Run], folder: Path | None) -> wl.Clone:
    path = folder and folder / f"{task.group}.{task.name}.wl"
    if path and path.exists():
        return wl.load(path)
    clone = wl.learner("auto").fit(train)
    if path:
        clone.save(path)
    return clone


def edits(clone: wl.Clone, rng: Random) -> Iterator[tuple[str, RuleList, float | None]]:
    """Random edits for ever: each one's kind, the edited rules, and a constant's old value."""
    fitted = fitted_of(clone)
    (replay,) = replays(fitted.model.program().outputs, fitted.cases)
    rules = replay.rules
    slots = [each for each in slots_of([replay]) if each.value]
    while True:
        if slots:
            slot = rng.choice(slots)
            value = slot.value * rng.choice([0.7, 0.8, 1.25, 1.5])
            value = round(value) if slot.value == int(slot.value) else float(f"{value:.2g}")
            yield "constant", slot.moved(float(value), rules), slot.value
        feature = rng.choice(present(fitted.schema))
        seen = replay.values(feature)
        if replay.signals.meanings.is_nominal(feature) or len(np.unique(seen)) < 4:
            test = logic.is_(feature, replay.signals.meanings.decode(feature, rng.choice(seen)))
        else:
            test = logic.above(feature, float(f"{np.nanquantile(seen, 0.9):.3g}"))
        result = rng.choice(clone.runs[0].actions)
        place = rng.randrange(len(rules.rules))
        yield "rule added", rules.with_rule(place, Rule(result, test), rules.rules[place]), None


def acted(clone: wl.Clone, run: wl.Run) -> wl.Run:
    player = clone.player()
    times = [None] * len(run) if run.times is None else run.times
    actions = [player.act(*each) for each in zip(run.observations, times, strict=True)]
    return wl.Run(list(run.observations), actions, times=run.times, name=run.name)


def tried_diffs(clone: wl.Clone, test: list[wl.Run], rng: Random) -> Iterator[tuple[str, bool, str]]:
    """For each trial: its kind, whether `diff` was right, and what it said."""
    found = wl.diff(clone, test)
    yield "unchanged", not found.changes, " ".join(each.text for each in found.changes)
    half = len(test) // 2
    usual = [acted(clone, run) for run in test]
    done = Counter()
    for _, (kind, rules, before) in zip(range(20 * EDITS), edits(clone, rng), strict=False):
        if done[kind] == EDITS:
            continue
        expert = wl.learner("program", text=str(named([rules]))).fit(clone.runs)
        later = [acted(expert, run) for run in test[half:]]
        pairs = (pair for run in later for pair in zip(run.actions, clone.predict(run), strict=True))
        if sum(_differ(*pair) for pair in pairs) < LEAST_CHANGED:
            continue
        done[kind] += 1
        found = wl.diff(clone, [*usual[:half], *later])
        is_named = [(each.kind, each.before) for each in found.changes] == [(kind, before)]
        said = " ".join(each.text for each in found.changes)
        yield kind, is_named and not found.left, f"{before} {found.left} left: {said}"


def _differ(first, second) -> bool:
    return abs(first - second) > 0.05 if isinstance(first, float) else first != second


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    tasks.add_arguments(parser)
    parser.add_argument("--clones", type=Path, metavar="DIR", help="keep the clones here, and use them again")
    options = parser.parse_args()
    verdicts, right, tried = Counter(), Counter(), Counter()
    for task in tasks.chosen(parser, options):
        train, test = task.load()
        clone = clone_of(task, train, options.clones)
        is_recovered = tasks.outcome_of(clone, test, 0).is_recovered
        verdicts[is_recovered, clone.verdict] += 1
        print(f"{task.path:<40}{'recovered' if is_recovered else 'missed':<11}{clone.verdict}", flush=True)
        for kind, is_right, said in tried_diffs(clone, test, Random(task.path)) if is_recovered else ():
            tried[kind] += 1
            right[kind] += is_right
            if not is_right:
                print(f"  diff missed a trial ({kind}): {said}")
    for (is_recovered, verdict), count in sorted(verdicts.items()):
        print(f"{'Recovered' if is_recovered else 'Missed'}, and called {verdict}: {count}")
    for kind, count in tried.items():
        print(f"diff, {kind}: right in {right[kind]} of {count}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with one_thread(), warnings.catch_warnings(action="ignore"):
        main()
