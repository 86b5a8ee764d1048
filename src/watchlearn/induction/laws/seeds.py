"""The formulas that a search starts from: sums, products of powers, roots, and the library's blocks."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import permutations
from itertools import product as each_of

import numpy as np

from watchlearn.induction.fitting.candidates import Candidates, domains_of
from watchlearn.induction.laws.limits import within_limits
from watchlearn.induction.laws.problem import has_state
from watchlearn.induction.laws.regimes import telling, with_regime
from watchlearn.induction.laws.terms import Terms, Vocabulary
from watchlearn.induction.laws.tidying import is_number, terms_of
from watchlearn.induction.signatures.calls import Sketch, sketches_of
from watchlearn.programs.blocks import Block
from watchlearn.programs.cue import Cue
from watchlearn.programs.editing import parts, with_parts
from watchlearn.programs.kinds import Input
from watchlearn.programs.operators import arithmetic
from watchlearn.programs.operators.arithmetic import ONE, linear, number, plus, product
from watchlearn.programs.tape import Tape

_MOST_TERMS = 6
_PAIRED = 6  # numbers whose differences may be factors
_MULTIPLIED = 3  # numbers that a polynomial is made of
LEAST_ROWS = 12
_LANES = 16  # settings of a block that are drawn
_BLOCK_INPUTS = 5  # combinations of inputs, for each input of a block
_BLOCKS = 16  # calls that go on to be fitted
_SKETCH_WORK = 2_500
_INSTRUCTION_WORK = 0.0012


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


def calls(
    blocks: Sequence[Block], inputs: Sequence[Cue], vocabulary: Vocabulary, random: np.random.Generator
) -> Iterator[Cue]:
    """The calls of blocks that come nearest to the number, each with the best of some random constants."""
    problem = vocabulary.problem
    choices = {Input.NUMBER: inputs, Input.EVENT: vocabulary.switches, Input.KEY: vocabulary.keys}
    has_time = vocabulary.has_time
    sketches = [
        sketch
        for block in blocks
        for place, sketch in enumerate(sketches_of(block, choices, has_time))
        if place < _BLOCK_INPUTS * len(sketch.inputs)
    ]
    tried = [_tried(each, vocabulary, random) for each in sketches if not problem.budget.is_spent()]
    for _, sketch, setting, factor, offset in sorted(tried, key=lambda each: each[0])[:_BLOCKS]:
        cue = sketch.filled(setting.tolist())
        yield cue
        yield within_limits(linear([(factor, cue), (offset, ONE)]), vocabulary)


def _tried(
    sketch: Sketch, vocabulary: Vocabulary, random: np.random.Generator
) -> tuple[float, Sketch, np.ndarray, float, float]:
    """A sketch's least loss, with the setting, and the factor and the offset that suit it."""
    problem = vocabulary.problem
    settings = np.tile(list(sketch.defaults.values()), (_LANES, 1))
    domains = domains_of([sketch.cue], sketch.sites, problem.meanings)
    candidates = Candidates(problem.signals, sketch.sites, domains, random)
    limits = {"low": vocabulary.low, "high": vocabulary.high}
    candidates.look_at(np.where(np.isnan(settings[0]), 1, settings[0]))
    for place, name in enumerate(sketch.defaults):
        if np.isfinite(limits.get(name, np.inf)):
            settings[:, place] = limits[name]
        elif np.isnan(settings[0, place]):
            settings[:, place] = candidates.anew(place, _LANES) * (1 if domains[place].is_whole else 0.999)
    tape = Tape([sketch.cue], problem.signals)
    values = tape.values(dict(zip(sketch.sites, settings.T, strict=True)))[0]
    problem.budget.spend(_SKETCH_WORK + _INSTRUCTION_WORK * tape.work * values.size)
    values = np.clip(np.nan_to_num(values[problem.rows]), -1e20, 1e20)
    centred = values - values.mean(axis=0)
    factors = problem.wanted @ centred / (np.square(centred).sum(axis=0) + 1e-300)
    offsets = problem.wanted.mean() - factors * values.mean(axis=0)
    deviations = problem.deviations
    scaled = deviations.losses(deviations.signed(factors * values + offsets)) + 12 * problem.nat_share
    losses = np.minimum(deviations.losses(deviations.signed(values)), scaled)
    lane = int(losses.argmin())
    return float(losses[lane]), sketch, settings[lane], float(factors[lane]), float(offsets[lane])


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
