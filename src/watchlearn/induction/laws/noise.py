"""How far an exact law may be from a log, since the log's numbers were rounded."""

from __future__ import annotations

import numpy as np

from watchlearn.induction.laws.problem import LawProblem
from watchlearn.programs.cue import Cue
from watchlearn.programs.forms import Output
from watchlearn.programs.signals import Signals
from watchlearn.runs.rounding import half_a_digit

_NEGLIGIBLE = 2e-5  # of the number's range
_MOST = 0.02  # of that range
_SLIPS = 0.05  # the share of the rows at which a law may err, and still explain them
_FAR = 4  # times what rounding explains
_NEAR_MISSES = 0.004  # the share of the rows at which it may err by less than that
_MARGIN = 2.5  # times the change that a twentieth of the rows exceed when the inputs are rounded again


class Noise:
    """Rounds a problem's inputs a second time, to see what that does to a law."""

    def __init__(self, problem: LawProblem, random: np.random.Generator) -> None:
        signals = problem.signals

        def shaken(cue: Cue) -> np.ndarray | None:
            if not _is_logged(cue):
                return None
            half = half_a_digit(signals[cue])
            # Whole numbers, settings and a reading of 0 are exact.
            is_reading = half < 0.5 and len(np.unique(signals[cue])) > 12
            return signals[cue] + (is_reading & (signals[cue] != 0)) * random.uniform(
                -half, half, len(signals)
            )

        self._problem = problem
        self._least = _NEGLIGIBLE * float(np.ptp(problem.wanted))
        self._shaken = Signals(signals.meanings, signals.starts, shaken)
        self._logged = Signals(
            signals.meanings, signals.starts, lambda cue: signals[cue] if _is_logged(cue) else None
        )

    def explains(self, cue: Cue, values: np.ndarray) -> bool:
        """Whether a law's values at the rows leave only rounding, and a few overrides, which are far off."""
        errors = np.abs(self._problem.deviations.signed(values[:, None])) / self.tolerance(cue)
        return bool(np.mean(errors > 1) <= _SLIPS and np.mean((errors > 1) & (errors < _FAR)) <= _NEAR_MISSES)

    def tolerance(self, cue: Cue) -> float:
        """The error of a law that rounding explains."""
        problem = self._problem
        with np.errstate(invalid="ignore"):  # a law may be infinite at some steps
            changes = np.nan_to_num(np.abs(self._shaken[cue] - self._logged[cue])[problem.rows], posinf=0)
        spread = min(_MARGIN * float(np.quantile(changes, 0.95)), _MOST * float(np.ptp(problem.wanted)))
        return spread + max(1.5 * problem.deviations.rounding, self._least)


def _is_logged(cue: Cue) -> bool:
    return bool(cue.operator.source) or isinstance(cue.form, Output)
