"""The linear solver's shortcuts, against plain least squares and scikit-learn."""

from itertools import combinations, islice

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from watchlearn.induction.regression.logistic import Logistic, Rates
from watchlearn.induction.regression.logit import fit_logit
from watchlearn.induction.regression.score_test import ScoreTest
from watchlearn.induction.regression.scoring import estimates
from watchlearn.induction.regression.subsets import best_subsets


def problem(seed):
    """Correlated terms, and targets that three of them mostly explain."""
    random = np.random.default_rng(seed)
    terms = (np.eye(8) + 0.4 * random.normal(size=(8, 8))) @ random.normal(size=(8, 200))
    return terms, random.normal(size=3) @ terms[:3] + random.normal(size=200)


def explained(columns, targets):
    return np.square(np.linalg.lstsq(columns.T, targets)[0] @ columns).sum()


@pytest.mark.parametrize("kept", [None, [0, 2], []])
def test_the_score_test_says_what_a_fit_with_each_rival_would_explain(kept):
    terms, targets = problem(0)
    weights = np.linspace(0.5, 2, 200)
    own = terms[:3] if kept is None else terms[kept]
    test = ScoreTest(terms[:3], targets)
    saved, factors = test.added(test.rivals(terms[3:], weights), kept)
    wider = [np.vstack([own, each * weights]) for each in terms[3:]]
    assert test.explained(kept) + saved == pytest.approx([explained(each, targets) for each in wider])
    assert factors == pytest.approx([np.linalg.lstsq(each.T, targets)[0][-1] for each in wider])


def test_a_rival_that_the_own_terms_make_up_is_not_new():
    terms, targets = problem(0)
    test = ScoreTest(terms[[0, 1, 1]], targets)
    assert np.ravel(test.added(test.rivals(terms[:1] - 3 * terms[1:2], np.ones(200)))).tolist() == [0, 0]


@pytest.mark.parametrize("seed", range(5))
def test_a_wide_beam_finds_the_best_subset_of_each_size(seed):
    terms, targets = problem(seed)
    costs = np.arange(8.0)
    for size, (best, *_) in enumerate(islice(best_subsets(terms, targets, costs, np.negative, 60), 3), 1):
        prices = {
            each: costs[[*each]].sum() - explained(terms[[*each]], targets)
            for each in combinations(range(8), size)
        }
        assert tuple(sorted(best.places)) == min(prices, key=prices.get)
        assert best.price == pytest.approx(min(prices.values()))


def test_forced_terms_come_first_unless_they_are_not_new():
    terms, targets = problem(0)
    terms[6] = 2 * terms[7]
    (first,), (second,) = islice(best_subsets(terms, targets, np.zeros(8), np.negative, 1, [7, 6, 5]), 2)
    assert first.places == [7, 5] and second.places[:2] == [7, 5] and second.places[2] < 3


def test_both_likelihoods_give_the_factors_of_a_logistic_regression():
    terms, targets = problem(1)
    agrees = targets > 0
    wanted = LogisticRegression(C=1e9, fit_intercept=False, tol=1e-10).fit(terms.T, agrees).coef_[0]
    rates = Rates(1e-12, 1 - 1e-12)
    *_, last = estimates(lambda each: Logistic(each @ terms, agrees, rates, terms), np.zeros(8), 1e-9)
    assert last.factors == pytest.approx(wanted, abs=1e-4)
    design = np.stack([0 * terms.T, terms.T], axis=1)
    assert fit_logit(design, agrees * 1, np.ones(200)).factors == pytest.approx(wanted, abs=0.05)
