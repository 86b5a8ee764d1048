"""Least squares with few terms and round factors."""

from __future__ import annotations

import math

import numpy as np

_TERM_SHARE = 0.03  # the share of the squared error that a term or a digit must save
_EXACT = 1e-14  # this share of the target's sum of squares counts as floating-point error
_MOST_DIGITS = 7


class LeastSquares:
    """Fits weighted sums of some terms to a target.

    Args:
        terms: finite values, as (terms, rows).
    """

    def __init__(self, terms: np.ndarray, target: np.ndarray) -> None:
        self._sizes = np.sqrt((terms**2).mean(axis=1)) + 1e-300
        # One factorisation makes every later fit independent of the number of rows.
        triangle = np.asarray(np.linalg.qr(np.vstack([terms / self._sizes[:, None], target]).T, mode="r"))
        self._terms = triangle[:, :-1]
        self._target = triangle[:, -1]
        self._floor = _EXACT * float(target @ target)
        self._worth = 1 + max(_TERM_SHARE, math.log(len(target)) / len(target))

    def sparse(self) -> dict[int, float]:
        """Factors by place, after backward elimination. Of two equally good terms, the earlier stays."""
        kept = list(range(self._terms.shape[1]))
        limit = self._worth * self._fit(kept, {})[1]
        for place in reversed(kept[:]):
            fewer = [each for each in kept if each != place]
            if self._fit(fewer, {})[1] <= limit:
                kept = fewer
        return self._fit(kept, {})[0]

    def rounded(self, places: list[int]) -> dict[int, float]:
        """Factors for some terms. Each in turn gets as few digits as refitting the others allows."""
        fixed: dict[int, float] = {}
        factors, error = self._fit(places, fixed)
        for place in sorted(places, key=lambda each: -abs(factors[each]) * self._sizes[each]):
            free = [each for each in places if each != place and each not in fixed]
            for digits in range(1, _MOST_DIGITS + 1):
                fixed[place] = float(f"{factors[place]:.{digits}g}")
                others, rounded_error = self._fit(free, fixed)
                if rounded_error <= self._worth * error:
                    break
            factors |= others
            error = rounded_error
        return {place: fixed[place] for place in places}

    def _fit(self, free: list[int], fixed: dict[int, float]) -> tuple[dict[int, float], float]:
        """The best factors of the `free` terms, given the `fixed` ones, and the squared error."""
        rest = self._target - sum(
            self._terms[:, place] * self._sizes[place] * k for place, k in fixed.items()
        )
        factors = np.linalg.lstsq(self._terms[:, free], rest, rcond=1e-11)[0]
        error = float(((rest - self._terms[:, free] @ factors) ** 2).sum())
        return dict(zip(free, (factors / self._sizes[free]).tolist(), strict=True)), error + self._floor
