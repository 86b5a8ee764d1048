"""Rounding a model: one term gets a factor such as 1, and the other constants get short decimals."""

from __future__ import annotations

import math
from itertools import islice

import numpy as np

from watchlearn.induction.fitting.rounding import round_values
from watchlearn.induction.registers.fitting import Fit, fit, softened, tempered
from watchlearn.induction.registers.model import CONSTANT, Model
from watchlearn.induction.registers.problem import Recursion, RegisterProblem
from watchlearn.induction.registers.recursion import N_LIMITS, RATE
from watchlearn.induction.regression.decimals import number_cost, round_factors
from watchlearn.induction.regression.logistic import Logistic
from watchlearn.programs.operators.timers import ELAPSED

_TRIED = 4  # roundings
_RATES = 6  # decimals that are fitted for a decay


def rounded(problem: RegisterProblem, fitted: Fit) -> list[Model]:
    """The best few roundings of a fit. Its scores are linear in all constants but the rate."""
    if fitted.model.rate:
        fitted = _with_round_rate(problem, fitted)
    model = softened(fitted)
    constants = model.constants
    places = model.free[model.free != RATE]
    scores, slopes = Recursion(problem, model).scores(constants)
    information = Logistic(scores, problem.wanted, fitted.rates).by_row()[1]
    gains = fitted.rates.gains(problem.wanted)
    models = []
    terms = [*[CONSTANT] * N_LIMITS, *model.inputs, *[CONSTANT] * len(model.present)]
    # A credit is kept in the unit of its coins.
    is_measured = np.array([any(not cue.is_event for cue in terms[place]) for place in places])
    found = round_factors(constants[places], slopes[:, places].T, information, gains, is_measured)
    for factors in found[:_TRIED]:
        constants[places] = [float(f"{each:.9g}") for each in factors]
        models.append(model.with_constants(constants))
    return [each for each in models if not np.isnan(each.constants).any()]  # as dependent terms give


def coarse(model: Model) -> Model | None:
    """A model's register alone, with factors rounded to multiples of the smallest; None if they are such."""
    least = min(abs(factor) for term, factor in model.inputs.items() if term and factor)
    inputs = {term: float(round(factor / least)) for term, factor in model.inputs.items()}
    is_same = all(math.isclose(inputs[term] * least, factor) for term, factor in model.inputs.items())
    return None if is_same else model._replace(inputs=inputs, present={})


def _with_round_rate(problem: RegisterProblem, fitted: Fit) -> Fit:
    """The fit whose decay is round as a person gives it: a half-life in seconds, or the share lost."""
    model = softened(fitted)
    is_timed = model.pace == (ELAPSED,)
    written = math.log(2) / model.rate if is_timed else -math.expm1(-model.rate)
    near = (
        each for each in round_values(written).tolist() if 0.5 < each / written < 2 and (is_timed or each < 1)
    )
    best, least = fitted, math.inf
    for each in islice(near, _RATES):
        if tempered(fitted.loss) + number_cost(each) < least:
            rate = math.log(2) / each if is_timed else -math.log1p(-each)
            own = fit(problem, model._replace(rate=rate), fitted.rates, keeps_rate=True, is_thorough=True)
            if (length := tempered(own.loss) + number_cost(each)) < least:
                best, least = own, length
    return best
