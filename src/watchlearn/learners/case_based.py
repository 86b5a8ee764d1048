"""The one case-based learner: find the most similar cases, and let them vote."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.options import check_choice, check_whole
from watchlearn.learners.model import Episode, Evidence, Learned, Model, Recipe
from watchlearn.learners.voting import tally
from watchlearn.retrieval import backtracking, counts, own, reactive, sums, texts, window
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.novelty import Novelty
from watchlearn.retrieval.search import Index
from watchlearn.retrieval.symbols import Alphabet
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.similarity import pasts
from watchlearn.similarity.elements import Elements
from watchlearn.similarity.features import value_similarity
from watchlearn.similarity.objects import Matching


@dataclass(frozen=True)
class Kind:
    similarity: type
    index: Callable[[Any, Any], Index]
    neighbours: int = 5
    symbolic: bool = False  # its index is built on an Alphabet, not a CaseBase


SIMILARITIES = {
    "reactive": Kind(pasts.Reactive, reactive.index, neighbours=1),
    "tb": Kind(pasts.Backtracking, backtracking.index, neighbours=1),
    "k-ordered": Kind(pasts.KOrdered, window.index),
    "ordered": Kind(pasts.Ordered, sums.index),
    "weighted": Kind(pasts.Weighted, sums.index),
    "k-unordered": Kind(pasts.KUnordered, counts.index, symbolic=True),
    "unordered": Kind(pasts.Unordered, counts.index, symbolic=True),
    "edit": Kind(pasts.Edit, texts.index, symbolic=True),
    "compression": Kind(pasts.Compression, texts.index, symbolic=True),
    "own": Kind(pasts.Own, own.index),
}
_OPTIONS = ("neighbours", "ties", "weights", "compare", "seed")


@dataclass(frozen=True)
class CaseBased(Recipe):
    kind: Kind
    similarity: Any
    elements: Elements
    neighbours: int
    ties: str = "first"
    seed: int = 0

    def __post_init__(self) -> None:
        check_whole("neighbours", self.neighbours, 1, 100_000)
        check_choice("ties", self.ties, ("first", "all"))
        check_whole("seed", self.seed, 0, 2**32 - 1)

    @staticmethod
    def options(name: str) -> list[str]:
        return [*_names(SIMILARITIES[name].similarity), *_OPTIONS, *_names(Matching)]

    @classmethod
    def of(cls, name: str, options: Mapping[str, Any]) -> CaseBased:
        kind = SIMILARITIES[name]

        def among(names: list[str]) -> dict[str, Any]:
            return {key: options[key] for key in names if key in options}

        for key in among(["weights", "compare"]):
            if not isinstance(options[key], Mapping):
                raise InputError(
                    f"{key} takes a value for each feature, as in {key}.FEATURE=VALUE or a dict."
                )
        compare = {key: value_similarity(key, each) for key, each in options.get("compare", {}).items()}
        return cls(
            kind,
            kind.similarity(**among(_names(kind.similarity))),
            Elements(dict(options.get("weights", {})), compare, Matching(**among(_names(Matching)))),
            options.get("neighbours", kind.neighbours),
            **among(["ties", "seed"]),
        )

    def learn(self, cases: Arrays) -> Model:
        return self.restore(cases, {})

    def restore(self, cases: Arrays, learned: Learned) -> Model:
        base = CaseBase(cases, self.elements, learned.get("encoded"))
        alphabet = Alphabet(base, self.seed, learned.get("codebook")) if self.kind.symbolic else None
        return _Retrieval(self, base, alphabet)


def _names(options: type) -> list[str]:
    return [each.name for each in fields(options)]


class _Retrieval(Model):
    def __init__(self, recipe: CaseBased, base: CaseBase, alphabet: Alphabet | None) -> None:
        self.recipe, self.base, self._alphabet = recipe, base, alphabet
        self.index = recipe.kind.index(alphabet or base, recipe.similarity)
        self.needs_whole_past = isinstance(recipe.similarity, pasts.Own)

    @cached_property
    def novelty(self) -> Novelty:
        return Novelty(self.base)

    def start(self) -> Episode:
        return _Retrieving(self)

    def learned(self) -> Learned:
        return {"encoded": self.base.encoded} | (
            {"codebook": self._alphabet.codebook} if self._alphabet else {}
        )


class _Retrieving(Episode):
    def __init__(self, model: _Retrieval) -> None:
        self._model, self._search, self._cases = model, model.index(), model.base.arrays
        self._wanted = model.recipe.neighbours, model.recipe.ties == "all"
        self._ballot = self._cases.labels, model.base.votes, len(self._cases.schema.actions.keys)

    def observe(self, moment: Moment) -> None:
        self._moment = moment
        self._search.advance(moment)

    def vote(self) -> tuple[int, np.ndarray]:
        self._voters, self._similarities = self._search.best(*self._wanted)
        winner, shares, self._votes = tally(self._voters, self._similarities, *self._ballot)
        return winner, shares

    def parameters(self, code: int) -> np.ndarray:
        return self._cases.label_parameters[self._voters[self._cases.labels[self._voters] == code][0]]

    def evidence(self) -> Evidence:
        moment, sets = self._moment, self._model.base.sets
        equals, _ = self._search.best(1, True)
        return Evidence(
            self._voters,
            self._similarities,
            self._votes,
            tie=len(set(self._cases.labels[equals].tolist())) > 1,
            novel=self._model.novelty(moment.values, moment.objects),
            pairs=list(sets.pairs(moment.objects, self._cases.objects(self._voters[0]))) if sets else [],
        )
