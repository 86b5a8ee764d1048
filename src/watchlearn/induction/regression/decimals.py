"""Rounding the factors of a sum so that it is still above 0 at the same rows.

A beam search rounds one factor at a time. The fit's covariance says how the other factors must move to
compensate. Each result is scored by its digits and by the rows that it puts on the wrong side.
"""

import numpy as np

_BEAM = 60
_JUDGED_ROWS = 300  # roundings are scored on this many rows, those nearest the boundary
_DIGIT_COST = 2.3  # nats
_MANTISSAS = np.array([2, 3, 4, 5, 6, 7, 8, 9, 1.5, 2.5])  # tried as the first factor, in place of 1
_FIRSTS = 3  # this many terms, those that vary most, are each tried with a factor of 1
_NO_UNIT_COST = 2.0  # nats for a formula whose first factor is not 1
_UNITS = np.array([1, 0.5, 0.1, 0.05, 0.01, 0.001, 0.0001])  # steps of rounding, relative to the first digit
_UNIT_COSTS = _DIGIT_COST * (1 - np.log10(_UNITS))
_POWER_OF_TEN_COST = 1.0  # nats for a factor such as 1 or 100
_INVERSE_COST = 1.5  # nats added for a factor that is round only as a divisor, such as 1 / 12
_TIE = 1e-9  # a row is on the boundary if its margin is below this share of the sum's size


def number_cost(value: float) -> float:
    """The nats for a number's digits. A last digit of 5 is rounder than the others."""
    mantissa = f"{abs(value):.8e}".partition("e")[0].replace(".", "").rstrip("0")
    if mantissa in ("", "1"):
        return _POWER_OF_TEN_COST * len(mantissa)
    is_half = len(mantissa) > 1 and mantissa.endswith("5")
    return _DIGIT_COST * (len(mantissa) - 0.7 * is_half)


def round_factors(
    factors: np.ndarray,
    columns: np.ndarray,
    information: np.ndarray,
    gains: np.ndarray,
    is_unit: np.ndarray | None = None,
) -> np.ndarray:
    """Round versions of some factors, the best first. Each may be at another scale.

    Args:
        columns: the terms' values, as (terms, rows).
        information, gains: each row's Fisher information, and what it saves by being inside.
        is_unit: marks the terms of which one must get a factor of 1, if any must.
    """
    sizes = np.sqrt((columns**2).mean(axis=1)) + 1e-300
    scaled = columns / sizes[:, None]
    precision = (scaled * information) @ scaled.T + 1e-14 * np.eye(len(sizes))
    order = np.argsort(-np.abs(factors) * columns.std(axis=1), kind="stable")
    covariance = np.linalg.inv(precision) / np.outer(sizes, sizes)
    # Most formulas have a term whose factor is 1, or some other power of ten.
    quantities = [place for place in order if not np.isin(columns[place], (0, 1)).all()]
    starts = [(first, np.ones(1)) for first in quantities[:_FIRSTS]] + [(order[0], _MANTISSAS)]
    if is_unit is not None and is_unit.any():
        starts = [(first, np.ones(1)) for first in order[is_unit[order]][:_FIRSTS]]
    beams = [_beam(factors, covariance, [first, *order[order != first]], own) for first, own in starts]
    candidates, costs = map(np.concatenate, zip(*beams, strict=True))
    near = np.argsort(np.abs(factors @ columns))[:_JUDGED_ROWS]
    margins = candidates @ columns[:, near]
    ties = _TIE * (np.abs(candidates) @ sizes)[:, None]
    gained = np.maximum((margins > ties) @ gains[near], (margins >= -ties) @ gains[near])
    return candidates[np.argsort(costs - gained, kind="stable")]


def _beam(
    factors: np.ndarray, covariance: np.ndarray, order: list[int], mantissas: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Sets of rounded factors, and their costs. A cost includes some distance from the fit, to break ties.

    Args:
        order: the order in which the factors are rounded.
        mantissas: the sizes that are tried for the first factor.
    """
    first, *others = order
    scales = mantissas / (abs(factors[first]) or 1)
    candidates = np.outer(scales, factors)
    costs = np.array([number_cost(each) + _NO_UNIT_COST * (each != 1) for each in mantissas])
    distances = np.zeros(len(scales))
    covariance = _given(covariance, first)
    for place in others:
        options, option_costs = _roundings(candidates[:, place])
        shifts = options - candidates[:, place, None]
        variance = max(covariance[place, place], 1e-300)
        farther = (
            distances[:, None] + np.minimum(np.abs(shifts / scales[:, None]) / variance**0.5, 1e6) ** 2 / 2
        )
        dearer = costs[:, None] + option_costs
        kept = np.unravel_index(np.argsort(farther + dearer, axis=None, kind="stable")[:_BEAM], shifts.shape)
        candidates = candidates[kept[0]] + np.outer(shifts[kept], covariance[place] / variance)
        candidates[:, place] = options[kept]
        scales = scales[kept[0]]
        distances = farther[kept]
        costs = dearer[kept]
        covariance = _given(covariance, place)
    return candidates, costs + distances / 4


def _given(covariance: np.ndarray, place: int) -> np.ndarray:
    """The covariance once one factor is fixed."""
    rest = covariance - np.outer(covariance[place], covariance[place] / max(covariance[place, place], 1e-300))
    rest[place] = 0
    rest[:, place] = 0
    return rest


def _roundings(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each value's roundings and their costs: 0, round numbers near it, and inverses of round numbers."""
    sizes = np.maximum(np.abs(values), 1e-100)
    plain, plain_costs = _neighbours(sizes, len(_UNITS))
    divisors, divisor_costs = _neighbours(1 / sizes, 2)
    zeros = np.zeros((len(values), 1))
    options = np.hstack([zeros, plain, 1 / divisors]) * np.sign(values)[:, None]
    costs = np.hstack([zeros, plain_costs, divisor_costs + _INVERSE_COST])
    is_same = np.isclose(options[:, :, None], options[:, None], rtol=1e-9, atol=0)
    return options, np.where(np.tril(is_same, -1).any(axis=2), np.inf, costs)


def _neighbours(sizes: np.ndarray, n_units: int) -> tuple[np.ndarray, np.ndarray]:
    magnitudes = 10 ** np.floor(np.log10(sizes))[:, None]
    units = np.repeat(_UNITS[:n_units], 2)
    mantissas = (np.floor(sizes[:, None] / magnitudes / units + 1e-9) + np.tile([0, 1], n_units)) * units
    is_power_of_ten = np.isclose(mantissas, 1) | np.isclose(mantissas, 10)
    return mantissas * magnitudes, np.where(
        is_power_of_ten, _POWER_OF_TEN_COST, np.repeat(_UNIT_COSTS[:n_units], 2)
    )
