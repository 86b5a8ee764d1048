"""The arithmetic of clone files of format 1, whose cues keep their values through these two operators."""

import math

import numpy as np

from watchlearn.programs.definition import operator
from watchlearn.programs.kinds import LARGEST, Number, Result

_WHOLE = 2**24  # a 32-bit float holds every whole number below this


@operator("{value}", 0.0, result=Result.SAME)
def float32(value: Number) -> float:
    return float(np.float32(min(max(value, -LARGEST), LARGEST))) if value == value else value


@operator("{value}", 0.0)
def low_byte(value: Number) -> float:
    return float(int(value)) % 256 if abs(value) < _WHOLE else math.nan
