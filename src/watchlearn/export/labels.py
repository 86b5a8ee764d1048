"""Named constants for the codes of categories."""

from typing import Any

from watchlearn.export.functions import Functions, literal
from watchlearn.export.identifiers import Identifiers
from watchlearn.export.module import Labels, Module
from watchlearn.programs.operators.machines import MISSING_HALF, PAIR_BASE, Pairs
from watchlearn.runs.columns import spelling
from watchlearn.runs.schema import Feature

# A category with more values may be of ids or people. It lists only those that the code names.
_LISTED = 30


class LabelNames:
    """Names each label when the code first mentions it."""

    def __init__(self, module: Module, identifiers: Identifiers, functions: Functions) -> None:
        self._module = module
        self._identifiers = identifiers
        self._functions = functions
        self._by_feature: dict[Feature, Labels] = {}

    def looked_up(self, feature: Feature, in_full: bool = False) -> Labels | None:
        """The labels of a value that goes in or out; None for a number."""
        if feature.kind != "category":
            return None
        labels = self._labels(feature)
        labels.is_looked_up = True
        if in_full or len(feature.values) <= _LISTED:
            for value in feature.values:
                self.code_of(feature, value)
        return labels

    def code_of(self, feature: Feature, value: Any) -> str:
        """An expression of constants for a value's code."""
        if isinstance(feature, Pairs):
            first, second = map(self._half, feature.values, value)
            return f"({first}) * {self._functions.constant('PAIR_BASE', PAIR_BASE)} + ({second})"
        code = feature.encode(value)
        if feature.kind != "category" or code != code:
            return literal(shortest(code))
        labels = self._labels(feature)
        if code not in labels.constants:
            value = feature.decode(code) if code >= 0 else value
            labels.values[code] = value
            word = (
                str(value)
                if isinstance(value, bool)
                else spelling(value).replace("-", " minus ", _is_negative(value))
            )
            labels.constants[code] = self._identifiers.constant(f"{feature.name[:20]} {word}")
        return labels.constants[code]

    def share(self) -> None:
        """List the same labels for features with the same values, whose codes may be compared."""
        by_values: dict[tuple[Any, ...], list[Labels]] = {}
        for labels in self._by_feature.values():
            by_values.setdefault(labels.feature.values, []).append(labels)
        for alike in by_values.values():
            mentioned = [value for labels in alike for value in labels.values.values()]
            for labels in (each for each in alike if each.is_looked_up):
                for value in mentioned:
                    self.code_of(labels.feature, value)

    def _half(self, feature: Feature, value: Any) -> str:
        code = self.code_of(feature, value)
        return self._functions.constant("MISSING_HALF", MISSING_HALF) if code == "NAN" else code

    def _labels(self, feature: Feature) -> Labels:
        if feature not in self._by_feature:
            self._by_feature[feature] = Labels(
                self._identifiers.constant(f"{feature.name[:30]} labels"), feature
            )
            self._module.labels.append(self._by_feature[feature])
        return self._by_feature[feature]


def shortest(value: float) -> float:
    """A small whole number as an int, which is written without a point."""
    return int(value) if abs(value) < 2**15 and value == int(value) else value


def _is_negative(value: Any) -> bool:
    return isinstance(value, int | float) and value < 0
