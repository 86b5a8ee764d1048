"""The models' arithmetic, in the part of Python that `module` describes.

Nothing here is called. `Functions` copies a function into a module, with a model's own arrays and numbers
in place of the names that are only declared. Sums keep the clone's order, so that ties fall the same way.
"""

import math
from typing import Any

from watchlearn.models.numbers.local import RIDGE, SLACK
from watchlearn.models.trees.trees import INFINITE, LEAF
from watchlearn.programs.kinds import LARGEST
from watchlearn.runs.action_schema import UNKNOWN
from watchlearn.runs.angles import FAULT, PLACES

Floats = list[float]

ROOTS: Any = None
COLUMNS: Any = None
THRESHOLDS: Any = None
EQUALS: Any = None
NO: Any = None
YES: Any = None
SHARES: Any = None
FACTORS: Any = None
INTERCEPTS: Any = None
SLOPES: Any = None
SLOPE_COLUMNS: Any = None
LOWEST: Any = None
HIGHEST: Any = None
MEAN: Any = None
SCALE: Any = None
TRANSFORM: Any = None
CENTRES: Any = None
COEFFICIENTS: Any = None
OFFSET: Any = None
TARGETS: Any = None
WEIGHTS: Any = None
NEIGHBOURS: Any = None
UNKNOWNS: Any = None
GAP: Any = None
RANGES: Any = None
LEVELS: Any = None
OUTPUT_CODES: Any = None

LOW, HIGH, MIDDLE, DEVIATION, PERIOD, WRAP = range(6)  # columns of RANGES

# What each array holds, for the comment above it.
MEANINGS = {
    "ROOTS": "Each tree's first node.",
    "COLUMNS": "The value that each node tests, or LEAF.",
    "THRESHOLDS": "A node's answer is yes if its value is above this.",
    "EQUALS": "Where this is 1, the value must equal the threshold.",
    "NO": "The next node after a no. A leaf has its row of the tables below here.",
    "YES": "The next node after a yes.",
    "SHARES": "Each name's share of a leaf's vote.",
    "FACTORS": "What each name's vote is multiplied by.",
    "INTERCEPTS": "A leaf gives its intercept, plus its slope times one of the values.",
    "LOWEST": "Each value is held between these and the next.",
    "TRANSFORM": "From the values to a point, in the learned metric.",
    "CENTRES": "Recorded cases, as points.",
    "COEFFICIENTS": "What each centre adds to each score.",
    "TARGETS": "The recorded numbers of those cases, in standard units.",
    "RANGES": "For each number: LOW, HIGH, MIDDLE, DEVIATION, PERIOD and WRAP.",
    "LEVELS": "The values that the expert gave.",
    "OUTPUT_CODES": "For each whole action, the code of each of its outputs.",
}


def zeros(size: int) -> Floats:
    return [0.0] * size


def search(row: Floats, size: int, value: float) -> int:
    """The first place in a sorted row whose entry is not below a value."""
    place = 0
    while place < size and row[place] < value:
        place += 1
    return place


def highest_of(scores: Floats, size: int) -> int:
    """The place of the highest score; the first, if several tie."""
    best = 0
    for place in range(1, size):
        if scores[place] > scores[best]:
            best = place
    return best


def within_turn(angle: float, start: float, period: float) -> float:
    """The same direction, in the turn in which the training logs had their angles."""
    if start <= angle < start + period or not abs(angle) < FAULT:
        return angle
    moved = (((angle - start) % period + start) * PLACES + 0.5) // 1 / PLACES
    return moved if start <= moved < start + period else start


def odds(value: float) -> float:
    """Log odds, with 0 for missing ones."""
    return 0.0 if value != value else min(max(value, -LARGEST), LARGEST)


def leaf(root: int, values: Floats) -> int:
    """The row of the leaf that some values reach in one tree. A missing value is below every other."""
    node = root
    while COLUMNS[node] != LEAF:
        value = values[COLUMNS[node]]
        value = -math.inf if value != value else min(max(value, -INFINITE), INFINITE)
        passes = value == THRESHOLDS[node] if EQUALS[node] else value > THRESHOLDS[node]
        node = YES[node] if passes else NO[node]
    return NO[node]


