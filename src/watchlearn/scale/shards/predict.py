"""Each worker reads its own logs and finds its best cases; those are merged here, and vote."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from operator import getitem
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError, notice
from watchlearn.clone.learner import learner as learner_of
from watchlearn.evaluation.workers import connected, with_notices
from watchlearn.formats.options import Options
from watchlearn.formats.sources import paths_in
from watchlearn.learners.neighbours.case_based import CaseBased
from watchlearn.learners.neighbours.voting import tally
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.run import Run, as_runs, steps_of
from watchlearn.runs.schema import Schema
from watchlearn.scale.shards import shard
from watchlearn.scale.shards.encoding import Spread, joint_schema
from watchlearn.similarity.scale import Range, range_of

_SHARDABLE = ("reactive", "tb", "k-ordered", "ordered", "weighted")
_RANGES_AT_ONCE = 4  # each waits on some twenty round trips, and holds a sorted column on every worker


def predict_sharded(
    logs: Any, learner: Any, runs: Run | Iterable[Run], *, scheduler: str, **reading: Any
) -> list[list[Any]]:
    """Predict runs from more logs than one machine can hold.

    The answers are those of `learner(...).fit(read(logs, **reading)).predict(run)`, a list for each run.

    Args:
        logs: files, folders or globs, which this machine and every worker see under the same paths.
        learner: reactive, tb, k-ordered, ordered or weighted, as a spec or a `Learner`.
        scheduler: the address of a Dask scheduler. Each of its workers takes an equal number of the files.
    """
    recipe, queries, options = _recipe(learner), [steps_of(run) for run in as_runs(runs)], Options.of(reading)
    files = [Path(file).absolute() for file in paths_in([logs] if isinstance(logs, str | PathLike) else logs)]
    if not files:
        raise InputError("There is nothing to read. Give a file, a folder or a glob.")
    with connected(scheduler) as client:
        workers = sorted(client.nthreads())[: len(files)]
        everywhere = _Everywhere(client, workers)
        each, ask = everywhere.start, everywhere.ask
        shares = [
            [files[place] for place in part] for part in np.array_split(range(len(files)), len(workers))
        ]
        read = each(partial(with_notices, shard.read_logs), [shares], reading)
        for message in dict.fromkeys(message for notices in ask(getitem, [read], 1) for message in notices):
            notice(message)
        archives = each(getitem, [read], 0)
        schema = joint_schema(ask(shard.schema_of, [archives]), bool(options.category))
        _check(recipe, schema)
        cases, numbers = each(Arrays.of_archive, [archives], schema), dict(_numbers(schema, recipe))

        def training_range(where: tuple[int, int | None]) -> Range:
            return range_of(Spread(ask, each(shard.sorted_values, [cases], *where)))

        with ThreadPoolExecutor(_RANGES_AT_ONCE) as pool:
            ranges = dict(zip(numbers, pool.map(training_range, numbers.values()), strict=True))
        recipe = replace(recipe, elements=replace(recipe.elements, ranges=ranges))
        found = [best for best in ask(shard.best_cases, [archives, cases], recipe, queries) if best]
    if not found:
        raise InputError("Every step has weight 0, so there is nothing to learn. Give some step a weight.")
    actions = _votes(found, recipe, schema)
    return [list(islice(actions, len(steps))) for steps in queries]


class _Everywhere:
    """Calls a function once on each worker, with that worker's item of each list, then the same arguments."""

    def __init__(self, client: Any, workers: Sequence[str]) -> None:
        self._client, self._workers = client, workers

    def start(self, function: Callable[..., Any], lists: list[list[Any]], *same: Any) -> list[Any]:
        """The results stay on their workers."""
        return [
            self._client.submit(function, *own, *same, workers=[worker], pure=False)
            for worker, *own in zip(self._workers, *lists, strict=True)
        ]

    def ask(self, function: Callable[..., Any], lists: list[list[Any]], *same: Any) -> list[Any]:
        return self._client.gather(self.start(function, lists, *same))


def _recipe(spec: Any) -> CaseBased:
    learner = learner_of(spec)
    recipe = learner._recipe
    named = learner._name in _SHARDABLE
    if not (named and isinstance(recipe, CaseBased) and recipe.elements.matching.distance != "ranked"):
        raise InputError(
            f"{learner.spec} learns from all cases at once, so it cannot be sharded. "
            f"Choose from {', '.join(_SHARDABLE)}, without select, cues or distance=ranked."
        )
    return recipe


def _check(recipe: CaseBased, schema: Schema) -> None:
    if schema.actions.parameters and recipe.adapt != "nearest":
        raise InputError("Shards give the nearest case's parameters. Add adapt=nearest to the learner.")


def _numbers(schema: Schema, recipe: CaseBased) -> Iterator[tuple[tuple[str, ...], tuple[int, int | None]]]:
    """What has a training range: its name, its place, and its place among an object's attributes."""
    weights = recipe.elements.whole_weights(schema)
    for place, feature in enumerate(schema.features):
        if feature.kind == "number" and feature.name in weights:
            yield (feature.name,), (place, None)
    for place, objects in enumerate(schema.sets):
        for j, attribute in enumerate(objects.attributes):
            if attribute.kind == "number" and objects.name in weights:
                yield (objects.name, attribute.name), (place, j)


def _votes(found: Sequence[shard.Found], recipe: CaseBased, schema: Schema) -> Iterator[Any]:
    rows = {key: np.concatenate([each[key] for each in found]) for key in found[0]}
    similarities, labels, ran_out = rows["similarity"], rows["label"], rows["ran_out"]
    # The sort is stable and the shards are in order, so of equal cases the earlier comes first.
    order = np.lexsort((rows["untaught"], ran_out, -similarities, rows["step"]))
    for first, stop in pairwise([0, *np.bincount(rows["step"]).cumsum()]):
        ranked = order[first:stop]
        voters, rest = ranked[: recipe.neighbours], ranked[recipe.neighbours :]
        if recipe.ties == "all":
            tied = (similarities[rest] == similarities[voters[-1]]) & (ran_out[rest] == ran_out[voters[-1]])
            voters = np.append(voters, rest[tied])
        code, _, _ = tally(voters, similarities[voters], labels, rows["weight"], len(schema.actions.keys))
        yield schema.actions.decode(code, rows["parameters"][voters[labels[voters] == code][0]])
