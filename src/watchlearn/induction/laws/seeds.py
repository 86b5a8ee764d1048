"""The formulas that a search starts from: sums, products of powers, roots, and filters."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain, permutations
from itertools import product as each_of

import numpy as np

from watchlearn.induction.laws.limits import within_limits
from watchlearn.induction.laws.problem import has_state
from watchlearn.induction.laws.regimes import telling, with_regime
from watchlearn.induction.laws.terms import Terms, Vocabulary
from watchlearn.induction.laws.tidying import is_number, terms_of
from watchlearn.induction.regression.robust import robust_factors
from watchlearn.programs.cue import Cue
from watchlearn.programs.editing import parts, with_parts
from watchlearn.programs.operators import arithmetic
from watchlearn.programs.operators.arithmetic import ONE, linear, number, plus, product
from watchlearn.programs.operators.history import delayed

_MOST_TERMS = 6
_PAIRED = 6  # numbers whose differences may be factors
_MULTIPLIED = 3  # numbers that a polynomial is made of
_FILTERED = 2  # numbers that a filter is tried on
LEAST_ROWS = 12


def of_the_present(vocabulary: Vocabulary) -> list[Iterable[Cue]]:
    """The seeds that remember nothing, in groups of like ones."""
    typical = number(float(np.median(vocabulary.problem.wanted)))
    return [
        [typical, *sums(vocabulary), *polynomials(vocabulary)],
        powers(vocabulary, with_differences=False),
        chain(powers(vocabulary, with_differences=True), roots(vocabulary)),
    ]


def sums(vocabulary: Vocabulary) -> Iterator[Cue]:
    """Weighted sums of a few terms, fitted to the rows at which the number stands at no limit or setting."""
    wanted = vocabulary.problem.wanted
    for terms in (vocabulary.plain, vocabulary.terms):
        for most in (2, _MOST_TERMS):
            yield from with_levels(terms.fit(wanted, vocabulary.is_free, most), vocabulary)


def polynomials(vocabulary: Vocabulary) -> Iterator[Cue]:
    """A short sum of products with small whole exponents, such as `a * v + b * v ** 2 / grip`."""
    numbers = vocabulary.numbers[:_MULTIPLIED]
    if len(numbers) < 2:
        return
    choices = [(0, 1, 2, -1) if vocabulary.is_positive(cue) else (0, 1, 2) for cue in numbers]
    products = [_monomial(dict(zip(numbers, each, strict=True))) for each in each_of(*choices) if any(each)]
    terms = Terms(vocabulary.problem, products)
    yield from with_levels(terms.fit(vocabulary.problem.wanted, vocabulary.is_free, 3), vocabulary)


def _monomial(exponents: dict[Cue, int]) -> Cue:
    above = [
        cue if n == 1 else arithmetic.power(cue, number(float(n))) for cue, n in exponents.items() if n > 0
    ]
    below = [cue for cue, n in exponents.items() if n < 0]
    return reduce(arithmetic.ratio, below, reduce(product, above) if above else ONE)


def powers(vocabulary: Vocabulary, with_differences: bool) -> Iterator[Cue]:
    """A product of powers, which is a sum of logarithms."""
    problem = vocabulary.problem
    pairs = permutations(vocabulary.numbers[: _PAIRED * with_differences], 2)
    bases = [*vocabulary.numbers, *(arithmetic.minus(*pair) for pair in pairs)]
    bases = [cue for cue in bases if np.mean(problem.values(cue)[vocabulary.is_free] > 0) > 0.9]
    sign = 1.0 if np.median(problem.wanted[vocabulary.is_free]) > 0 else -1.0
    is_used = vocabulary.is_free & (sign * problem.wanted > 0)
    is_used &= np.all([problem.values(cue) > 0 for cue in bases], axis=0)
    if not bases or np.count_nonzero(is_used) < LEAST_ROWS:
        return
    size = float(np.median(np.abs(problem.wanted[is_used])))
    # Times the typical size, the logarithms' errors are in the number's own units.
    logs = Terms(problem, [arithmetic.log(cue) for cue in bases])
    terms = terms_of(
        logs.fit(size * np.log(np.where(is_used, sign * problem.wanted, 1)), is_used, _MOST_TERMS)
    )
    factor = number(sign * float(np.exp(np.clip(terms.pop(ONE, 0) / size, -200, 200))))
    raised = (arithmetic.power(*term.inputs, number(own / size)) for term, own in terms.items())
    yield from with_levels(reduce(product, raised, factor), vocabulary)


def roots(vocabulary: Vocabulary) -> Iterator[Cue]:
    """The root of a sum and its inverse, which are sums once the number is squared or inverted."""
    wanted = vocabulary.problem.wanted
    is_used = vocabulary.is_free & (wanted > 0)
    if np.count_nonzero(is_used) < 0.9 * np.count_nonzero(vocabulary.is_free):
        return
    size = float(np.median(wanted[is_used]))
    for exponent in (2.0, -1.0):
        inner = vocabulary.terms.fit(size * (np.where(is_used, wanted, size) / size) ** exponent, is_used, 3)
        scaled = product(number(size ** (exponent - 1)), inner)
        yield from with_levels(arithmetic.power(scaled, number(1 / exponent)), vocabulary)


def with_tables(cue: Cue, key: Cue, vocabulary: Vocabulary) -> Cue:
    """A formula with a constant for each of a key's labels, in place of each of its factors and offsets."""

    def visit(part: Cue) -> Cue:
        if is_number(part) and part.constants[0] not in (0, 1):
            return arithmetic.table(
                key, tuple((label, part.constants[0]) for label in vocabulary.labels(key))
            )
        if part.is_event or part.operator is arithmetic.power or has_state(part):
            return part
        return with_parts(part, [visit(each) for each in parts(part)])

    return visit(cue)


