import math
from decimal import ROUND_HALF_UP, Decimal

import numpy as np

from twins import twin, windows


@twin("ceil(x / 2)")
def ceil(x):
    return [math.ceil(each / 2) for each in x]


@twin("round(y / 8, digits=1)")
def rounded(y):
    return [(Decimal(each) / 8).quantize(Decimal("0.1"), ROUND_HALF_UP) for each in y]


@twin("sign(x)")
def sign(x):
    return np.sign(x)


@twin("sin(20 * x)")
def sin(x):
    return [math.sin(math.radians(20 * each)) for each in x]


@twin("tanh(x / 3)")
def tanh(x):
    return [math.tanh(each / 3) for each in x]


@twin("minimum(x, steps=3)")
def minimum(x):
    return map(min, windows(x, 3))


@twin("change(x)")
def change(x):
    return np.diff(x, prepend=x[0])
