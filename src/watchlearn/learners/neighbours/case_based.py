"""The one case-based learner: find the most similar cases, and let them vote."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.options import check_choice, check_whole
from watchlearn.learners.cross_validation import CrossValidation
from watchlearn.learners.decisions import Decision, Joint, Predictions
from watchlearn.learners.model import (
    NO_PARAMETERS,
    Answer,
    Evidence,
    History,
    Learned,
    Memory,
    Model,
    Recipe,
    Runner,
    State,
    by_run,
    in_blocks,
    multiplied,
)
from watchlearn.learners.neighbours.merging import merged_weights
from watchlearn.learners.neighbours.parameters import ADAPTATIONS, Adapter, best_adaptation
from watchlearn.learners.neighbours.similarities import SIMILARITIES, Method
from watchlearn.learners.neighbours.terms import Terms
from watchlearn.learners.neighbours.voting import nearest_named, tally
from watchlearn.retrieval.casebase import CaseBase
from watchlearn.retrieval.novelty import Novelty
from watchlearn.retrieval.retriever import Best, Retriever
from watchlearn.retrieval.symbols import Alphabet
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.similarity.elements import Elements
from watchlearn.similarity.features import value_similarity
from watchlearn.similarity.objects import Matching
from watchlearn.similarity.pasts import Similarity

MEAN_NEIGHBOURS = 5  # at least this many cases shape a mean of parameters
LINEAR_NEIGHBOURS = 24  # and this many a linear fit
_ADAPTATION_STEPS = 1_500  # on which the ways to adapt parameters are compared
_ADAPTATION_FOLDS = 2
_LEAST_TO_VALIDATE = 10  # cases
_OPTIONS = ("neighbours", "ties", "weights", "compare", "seed", "adapt")


@dataclass(frozen=True)
class CaseBased(Recipe["Retrieval"]):
    """k nearest neighbours under a similarity of pasts."""

    kind: Method
    similarity: Similarity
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
        """The options that the learner of a similarity takes."""
        return [*_names(SIMILARITIES[name].similarity), *_OPTIONS, *_names(Matching)]

    @classmethod
    def of(cls, name: str, options: Mapping[str, Any]) -> CaseBased:
        """The recipe for a similarity's name and the options of a spec."""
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
            options.get("neighbours", kind.similarity.neighbours),
            **among(["ties", "seed", "adapt"]),
        )

    @property
    def looks_back(self) -> bool:
        return self.similarity.reach != 0

    @property
    def all_ties(self) -> bool:
        """Whether every case that ties with the last neighbour votes too."""
        return self.ties == "all"

    def weighing(self, factors: Mapping[str, float]) -> CaseBased:
        if self.similarity.reads_pasts:
            raise InputError("Your own similarity decides which features it reads. Leave select out.")
        weights = multiplied(self.elements.weights, factors)
        return replace(self, elements=replace(self.elements, weights=weights))

    def learn(self, cases: Arrays) -> Retrieval:
        if self.adapt == "validated" and cases.schema.actions.parameters:
            return self.restore(cases, {"adapt": self._best_adaptation(cases)})
        return self.restore(cases, {})

    def extend(self, cases: Arrays, model: Retrieval) -> Retrieval:
        return self.restore(cases, {"adapt": model.recipe.adapt})

    def restore(self, cases: Arrays, learned: Learned) -> Retrieval:
        encoded = learned.get("encoded")
        # This recipe may lie within any other, so it knows a file of format 1 by what that lacks.
        format_1 = bool(learned.get("format_1", encoded is not None))
        base = CaseBase(cases, replace(self.elements, format_1=format_1), encoded)
        alphabet = Alphabet(base, self.seed, learned.get("codebook")) if self.similarity.symbolic else None
        adapt = learned.get("adapt", "nearest" if self.adapt == "validated" else self.adapt)
        return Retrieval(replace(self, adapt=adapt), base, alphabet)

    def voters(self, retriever: Retriever, moments: Iterable[Moment]) -> Iterator[Best]:
        """The cases that vote at each step of a run."""
        if not self.all_ties:
            yield from retriever.stream(moments, self.neighbours)
            return
        for moment in moments:
            retriever.advance(moment)
            yield retriever.best(self.neighbours, all_ties=True)

    def _best_adaptation(self, cases: Arrays) -> str:
        """The way to adapt parameters that errs least on held-out steps."""
        errors: dict[str, list[float]] = {method: [] for method in ADAPTATIONS}
        if np.count_nonzero(cases.weights) >= _LEAST_TO_VALIDATE:
            for train, queries in CrossValidation(cases, self, _ADAPTATION_STEPS).folds[:_ADAPTATION_FOLDS]:
                model = self.restore(train, {})
                for query in queries:
                    for method, error in model.adaptation_errors(query):
                        errors[method].append(error)
        return best_adaptation(errors)


def _names(options: type) -> list[str]:
    return [each.name for each in fields(options)]


