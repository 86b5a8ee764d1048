"""How alike two values of one feature, or two actions, are, where the user departs from the default."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

import numpy as np

from watchlearn._base.messages import InputError
from watchlearn._base.options import check_number
from watchlearn.runs.columns import spelling
from watchlearn.similarity.scale import ONE


class ValueSimilarity(Protocol):
    """Scores from 0 to 1 of one value against each of the stored ones. None of them is missing."""

    for_numbers: ClassVar[bool]

    def __call__(self, value: Any, stored: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Within:
    """1 if two numbers differ by at most `tolerance`, and 0 otherwise."""

    tolerance: float
    for_numbers: ClassVar[bool] = True

    def __call__(self, value: float, stored: np.ndarray) -> np.ndarray:
        # In floats, 0.8 - 0.7 is a little over 0.1.
        return _differences(value, stored) <= self.tolerance * (1 + 1 / ONE)


@dataclass(frozen=True)
class Linear:
    """1 - |difference| / `span`, not below 0: the default, with a span in place of the training range."""

    span: float
    for_numbers: ClassVar[bool] = True

    def __call__(self, value: float, stored: np.ndarray) -> np.ndarray:
        return np.fmax(1 - _differences(value, stored) / self.span, 0)


@dataclass(frozen=True)
class Table:
    """Scores for pairs of values, in either order. Other pairs score 1 if equal, and 0 otherwise."""

    pairs: tuple[tuple[str, str, float], ...] = ()
    for_numbers: ClassVar[bool] = False

    def __call__(self, value: Any, stored: np.ndarray) -> np.ndarray:
        if not self.pairs and stored.dtype.kind == "f":
            return stored == value
        mine = spelling(value)
        scores = {mine: 1.0}
        scores.update((a, score) for a, b, score in self.pairs if b == mine)
        scores.update((b, score) for a, b, score in self.pairs if a == mine)
        return np.array([scores.get(spelling(other), 0.0) for other in stored.tolist()])


@dataclass(frozen=True)
class Function:
    """The user's own function of two values."""

    function: Callable[[Any, Any], float]
    for_numbers: ClassVar[bool] = False

    def __call__(self, value: Any, stored: np.ndarray) -> np.ndarray:
        return np.array([self.function(value, other) for other in stored.tolist()], np.float64)


def value_similarity(name: str, given: Any) -> ValueSimilarity:
    """The similarity that one entry of `compare=` asks for."""
    if callable(given):
        return Function(given)
    if isinstance(given, Mapping) and all(isinstance(pair, tuple) and len(pair) == 2 for pair in given):
        given = [(*pair, score) for pair, score in given.items()]
    if isinstance(given, str):
        if given == "equal":
            return Table()
        call = re.fullmatch(r"(within|linear)\( *((?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d\d?)?) *\)", given)
        if call and (call[1] == "within" or float(call[2])):
            kind = Within if call[1] == "within" else Linear
            return kind(float(call[2]))
    elif isinstance(given, Sequence) and all(isinstance(row, Sequence) and len(row) == 3 for row in given):
        for a, b, score in given:
            check_number(f"The score of {a!r} with {b!r} in compare for {name!r}", score, 0, 1)
        return Table(tuple((_spelled(a), _spelled(b), float(score)) for a, b, score in given))
    raise InputError(
        f"compare for {name!r} is {given!r}. Give 'equal', 'within(TOLERANCE)', 'linear(SPAN)', "
        "a dict from pairs of values to scores, or a function of two values."
    )


def _differences(value: float, stored: np.ndarray) -> np.ndarray:
    """Absolute differences, where infinity equals itself."""
    return np.abs(np.subtract(stored, value, out=np.zeros(len(stored)), where=stored != value))


def _spelled(value: Any) -> str:
    # A name of several parts is a tuple, which a clone file gives back as a list.
    return spelling(tuple(value) if isinstance(value, list) else value)
