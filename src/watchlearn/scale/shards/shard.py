"""What a worker does with its share of the logs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from watchlearn.formats.options import OPTIONAL
from watchlearn.formats.read import read
from watchlearn.learners.neighbours.case_based import CaseBased
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.runs.archive import Archive
from watchlearn.runs.arrays import Arrays
from watchlearn.runs.run import Steps, as_runs
from watchlearn.runs.schema import Schema
from watchlearn.similarity.scale import in_order

Found = dict[str, np.ndarray]  # a row for each of a shard's best cases at each step


def read_logs(files: Sequence[str], reading: Mapping[str, Any]) -> Archive:
    return Archive.of(as_runs(read(files, **reading)))


def schema_of(archive: Archive) -> Schema:
    return Schema.infer(archive.steps)


def outcomes_of(archive: Archive) -> frozenset[str]:
    """The features that the reader moved a step later."""
    late = {name.removesuffix(OPTIONAL) for name in archive.steps.reading.get("after", ())}
    return frozenset(late & archive.steps.columns.keys())


def sorted_values(cases: Arrays, place: int, attribute: int | None) -> np.ndarray:
    """The values of a feature, or of an object set's attribute, in order."""
    return in_order(cases.columns[place] if attribute is None else cases.sets[place][1][:, attribute])


def best_cases(archive: Archive, cases: Arrays, recipe: CaseBased, queries: Sequence[Steps]) -> Found | None:
    """The shard's best cases at each step, counted through all the queries. None if no case has weight."""
    if not cases.weights.any():
        return None
    index = recipe.kind.index(CaseBase(cases, recipe.elements), recipe.similarity)
    best: list[Any] = []
    for steps in queries:
        moments = Arrays.of_query(steps, cases.schema, "The run").moments()
        best += recipe.voters(index(), moments)
    counts = [len(found) for found, _ in best]
    found, similarities = map(np.concatenate, zip(*best, strict=True))
    query_steps = np.repeat(np.concatenate([np.arange(len(steps)) for steps in queries]), counts)
    return {
        "step": np.repeat(np.arange(len(best)), counts),
        "similarity": similarities,
        "loses_ties": recipe.similarity.loses_ties(similarities, cases.positions[found], query_steps),
        "untaught": found >= archive.starts[archive.taught],
        "label": cases.labels[found],
        "weight": cases.weights[found],
        "parameters": cases.label_parameters[found],
    }
