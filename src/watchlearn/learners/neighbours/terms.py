"""The numbers of an observation on which a linear fit of an action's parameters may depend."""

from functools import cached_property

import numpy as np

from watchlearn.programs.inputs import present
from watchlearn.programs.meanings import Meanings
from watchlearn.runs.arrays import Arrays, Moment
from watchlearn.similarity.elements import Elements
from watchlearn.similarity.scale import LARGEST, training_range

_LARGEST_IN_FORMAT_1 = 1e30


class Terms:
    """The numeric features, and summaries of object sets, that count in a similarity.

    An infinite value says nothing about a slope, and one wild case would flatten all the others, so both are
    given as missing.
    """

    def __init__(self, cases: Arrays, elements: Elements) -> None:
        cues = [cue for cue in present(cases.schema) if elements.weights.get(cue.constants[0], 1)]
        inputs = map(Meanings(cases.schema).source, cues)
        self._inputs = [each for each in inputs if each.meaning.kind != "category"]
        self._cases = cases
        self._format_1 = elements.format_1

    @cached_property
    def stored(self) -> np.ndarray:
        """The terms of the cases, as (terms, cases)."""
        terms = np.empty((len(self._inputs), len(self._cases)))
        for row, each in zip(terms, self._inputs, strict=True):
            row[:] = each.column(self._cases)
        if self._format_1:
            return _as_in_format_1(terms)
        for row in terms:
            low, high = training_range(row)
            row[(row < low) | (row > high)] = np.nan
        return terms

    def of_moment(self, moment: Moment) -> np.ndarray:
        """The terms at one step of a query."""
        values = np.array([each.value(moment) for each in self._inputs], np.float64)
        if self._format_1:
            return _as_in_format_1(values)
        values[np.abs(values) >= LARGEST] = np.nan
        return values


def _as_in_format_1(values: np.ndarray) -> np.ndarray:
    return values.clip(-_LARGEST_IN_FORMAT_1, _LARGEST_IN_FORMAT_1).astype(np.float32)
