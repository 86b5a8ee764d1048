"""The numbers of an observation on which a linear fit of an action's parameters may depend."""

from collections.abc import Mapping

import numpy as np

from watchlearn.programs.inputs import input_of, present
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.runs.schema import Schema
from watchlearn.similarity.scale import LARGEST


class Terms:
    """The numeric features, and summaries of object sets, that count in a similarity.

    A value that is infinite, or nearly, says nothing about a slope, so it is given as missing.
    """

    def __init__(self, schema: Schema, weights: Mapping[str, float]) -> None:
        inputs = [input_of(cue, schema) for cue in present(schema) if weights.get(cue.constants[0], 1)]
        self._inputs = [each for each in inputs if each.feature.kind != "category"]

    def of_cases(self, cases: Arrays) -> np.ndarray:
        """The terms as (terms, cases)."""
        columns = [_usable(each.column(cases)) for each in self._inputs]
        return np.array(columns) if columns else np.empty((0, len(cases)))

    def of_moment(self, moment: Moment) -> np.ndarray:
        """The terms at one step of a query."""
        return _usable(np.array([each.value(moment) for each in self._inputs], np.float64))


def _usable(values: np.ndarray) -> np.ndarray:
    return np.where(np.abs(values) < LARGEST, values, np.nan)
