"""Each worker reads its own logs and finds its best cases; those are merged here, and vote."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, islice, pairwise
from operator import getitem
from os import PathLike
from pathlib import Path
from typing import Any, cast

import numpy as np

from watchlearn._base.messages import InputError, listing, notice
from watchlearn.clone.clone import configured_of
from watchlearn.clone.learner import learner as learner_of
from watchlearn.evaluation.workers import connected, with_notices
from watchlearn.formats.options import Options
from watchlearn.formats.sources import paths_in
from watchlearn.learners.neighbours.case_based import CaseBased
from watchlearn.learners.neighbours.similarities import SIMILARITIES
from watchlearn.learners.neighbours.voting import nearest_named, tally
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.run import Run, Steps, as_runs, steps_of
from watchlearn.runs.schema import Schema
from watchlearn.scale.shards import shard
from watchlearn.scale.shards.encoding import Spread, joint_schema
from watchlearn.similarity.scale import Range, range_of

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
    recipe = _recipe(learner)
    queries = [steps_of(run) for run in as_runs(runs)]
    options = Options.of(reading)
    files = [Path(file).absolute() for file in paths_in([logs] if isinstance(logs, str | PathLike) else logs)]
    if not files:
        raise InputError("There is nothing to read. Give a file, a folder or a glob.")
    with connected(scheduler) as client:
        everywhere = _Everywhere(client, sorted(client.nthreads())[: len(files)])
        archives = _read(everywhere, files, reading)
        schema = joint_schema(everywhere.ask(shard.schema_of, [archives]), bool(options.category))
        if schema.actions.parameters and recipe.adapt != "nearest":
            raise InputError("Shards give the nearest case's parameters. Add adapt=nearest to the learner.")
        found = _best_cases(everywhere, archives, schema, recipe, queries)
    actions = _votes(found, recipe, schema)
    return [list(islice(actions, len(steps))) for steps in queries]


def _read(everywhere: _Everywhere, files: Sequence[Path], reading: dict[str, Any]) -> list[Any]:
    """Have each worker read its share of the files. Gives their archives, which stay with them."""
    parts = np.array_split(range(len(files)), len(everywhere.workers))
    shares = [[files[place] for place in part] for part in parts]
    read = everywhere.start(partial(with_notices, shard.read_logs), [shares], reading)
    for message in dict.fromkeys(chain(*everywhere.ask(getitem, [read], 1))):
        notice(message)
    archives = everywhere.start(getitem, [read], 0)
    outcomes = everywhere.ask(shard.outcomes_of, [archives])
    if odd := frozenset.union(*outcomes) - frozenset.intersection(*outcomes):
        raise InputError(
            f"Only some workers take {listing(sorted(odd))} for an outcome of the row's action. "
            "Give it to after= or keep=, so that all logs are read alike."
        )
    return archives


def _best_cases(
    everywhere: _Everywhere, archives: list[Any], schema: Schema, recipe: CaseBased, queries: Sequence[Steps]
) -> list[shard.Found]:
    """Each worker's best cases, under the training ranges of all the workers' cases together."""
    cases = everywhere.start(Arrays.of_archive, [archives], schema)

    def training_range(where: tuple[int, int | None]) -> Range:
        return range_of(Spread(everywhere.ask, everywhere.start(shard.sorted_values, [cases], *where)))

    numbers = dict(_numbers(schema, recipe))
    with ThreadPoolExecutor(_RANGES_AT_ONCE) as pool:
        ranges = dict(zip(numbers, pool.map(training_range, numbers.values()), strict=True))
    recipe = replace(recipe, elements=replace(recipe.elements, ranges=ranges))
    found = [best for best in everywhere.ask(shard.best_cases, [archives, cases], recipe, queries) if best]
    if not found:
        raise InputError("Every step has weight 0, so there is nothing to learn. Give some step a weight.")
    return found


class _Everywhere:
    """Calls a function once on each worker, with that worker's item of each list, then the same arguments."""

    def __init__(self, client: Any, workers: Sequence[str]) -> None:
        self.workers = workers
        self._client = client

    def start(self, function: Callable[..., Any], lists: list[list[Any]], *same: Any) -> list[Any]:
        """Futures of the results, which stay on their workers."""
        return [
            self._client.submit(function, *own, *same, workers=[worker], pure=False)
            for worker, *own in zip(self.workers, *lists, strict=True)
        ]

    def ask(self, function: Callable[..., Any], lists: list[list[Any]], *same: Any) -> list[Any]:
        """The results themselves."""
        return self._client.gather(self.start(function, lists, *same))


def _recipe(spec: Any) -> CaseBased:
    """The learner's recipe, if its cases can be searched in parts."""
    configured = configured_of(learner_of(spec))
    names = [name for name, method in SIMILARITIES.items() if name != "own" and method.similarity().shardable]
    options = configured.options
    is_wrapped = any(options.get(key, False) is not False for key in ("select", "cues"))
    if configured.name not in names or is_wrapped or options.get("distance") == "ranked":
        raise InputError(
            f"{configured.spec} learns from all cases at once, so it cannot be sharded. "
            f"Choose from {', '.join(names)}, without select, cues or distance=ranked."
        )
    return cast(CaseBased, configured.recipe)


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
    """The action at each step, by the vote of the best of all the workers' cases."""
    rows = {key: np.concatenate([each[key] for each in found]) for key in found[0]}
    similarities = rows["similarity"]
    labels = rows["label"]
    loses_ties = rows["loses_ties"]
    # The sort is stable and the shards are in order, so of equal cases the earlier comes first.
    order = np.lexsort((rows["untaught"], loses_ties, -similarities, rows["step"]))
    for first, stop in pairwise([0, *np.bincount(rows["step"]).cumsum()]):
        voters, rest = np.split(order[first:stop], [recipe.neighbours])
        if recipe.all_ties:
            last = voters[-1]
            tied = (similarities[rest] == similarities[last]) & (loses_ties[rest] == loses_ties[last])
            voters = np.append(voters, rest[tied])
        code, _, _ = tally(voters, similarities[voters], labels, rows["weight"], len(schema.actions.keys))
        yield schema.actions.decode(code, rows["parameters"][nearest_named(code, voters, labels)])
