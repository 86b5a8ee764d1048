"""Values as whole-number codes, and the distance between two codes."""

import numpy as np

from watchlearn._base.compiled import kernel
from watchlearn.similarity.scale import ANGLE, CATEGORY, LARGEST, ONE

# A value in the training range has a code from 0 to ONE, and a query may lie two ranges beyond either end.
# Three codes are far from all others, so each matches only itself. Cases store them as ONE + 1, + 2 and + 3.
FAR = 1 << 24
MISSING = FAR
BELOW = 2 * FAR
ABOVE = 3 * FAR


@kernel
def code_of(value: float, kind: float, low: float, span: float, format_1: bool) -> int:
    """A value's code on the scale that `Elements.scale_of` gives. Infinity lies at that scale's end."""
    if value != value:
        return MISSING
    if kind == CATEGORY:
        return int(value)
    if kind == ANGLE:
        return int(np.floor(value % span / span * ONE + 0.5)) % ONE if np.isfinite(value) else MISSING
    if abs(value) >= LARGEST and span and not format_1:
        return ONE if value > 0 else 0
    if value < low - 2 * span:
        return BELOW
    if value > low + 3 * span:
        return ABOVE
    return int(np.floor((value - low) / span * ONE + 0.5)) if span else 0


@kernel
def query_codes(values: np.ndarray, places: np.ndarray, scales: np.ndarray, format_1: bool) -> np.ndarray:
    """The codes of an observation's values at `places`, each on its row of `scales`."""
    codes = np.empty(len(places), np.int32)
    for f in range(len(places)):
        codes[f] = code_of(values[places[f]], scales[f, 0], scales[f, 1], scales[f, 2], format_1)
    return codes


@kernel
def store_codes(values: np.ndarray, scale: np.ndarray, format_1: bool, out: np.ndarray) -> None:
    """Write the codes of one feature's training values to `out`, in 16 bits."""
    for i in range(len(values)):
        code = code_of(values[i], scale[0], scale[1], scale[2], format_1)
        out[i] = ONE + code // FAR if code >= FAR else code


@kernel
def widen(stored: int) -> np.int32:
    """A stored code in the form of a query's."""
    return np.int32(stored if stored <= ONE else (np.int32(stored) - ONE) * FAR)


@kernel
def gap(kind: int, a: int, b: int) -> np.int32:
    """The distance between two codes, from 0 to ONE."""
    apart = np.int32(max(a, b) - min(a, b))
    if kind == CATEGORY:
        return np.int32(ONE if apart else 0)
    if kind == ANGLE and apart <= ONE:
        return np.int32(2 * min(apart, np.int32(ONE - apart)))
    return min(apart, np.int32(ONE))