def vote(values: Floats) -> int:
    """The code of the name that the trees vote for."""
    votes = zeros(len(FACTORS))
    total = 0.0
    for tree in range(len(ROOTS)):
        row = leaf(ROOTS[tree], values)
        for code in range(len(FACTORS)):
            votes[code] += SHARES[row][code]
            total += SHARES[row][code]
    for code in range(len(FACTORS)):
        votes[code] = votes[code] / total * FACTORS[code]
    return highest_of(votes, len(FACTORS))


def forest(values: Floats, scores: Floats) -> None:
    """Each score as the median tree gives it."""
    answers = zeros(len(ROOTS))
    for score in range(len(RANGES)):
        for tree in range(len(ROOTS)):
            row = leaf(ROOTS[tree], values)
            value = values[SLOPE_COLUMNS[row][score]]
            answer = INTERCEPTS[row][score] + SLOPES[row][score] * (value if abs(value) < LARGEST else 0.0)
            place = tree
            while place > 0 and answers[place - 1] > answer:
                answers[place] = answers[place - 1]
                place -= 1
            answers[place] = answer
        scores[score] = answers[len(ROOTS) // 2]


def centred(value: float, place: int) -> float:
    """One of the values less its mean. A missing one is at the mean."""
    return 0.0 if value != value else min(max(value, LOWEST[place]), HIGHEST[place]) - MEAN[place]


def distance_to(centre: int, point: Floats) -> float:
    """The distance from a point to a centre."""
    square = 0.0
    for dimension in range(len(CENTRES[0])):
        difference = CENTRES[centre][dimension] - point[dimension]
        square += difference * difference
    return math.sqrt(square)


def find_nearest(point: Floats, nearest: Floats) -> None:
    """The nearest centres in order. Of two that tie, the earlier comes first."""
    distances = zeros(NEIGHBOURS + 1)
    for centre in range(len(CENTRES)):
        distance = distance_to(centre, point)
        place = centre if centre < NEIGHBOURS else NEIGHBOURS
        while place > 0 and distances[place - 1] > distance:
            distances[place] = distances[place - 1]
            nearest[place] = nearest[place - 1]
            place -= 1
        distances[place] = distance
        nearest[place] = centre


def locate(values: Floats, point: Floats) -> None:
    """Some values as a point in the kernel's metric."""
    for place in range(len(MEAN)):
        value = centred(values[place], place)
        for dimension in range(len(CENTRES[0])):
            point[dimension] += value * TRANSFORM[place][dimension]


def kernel(values: Floats, scores: Floats) -> None:
    """Scores as a weighted sum of Matern 3/2 similarities to the centres."""
    point = zeros(len(CENTRES[0]))
    locate(values, point)
    for score in range(len(OFFSET)):
        scores[score] = OFFSET[score]
    for centre in range(len(CENTRES)):
        distance = distance_to(centre, point)
        similarity = (1 + distance) * math.exp(-distance)
        for score in range(len(OFFSET)):
            scores[score] += COEFFICIENTS[centre][score] * similarity


def one_way(values: Floats, scores: Floats) -> None:
    """Where the nearest cases disagree, replace the scores by the mean of those that agree with the first."""
    point = zeros(len(CENTRES[0]))
    locate(values, point)
    nearest = zeros(NEIGHBOURS + 1)
    find_nearest(point, nearest)
    totals = zeros(len(OFFSET))
    agreeing = 0
    for neighbour in range(NEIGHBOURS):
        centre = int(nearest[neighbour])
        square = 0.0
        for score in range(len(OFFSET)):
            difference = TARGETS[centre][score] - TARGETS[int(nearest[0])][score]
            square += difference * difference
        if square <= GAP * GAP:
            agreeing += 1
            for score in range(len(OFFSET)):
                totals[score] += TARGETS[centre][score]
    if agreeing < NEIGHBOURS:
        for score in range(len(OFFSET)):
            scores[score] = totals[score] / agreeing


def solve(system: Floats, sides: Floats, size: int) -> None:
    """Gaussian elimination on a square system, given row after row. The solution takes the sides' place."""
    for column in range(size):
        pivot = column
        for row in range(column + 1, size):
            if abs(system[row * size + column]) > abs(system[pivot * size + column]):
                pivot = row
        for place in range(size):
            entry = system[pivot * size + place]
            system[pivot * size + place] = system[column * size + place]
            system[column * size + place] = entry
        side = sides[pivot]
        sides[pivot] = sides[column]
        sides[column] = side
        for row in range(size):
            if row != column:
                factor = system[row * size + column] / system[column * size + column]
                for place in range(column, size):
                    system[row * size + place] -= factor * system[column * size + place]
                sides[row] -= factor * side
    for row in range(size):
        sides[row] /= system[row * size + row]


def spline(point: Floats, nearest: Floats, shares: Floats) -> None:
    """Each neighbour's share of the answer, in a linear fit whose errors are interpolated by distance."""
    system = zeros(UNKNOWNS * UNKNOWNS)
    radius = distance_to(int(nearest[NEIGHBOURS - 1]), point)
    radius = radius if radius > 0 else 1.0
    weight = 0.0
    for row in range(NEIGHBOURS):
        weight += WEIGHTS[int(nearest[row])] / NEIGHBOURS
    for row in range(NEIGHBOURS):
        centre = int(nearest[row])
        shares[row] = -distance_to(centre, point) / radius
        for column in range(NEIGHBOURS):
            apart = distance_to(centre, CENTRES[int(nearest[column])])
            system[row * UNKNOWNS + column] = -apart / radius
        system[row * UNKNOWNS + row] = SLACK * weight / WEIGHTS[centre]
        for term in range(NEIGHBOURS, UNKNOWNS):
            place = term - NEIGHBOURS - 1
            trend = 1.0 if place < 0 else (CENTRES[centre][place] - point[place]) / radius
            system[row * UNKNOWNS + term] = trend
            system[term * UNKNOWNS + row] = trend
    for term in range(NEIGHBOURS + 1, UNKNOWNS):
        system[term * UNKNOWNS + term] = -RIDGE
    shares[NEIGHBOURS] = 1.0
    solve(system, shares, UNKNOWNS)


def local_fit(values: Floats, scores: Floats) -> None:
    """Scores by a fit to the nearest cases."""
    point = zeros(len(MEAN))
    for place in range(len(MEAN)):
        point[place] = centred(values[place], place) / SCALE[place]
    nearest = zeros(NEIGHBOURS + 1)
    find_nearest(point, nearest)
    shares = zeros(UNKNOWNS)
    spline(point, nearest, shares)
    for score in range(len(RANGES)):
        first = TARGETS[int(nearest[0])][score]
        scores[score] = first
        for neighbour in range(NEIGHBOURS):
            scores[score] += shares[neighbour] * (TARGETS[int(nearest[neighbour])][score] - first)


def in_range(score: float, place: int) -> float:
    """A score as one of the action's numbers, within the values that the expert gave."""
    if RANGES[place][LOW] != RANGES[place][LOW]:
        return math.nan
    value = RANGES[place][MIDDLE] + RANGES[place][DEVIATION] * score
    value = min(max(value, RANGES[place][LOW]), RANGES[place][HIGH])
    return value - RANGES[place][PERIOD] if value >= RANGES[place][WRAP] else value


def nearest_level(value: float) -> float:
    """The nearest of the values that the expert gave; the lower, if two tie."""
    if not abs(value) < math.inf:
        return value
    above = search(LEVELS, len(LEVELS) - 1, value)
    below = above - 1 if above > 0 else 0
    return LEVELS[above] if abs(LEVELS[above] - value) < abs(LEVELS[below] - value) else LEVELS[below]


def whole(value: float, least: float) -> float:
    """The nearest whole number; the higher, if two tie."""
    return max((value + 0.5) // 1, least) if abs(value) < math.inf else value


def whole_action(codes: Floats) -> float:
    """The code of all outputs together, from the code of each."""
    for code in range(len(OUTPUT_CODES)):
        differing = 0
        for place in range(len(OUTPUT_CODES[0])):
            differing += OUTPUT_CODES[code][place] != codes[place]
        if differing == 0:
            return code
    return math.nan if codes[0] != codes[0] else UNKNOWN


def keep_first(first: Floats, row: Floats, size: int, ordering: int, sign: float) -> None:
    """Count an object in the last cell, and keep its row if it comes first. Other attributes break a tie."""
    first[size] += 1
    comes_first = first[size] == 1
    is_decided = comes_first
    for place in range(-1, size):
        ours = row[ordering if place < 0 else place]
        theirs = first[ordering if place < 0 else place]
        if not is_decided and ours != theirs and (ours == ours or theirs == theirs):
            comes_first = sign * ours < sign * theirs or theirs != theirs
            is_decided = True
    if comes_first:
        for place in range(size):
            first[place] = row[place]
