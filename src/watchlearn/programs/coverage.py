"""Which of an output's rules applies at each recorded case."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from watchlearn.programs.program import RuleList


class Coverage(NamedTuple):
    """Some rules and their cases. The arrays have an entry for each case."""

    rules: RuleList
    cases: np.ndarray
    places: np.ndarray  # of the rule that applies
    is_against: np.ndarray  # whether the expert did something else
    errors: np.ndarray | None = None  # of a number

    def counted(self) -> RuleList:
        """The rules with their numbers of cases."""
        rules = self.rules.rules
        cases = np.bincount(self.places, minlength=len(rules)).tolist()
        against = np.bincount(self.places[self.is_against], minlength=len(rules)).tolist()
        counted = (
            replace(rule, cases=cases[place], against=against[place], off=self._typical_error(place))
            for place, rule in enumerate(rules)
        )
        return replace(self.rules, rules=tuple(counted))

    def _typical_error(self, place: int) -> float | None:
        if self.errors is None:
            return None
        own = self.errors[(self.places == place) & ~np.isnan(self.errors)]
        return float(np.median(own)) if len(own) else 0.0