class Retrieval(Model):
    """The cases under an index."""

    def __init__(self, recipe: CaseBased, base: CaseBase, alphabet: Alphabet | None) -> None:
        self.recipe = recipe
        self.base = base
        self.index = recipe.kind.index(alphabet or base, recipe.similarity)
        self.actions = base.arrays.schema.actions
        self.electorate = base.arrays.labels, base.votes, len(self.actions.keys)  # as `tally` takes them
        self.needs_whole_past = recipe.similarity.reads_pasts
        self.reach = recipe.similarity.reach
        self.recent_steps = recipe.similarity.steps_replayed(base.longest_run)
        self._alphabet = alphabet

    @cached_property
    def novelty(self) -> Novelty:
        return Novelty(self.base)

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.base.arrays, self.base.elements)

    @cached_property
    def adapter(self) -> Adapter:
        return Adapter(self.base.arrays, lambda: self.terms.stored)

    def start(self, state: State | None = None) -> Runner:
        return _RetrievalRunner(self, state)

    def predict_blocks(self, query: Arrays, steps: np.ndarray, parameters: bool) -> Iterator[Predictions]:
        adapts = parameters and self.actions.parameters and self.recipe.adapt != "nearest"
        # Retrieving for many steps at once is faster, but gives only the voters, and at every step.
        if adapts or 2 * len(steps) < len(query):
            return super().predict_blocks(query, steps, parameters)
        return in_blocks(self._nearest_answers(query, steps), query)

    def history_needed(self) -> History:
        recipe = self.recipe
        cases = self.base.arrays
        if recipe.similarity.reach is None:
            return History(cases.positions, cases.weights)
        steps = np.minimum(cases.positions, recipe.similarity.reach)
        return History(steps, merged_weights(self.base, steps, recipe.neighbours, recipe.all_ties))

    def learned(self) -> Learned:
        learned: Learned = {
            "encoded": self.base.encoded,
            "adapt": self.recipe.adapt,
            "format_1": self.base.elements.format_1,
        }
        if self._alphabet:
            learned["codebook"] = self._alphabet.codebook
        return learned

    def nearest_parameters(self, code: int, voters: np.ndarray) -> np.ndarray:
        """The parameters of the nearest voter that has a name."""
        cases = self.base.arrays
        if not self.actions.parameters:
            return NO_PARAMETERS
        return cases.label_parameters[nearest_named(code, voters, cases.labels)]

    def adaptation_errors(self, query: Arrays) -> Iterator[tuple[str, float]]:
        """Each way to adapt with its error, at each step of a run where the true name got a vote."""
        runner = _RetrievalRunner(self, None)
        for moment, code, truth in zip(query.moments(), query.labels, query.label_parameters, strict=True):
            runner.observe(moment)
            if query.weights[moment.step] and runner.decide().probabilities[code]:
                for method in ADAPTATIONS:
                    yield method, self.adapter.error(code, runner.adapted(code, method), truth)

    def _nearest_answers(self, query: Arrays, steps: np.ndarray) -> Iterator[Answer]:
        """The answers at some steps, each with the nearest voter's parameters."""
        for run, wanted in by_run(query, steps):
            found = self.recipe.voters(self.index(), query.moments(run))
            for voters, similarities in compress(found, wanted):
                code, shares, _ = tally(voters, similarities, *self.electorate)
                yield Joint(self.actions, code, shares), self.nearest_parameters(code, voters)


class _RetrievalRunner(Runner):
    def __init__(self, model: Retrieval, state: State | None) -> None:
        self._model = model
        self._cases = model.base.arrays
        self._retriever = model.index()
        self._wanted = model.recipe.neighbours, model.recipe.all_ties
        if state:
            self._moment = state.moments[-1]
            self._retriever.resume(state.memory, state.moments)

    def observe(self, moment: Moment) -> None:
        self._moment = moment
        self._retriever.advance(moment)

    def decide(self) -> Decision:
        self._voters, self._similarities = self._retriever.best(*self._wanted)
        code, shares, self._votes = tally(self._voters, self._similarities, *self._model.electorate)
        return Joint(self._model.actions, code, shares)

    def parameters(self, decision: Decision) -> np.ndarray:
        return self.adapted(decision.code, self._model.recipe.adapt)

    def adapted(self, code: int, method: str) -> np.ndarray:
        """The parameters for a name that got a vote, by one of the ADAPTATIONS."""
        model = self._model
        cases = self._voters
        similarities = self._similarities
        if method == "nearest":
            return model.nearest_parameters(code, cases)
        wanted = LINEAR_NEIGHBOURS if method == "linear" else MEAN_NEIGHBOURS
        if len(cases) < wanted:
            cases, similarities = self._retriever.best(wanted, False)
        named = self._cases.labels[cases] == code
        weights = (similarities[named] ** 2 + 1e-12) * self._cases.weights[cases[named]]
        numbers = model.terms.of_moment(self._moment) if method == "linear" else np.empty(0)
        return model.adapter(method, code, cases[named], weights, numbers)

    def evidence(self) -> Evidence:
        moment = self._moment
        sets = self._model.base.sets
        equals, _ = self._retriever.best(1, True)
        return Evidence(
            self._voters,
            self._similarities,
            self._votes,
            tie=len(set(self._cases.labels[equals].tolist())) > 1,
            novel=self._model.novelty(moment.values, moment.objects),
            pairs=list(sets.pairs(moment.objects, self._cases.objects(self._voters[0]))) if sets else [],
        )

    def state(self) -> Memory:
        return self._retriever.state()
