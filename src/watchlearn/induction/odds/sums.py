"""A smooth policy as the largest of a few short sums: a logistic regression on the terms that pay."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from watchlearn.induction.odds import terms as proposed
from watchlearn.induction.odds.search import OddsSearch
from watchlearn.induction.odds.terms import Term

_MOST_TERMS = 24
_LOSS_SHARE = 0.004  # of the loss, that a term must save. Nats overstate that, as steps come in runs


class SumsSearch(OddsSearch):
    """Backward elimination. It finds terms that help only together, which a forward selection misses."""

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        # Only differences between the sums matter, so the commonest label's is 0.
        reference = int(np.bincount(self._validator.labels).argmax())
        labels = [each for each in range(self._validator.n_classes) if each != reference]
        cues = dict.fromkeys(term[0][1] for term in (*self._candidates, *proposed.constants(2)))
        terms: tuple[Term, ...] = tuple(((label, cue),) for label in labels for cue in cues)
        while len(terms) > 1:
            fitted = self._fit(terms)
            savings = (fitted.factors / fitted.errors) ** 2 / 2  # by Wald's test
            weakest = int(savings.argmin())
            if len(terms) <= _MOST_TERMS and savings[weakest] > _LOSS_SHARE * fitted.loss:
                break
            terms = terms[:weakest] + terms[weakest + 1 :]
        return terms
