import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import watchlearn as wl
from watchlearn.clone.fitted import cases_of
from watchlearn.induction.laws.problem import filled, sketch_of
from watchlearn.induction.laws.tidying import tidy
from watchlearn.induction.regression.robust import sparse_fit
from watchlearn.programs.operators import arithmetic, log
from watchlearn.programs.parser import parse
from watchlearn.programs.printer import text_of
from watchlearn.programs.signals import Signals
from watchlearn.runs.archive import Archive

SEEN = dict(zip("ab", np.random.default_rng(0).uniform(1, 3, (2, 20)), strict=True))
LEAVES = st.sampled_from([log.feature("a"), log.feature("b"), *map(arithmetic.number, (1.0, 2.0, 0.3, -4.0))])
JOINS = st.sampled_from([arithmetic.plus, arithmetic.minus, arithmetic.product, arithmetic.min_])
FORMULAS = st.recursive(
    LEAVES,
    lambda inner: (
        st.builds(lambda join, *both: join(*both), JOINS, inner, inner)
        | st.builds(arithmetic.ratio, inner, LEAVES)
    ),
    max_leaves=8,
)


@given(FORMULAS)
def test_tidying_keeps_a_formulas_values(cue):
    signals = Signals.of(cases_of(Archive.of([wl.Run(SEEN, [0] * 20)])))
    np.testing.assert_allclose(signals[tidy(cue)], signals[cue], rtol=1e-9, atol=1e-9)


@given(FORMULAS)
def test_a_formula_with_its_own_constants_is_itself(cue):
    assert filled(cue, sketch_of(cue)[1]) is cue


@pytest.mark.parametrize(
    ("text", "tidied"),
    [
        ("2 * (3 * a) + a", "7 * a"),
        ("a ** 0.5 * b ** 0.5 * 6 / sqrt(4 * c + 8)", "3 * sqrt(a * b / (c + 2))"),
        ("-4 * (a - b)", "4 * (b - a)"),
        ("2 * table(c, {'x': 1.5, 'y': 3}) + 1", "table(c, {'x': 4, 'y': 7})"),
    ],
)
def test_constants_that_make_up_for_each_other_are_joined(text, tidied):
    assert text_of(tidy(parse(text))) == tidied


def test_a_sparse_fit_finds_its_terms_among_many_despite_outliers():
    random = np.random.default_rng(0)
    terms = random.normal(size=(50, 300))
    wanted = 3 + 2 * terms[7] - 0.5 * terms[30] + 40 * (random.random(300) < 0.05)
    constant, factors = sparse_fit(terms, np.full(50, 0.1), wanted, 1e-3, 5)
    assert (constant, factors) == (pytest.approx(3, abs=0.01), pytest.approx({7: 2, 30: -0.5}, abs=0.01))