def steps_from(previous: Cue, vocabulary: Vocabulary) -> Iterator[Cue]:
    """The number's last value, as it is or with a short sum added."""
    problem = vocabulary.problem
    change = np.nan_to_num(problem.wanted - problem.values(previous))
    yield previous
    for terms in (vocabulary.plain, vocabulary.terms):
        for is_used in (vocabulary.is_free, vocabulary.is_free & (change != 0)):
            if np.count_nonzero(is_used) >= LEAST_ROWS:
                yield from with_levels(plus(previous, terms.fit(change, is_used, 3)), vocabulary)


def filters(previous: Cue, vocabulary: Vocabulary) -> Iterator[Cue]:
    """Linear filters of the second order: sums of an input, and of its and the number's last two values."""
    problem = vocabulary.problem
    for value in vocabulary.bases[:_FILTERED]:
        earlier = [previous, delayed(previous), delayed(value), delayed(value, 2)]
        values = np.column_stack([problem.values(each) for each in (value, *earlier)])
        is_used = vocabulary.is_free & np.isfinite(values).all(axis=1)
        if np.count_nonzero(is_used) >= LEAST_ROWS:
            factors = robust_factors(values[is_used], problem.wanted[is_used], problem.deviations.rounding)
            for before in (0.0, problem.first):
                terms = value, *(arithmetic.default(each, before) for each in earlier)
                yield within_limits(linear(zip(factors.tolist(), terms, strict=True)), vocabulary)


def with_levels(cue: Cue, vocabulary: Vocabulary) -> Iterator[Cue]:
    """A formula within the number's limits, and with a rule for the rows at which it stands at a setting."""
    yield cue
    yield (cue := within_limits(cue, vocabulary))
    problem = vocabulary.problem
    is_missed = ~vocabulary.is_free & ~(
        np.abs(problem.values(cue) - problem.wanted) <= problem.deviations.rounding
    )
    if is_missed.any():
        for event in list(telling(is_missed * 1.0, vocabulary))[:1]:
            yield next(with_regime(cue, event, vocabulary))
