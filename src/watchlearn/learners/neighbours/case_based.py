"""The one case-based learner: find the most similar cases, and let them vote."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.options import check_choice, check_whole
from watchlearn.learners.model import Episode, Evidence, Learned, Model, Recipe, multiplied
from watchlearn.learners.neighbours.parameters import ADAPTATIONS, Adapter, best_adaptation
from watchlearn.learners.neighbours.voting import tally
from watchlearn.learners.validation import Validation
from watchlearn.programs.circuit import Program, Tracker
from watchlearn.programs.inputs import input_of, present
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
MEAN_NEIGHBOURS, LINEAR_NEIGHBOURS = 5, 24  # at least this many cases shape the parameters
_ADAPTATION_STEPS = 1_500
_OPTIONS = ("neighbours", "ties", "weights", "compare", "seed", "adapt")


@dataclass(frozen=True)
class CaseBased(Recipe):
    kind: Kind
    similarity: Any
    elements: Elements
    neighbours: int
    ties: str = "first"
    seed: int = 0
    adapt: str = "validated"

    def __post_init__(self) -> None:
        check_whole("neighbours", self.neighbours, 1, 100_000)
        check_choice("ties", self.ties, ("first", "all"))
        check_choice("adapt", self.adapt, ("validated", *ADAPTATIONS))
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
            **among(["ties", "seed", "adapt"]),
        )

    @property
    def looks_back(self) -> bool:
        return not isinstance(self.similarity, pasts.Reactive)

    def weighing(self, factors: Mapping[str, float]) -> CaseBased:
        if isinstance(self.similarity, pasts.Own):
            raise InputError("Your own similarity decides which features it reads. Leave select out.")
        weights = multiplied(self.elements.weights, factors)
        return replace(self, elements=replace(self.elements, weights=weights))

    def learn(self, cases: Arrays) -> Model:
        validated = self.adapt == "validated" and cases.schema.actions.parameters
        return self.restore(cases, {"adapt": self._best_adaptation(cases)} if validated else {})

    def extend(self, cases: Arrays, model: Model) -> Model:
        return self.restore(cases, {"adapt": model.learned()["adapt"]})

    def restore(self, cases: Arrays, learned: Learned) -> Model:
        base = CaseBase(cases, self.elements, learned.get("encoded"))
        alphabet = Alphabet(base, self.seed, learned.get("codebook")) if self.kind.symbolic else None
        adapt = learned.get("adapt", "nearest" if self.adapt == "validated" else self.adapt)
        return Retrieval(replace(self, adapt=adapt), base, alphabet)

    def _best_adaptation(self, cases: Arrays) -> str:
        errors: dict[str, list[float]] = {method: [] for method in ADAPTATIONS}
        folds = (
            Validation(cases, self, _ADAPTATION_STEPS).folds if np.count_nonzero(cases.weights) > 9 else []
        )
        for train, queries in folds[:2]:
            model = self.restore(train, {})
            assert isinstance(model, Retrieval)
            for query in queries:
                episode = _Retrieving(model)
                for moment, code, truth in zip(
                    query.moments(), query.labels, query.label_parameters, strict=True
                ):
                    episode.observe(moment)
                    if query.weights[moment.step] and episode.vote()[1][code]:
                        for method, each in errors.items():
                            each.append(model.adapter.error(code, episode.adapted(code, method), truth))
        return best_adaptation(errors)


def _names(options: type) -> list[str]:
    return [each.name for each in fields(options)]


class Retrieval(Model):
    def __init__(self, recipe: CaseBased, base: CaseBase, alphabet: Alphabet | None) -> None:
        self.recipe, self.base, self._alphabet = recipe, base, alphabet
        self.index = recipe.kind.index(alphabet or base, recipe.similarity)
        self.ballot = base.arrays.labels, base.votes, len(base.arrays.schema.actions.keys)
        self.needs_whole_past = isinstance(recipe.similarity, pasts.Own)

    @cached_property
    def novelty(self) -> Novelty:
        return Novelty(self.base)

    @cached_property
    def numbers(self) -> Program:
        """The numbers of the present observation that count in the similarity, for a linear fit."""
        schema, weights = self.base.arrays.schema, self.recipe.elements.weights
        cues = [cue for cue in present(schema) if weights.get(cue.constants[0], 1)]
        return Program([cue for cue in cues if input_of(cue, schema).feature.kind != "category"], schema)

    @cached_property
    def adapter(self) -> Adapter:
        return Adapter(self.base.arrays, lambda: self.numbers.columns(self.base.arrays))

    def start(self) -> Episode:
        return _Retrieving(self)

    def decisions(self, query: Arrays) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        recipe, cases = self.recipe, self.base.arrays
        if recipe.ties == "all" or (cases.schema.actions.parameters and recipe.adapt != "nearest"):
            yield from super().decisions(query)  # these ask the search for more than the best few
            return
        for voters, similarities in self.index().stream(query.moments(), recipe.neighbours):
            code, shares, _ = tally(voters, similarities, *self.ballot)
            yield code, shares, self.nearest_parameters(code, voters)

    def nearest_parameters(self, code: int, voters: np.ndarray) -> np.ndarray:
        labels, parameters = self.base.arrays.labels, self.base.arrays.label_parameters
        return parameters[voters[labels[voters] == code][0] if parameters.size else 0]

    def learned(self) -> Learned:
        return {"encoded": self.base.encoded, "adapt": self.recipe.adapt} | (
            {"codebook": self._alphabet.codebook} if self._alphabet else {}
        )


class _Retrieving(Episode):
    def __init__(self, model: Retrieval) -> None:
        self._model, self._search, self._cases = model, model.index(), model.base.arrays
        self._wanted = model.recipe.neighbours, model.recipe.ties == "all"

    def observe(self, moment: Moment) -> None:
        self._moment = moment
        self._search.advance(moment)

    def vote(self) -> tuple[int, np.ndarray]:
        self._voters, self._similarities = self._search.best(*self._wanted)
        winner, shares, self._votes = tally(self._voters, self._similarities, *self._model.ballot)
        return winner, shares

    def parameters(self, code: int) -> np.ndarray:
        return self.adapted(code, self._model.recipe.adapt)

    def adapted(self, code: int, method: str) -> np.ndarray:
        model, cases, similarities = self._model, self._voters, self._similarities
        if method == "nearest":
            return model.nearest_parameters(code, cases)
        wanted = LINEAR_NEIGHBOURS if method == "linear" else MEAN_NEIGHBOURS
        if len(cases) < wanted:
            cases, similarities = self._search.best(wanted, False)
        named = self._cases.labels[cases] == code
        weights = (similarities[named] ** 2 + 1e-12) * self._cases.weights[cases[named]]
        numbers = Tracker(model.numbers).step(self._moment) if method == "linear" else np.empty(0)
        return model.adapter(method, code, cases[named], weights, numbers)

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
