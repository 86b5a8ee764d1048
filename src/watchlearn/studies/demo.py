"""A first look: three experts who act on memory, the learners compared, and one decision explained."""

from collections import Counter
from collections.abc import Iterator
from textwrap import wrap
from typing import Any

from rich.console import Group, RenderableType

import watchlearn as wl
from watchlearn import vacuum
from watchlearn._base.progress import track
from watchlearn.learners.registry import DEFAULT
from watchlearn.report.decision import explanation_tables
from watchlearn.report.scores import marking_best
from watchlearn.report.terminal import line, table
from watchlearn.runs.run import Run

EXPERTS = {
    "zigzag": "sweeps row by row, so it must remember which way it was going",
    "fixed-sequence": "repeats 20 moves, whatever it sees",
    "frequency": "turns by whether it has seen more dirt or more walls",
}
LEARNERS = ("reactive", "tb", "k-ordered", "ordered", "k-unordered", "unordered", "weighted")
RUNS, STEPS = 6, 250


def tour() -> Iterator[RenderableType]:
    """The demo's parts, each as soon as it is ready."""
    yield _section(
        "1. Watch three vacuum cleaners",
        f"Each makes {RUNS} runs of {STEPS} steps on generated maps. It sees only what lies up, right, down "
        "and left of it, so the same sight can call for different moves.",
        table(["expert", "what it does"], EXPERTS.items(), left=2),
    )
    recorded = {expert: vacuum.record(expert, runs=RUNS, steps=STEPS, seed=0) for expert in EXPERTS}
    yield _comparison(recorded)
    yield from _decision(recorded["zigzag"])
    yield _section(
        "4. Try it yourself",
        "Your own logs can be any table with a column named 'action'.",
        Group(
            line("  watchlearn record zigzag -o zigzag.csv"),
            line("  watchlearn evaluate zigzag.csv --learner reactive --learner tb"),
            line("  watchlearn fit zigzag.csv -o clone.wl"),
            line("  watchlearn explain clone.wl zigzag.csv --step 40"),
        ),
    )


def _comparison(recorded: dict[str, list[Run]]) -> RenderableType:
    specs = list(dict.fromkeys([*LEARNERS, DEFAULT]))
    results = [wl.evaluate(runs, specs).results for runs in track(list(recorded.values()), "Comparing")]
    columns = [marking_best([result.accuracy for result in each]) for each in results]
    return _section(
        "2. Clone them",
        "Accuracy on maps that the clone has not seen. 'reactive' looks only at the present; the next ones "
        "each compare pasts in their own way. 'majority' and 'repeat' are baselines.",
        table(["learner", *recorded], zip([result.learner for result in results[0]], *columns, strict=True)),
    )


def _decision(runs: list[Run]) -> Iterator[RenderableType]:
    *train, unseen = runs
    clone, reactive = wl.learner(DEFAULT).fit(train), wl.learner("reactive").fit(train)
    done, remembered, forgetful = unseen.actions, clone.predict(unseen), reactive.predict(unseen)
    seen: dict[Any, Counter[Any]] = {}
    for run in train:
        for observation, action in zip(run.observations, run.actions, strict=True):
            seen.setdefault(tuple(observation.values()), Counter())[action] += 1
    moves = [seen.get(tuple(observation.values()), Counter()) for observation in unseen.observations]
    # The best example is one that neither the present nor repeating the last move gets right.
    step = max(
        range(1, len(unseen)),
        key=lambda t: (remembered[t] == done[t] != forgetful[t], done[t] != done[t - 1], moves[t][done[t]]),
    )
    counts = ", ".join(f"{action} {count}" for action, count in moves[step].most_common())
    yield _section(
        "3. Ask why",
        f"At step {step} of a new zigzag run, the present is not enough: the expert's recorded moves on this "
        f"very sight are {counts}. 'reactive' says {forgetful[step]}. '{DEFAULT}' finds stored moments with "
        f"a like past, and says {remembered[step]}. The expert went {done[step]}.",
    )
    yield from explanation_tables(clone.explain(unseen, step), unseen.name)


def _section(title: str, text: str, *body: RenderableType) -> RenderableType:
    return Group(line(title, "bold cyan"), *map(line, wrap(text, 79)), *([""] if body else []), *body)
