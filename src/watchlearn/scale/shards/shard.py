"""What a worker does with its share of the logs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from watchlearn.formats.read import read
from watchlearn.learners.neighbours.case_based import CaseBased
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.runs.archive import Archive
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.run import Steps, as_runs
from watchlearn.runs.schema import Schema
from watchlearn.similarity.pasts import Backtracking
from watchlearn.similarity.scale import in_order

Found = dict[str, np.ndarray]  # a row for each of a shard's best cases at each step


def read_logs(files: Sequence[str], reading: Mapping[str, Any]) -> Archive:
    return Archive.of(as_runs(read(files, **reading)))


def schema_of(archive: Archive) -> Schema:
    return Schema.infer(archive.steps)


def sorted_values(cases: Arrays, place: int, attribute: int | None) -> np.ndarray:
    return in_order(cases.columns[place] if attribute is None else cases.sets[place][1][:, attribute])


def best_cases(archive: Archive, cases: Arrays, recipe: CaseBased, queries: Sequence[Steps]) -> Found | None:
    """Steps are counted through all the queries."""
    if not cases.weights.any():
        return None
    index = recipe.kind.index(CaseBase(cases, recipe.elements), recipe.similarity)
    best: list[Any] = []
    for steps in queries:
        search, moments = index(), Arrays.of_query(steps, cases.schema, "The run").moments()
        if recipe.ties == "first":
            best += search.stream(moments, recipe.neighbours)
        else:
            for moment in moments:
                search.advance(moment)
                best.append(search.best(recipe.neighbours, True))
    counts = [len(found) for found, _ in best]
    found, similarities = map(np.concatenate, zip(*best, strict=True))
    ran_out = np.zeros(len(found), bool)
    if isinstance(recipe.similarity, Backtracking):
        # A past that has run out shows the same similarity as one that wholly mismatches, yet loses to it.
        now = np.repeat(np.concatenate([np.arange(len(steps)) for steps in queries]), counts)
        ran_out = similarities >= (2 * np.minimum(cases.positions[found], now) + 1) / (2 * now + 1)
    return {
        "step": np.repeat(np.arange(len(best)), counts),
        "similarity": similarities,
        "ran_out": ran_out,
        "untaught": found >= archive.starts[archive.taught],
        "label": cases.labels[found],
        "weight": cases.weights[found],
        "parameters": cases.label_parameters[found],
    }
