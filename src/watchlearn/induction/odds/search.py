"""Forward selection of the terms of log odds, by description length."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from watchlearn.induction.odds import terms as proposed
from watchlearn.induction.odds.terms import Term
from watchlearn.induction.regression.logit import Choices, Logit, fit_logit
from watchlearn.induction.regression.score_test import ScoreTest
from watchlearn.induction.rounding import roundest
from watchlearn.induction.selection.cross_validation import CrossValidator
from watchlearn.models.odds import as_odds, softmax
from watchlearn.programs.costs import cost
from watchlearn.programs.cue import Cue
from watchlearn.programs.operators.arithmetic import ONE, linear
from watchlearn.programs.program import Rule, RuleList

_FITTED = 3  # each round fits this many candidates, those with the best score tests
_FACTOR_NATS = 3.0
_LEEWAY = 0.4  # standard errors by which rounding may move a factor


class OddsSearch:
    """Finds log odds for a validator's labels.

    Args:
        weights: the weight of each of the validator's rows.
        values: the features and cues that terms may read.
    """

    def __init__(
        self, validator: CrossValidator, weights: np.ndarray, values: Sequence[Cue], with_past: bool
    ) -> None:
        self._validator = validator
        self._weights = weights / weights.mean()
        self._candidates = proposed.candidates(validator, values, with_past)
        self._fit = cache(self._fit_all)

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        terms = tuple(proposed.constants(self._validator.n_classes))
        for _ in range(self._validator.settings.most_odds_terms):
            longer = [(*terms, each) for each in self._promising(terms)]
            best = self._tuned(min(longer, key=self._length, default=terms))
            if self._length(best) >= self._length(terms):
                break
            terms = best
        for term in terms:
            fewer = tuple(each for each in terms if each != term)
            terms = min(terms, fewer or terms, key=self._length)
        return terms

    def rules(self) -> RuleList:
        """A rule with log odds for each label, with round factors."""
        target = self._validator.sample.target
        fitted = self._fit(self.terms)
        sums: list[list[tuple[float, Cue]]] = [[] for _ in self._validator.classes]
        for term, factor, error in zip(self.terms, fitted.factors, _LEEWAY * fitted.errors, strict=True):
            for label, cue in term:
                sums[label].append((roundest(float(factor - error), float(factor + error)), cue))
        rules = (
            Rule(target.values[code], log_odds=linear(sorted(own, key=lambda pair: pair[1] is ONE)))
            for code, own in zip(self._validator.classes, sums, strict=True)
        )
        return RuleList(target.name, tuple(rules))

    def held_out_probabilities(self) -> np.ndarray:
        validator = self._validator
        design = self._design(self.terms)
        probabilities = np.full(design.shape[:2], 1 / validator.n_classes)
        for held in (each for each in validator.held_out if not each.all()):
            fitted = fit_logit(design[~held], validator.labels[~held], self._weights[~held])
            probabilities[held] = softmax(design[held] @ fitted.factors)
        return probabilities

    def _promising(self, terms: tuple[Term, ...]) -> list[Term]:
        """The candidates with the greatest gain by Rao's score test, net of their cost."""
        design = self._design(terms)
        choices = Choices(design, self._validator.labels, self._weights, self._fit(terms).factors)
        test = ScoreTest(choices.columns(design), choices.targets())

        def promise(term: Term) -> float:
            column = choices.columns(self._design([term]))
            return test.added(test.rivals(column, np.ones(column.size)))[0].item() / 2 - _cost(term)

        return sorted((each for each in self._candidates if each not in terms), key=promise)[-_FITTED:]

    def _tuned(self, terms: tuple[Term, ...]) -> tuple[Term, ...]:
        """The terms after hill climbing on the constants of the last, such as a learning rate."""
        while True:
            changed = [(*terms[:-1], each) for each in proposed.variants(terms[-1])]
            best = min([terms, *changed], key=self._length)
            if best is terms:
                return terms
            terms = best

    def _length(self, terms: tuple[Term, ...]) -> float:
        return self._fit(terms).loss + sum(map(_cost, terms))

    def _fit_all(self, terms: tuple[Term, ...]) -> Logit:
        return fit_logit(self._design(terms), self._validator.labels, self._weights)

    def _design(self, terms: Sequence[Term]) -> np.ndarray:
        validator = self._validator
        design = np.zeros((len(validator.rows), validator.n_classes, len(terms)))
        for place, term in enumerate(terms):
            for label, cue in term:
                design[:, label, place] = validator.sample.signals[cue][validator.rows]
        return as_odds(design)


def _cost(term: Term) -> float:
    return _FACTOR_NATS + cost(term[0][1])
