"""The slow, obvious version of every similarity and of the vote, as docs/similarities.md defines them.

It sees runs only through their public attributes, compares every past with every other, and shares no code
with the product. Elements score whole numbers and pasts score fractions, so a tie here is a true tie.
"""

import math
import zlib
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy.optimize import linear_sum_assignment

ONE = 65_520
PERIODS = {"angle": 360.0, "radians": 2 * math.pi}
MISSING = math.inf  # it sorts last
BELOW, ABOVE = 10**9, 2 * 10**9


# Values


class Scale:
    """One feature or attribute. The values given to it have no wild outlier."""

    def __init__(self, values, kind=None):
        self.known = [value for value in values if value is not None]
        numeric = self.known and not any(isinstance(value, str | bool) for value in self.known)
        self.kind = kind or ("number" if numeric else "category")
        if self.kind == "number":
            self.low, self.span = min(self.known), max(self.known) - min(self.known)

    def code(self, value):
        if value is None:
            return MISSING
        if self.kind == "category":
            return str(value)
        if self.kind in PERIODS:
            return math.floor(value % PERIODS[self.kind] / PERIODS[self.kind] * ONE + 0.5) % ONE
        if not self.low - 2 * self.span <= value <= self.low + 3 * self.span:
            return BELOW if value < self.low else ABOVE
        return math.floor((value - self.low) / self.span * ONE + 0.5) if self.span else 0

    def distance(self, a, b):
        if a == b:
            return 0
        if self.kind == "category" or MISSING in (a, b):
            return ONE
        return 2 * min(abs(a - b), ONE - abs(a - b)) if self.kind in PERIODS else min(abs(a - b), ONE)

    def place(self, code):
        """Puts codes in order: categories by their spelling, with unseen ones first and missing ones last."""
        if self.kind != "category" or code == MISSING:
            return code
        spellings = sorted(set(map(str, self.known)))
        return spellings.index(code) if code in spellings else -1


class Ranked(Scale):
    """A value stands at its quantile among the training values, counting half of those equal to it."""

    def code(self, value):
        if value is None or self.kind == "category" or not self.known:
            return super().code(value)
        period = PERIODS.get(self.kind)
        known = [each % period for each in self.known] if period else self.known
        knots = sorted(set(known))
        shares = [(sum(x < k for x in known) + sum(x <= k for x in known)) / (2 * len(known)) for k in knots]
        if not period:
            return math.floor(np.interp(value, knots, shares) * ONE + 0.5)
        knots = [knots[-1] - period, *knots, knots[0] + period]
        share = np.interp(value % period, knots, [shares[-1] - 1, *shares, shares[0] + 1])
        return math.floor(share % 1 * ONE + 0.5) % ONE


def chosen_distance(compare, a, b):
    """`compare` is a function of two values, from 0 to 1."""
    if a is None or b is None:
        return 0 if a is b else ONE
    return ONE - math.floor(compare(a, b) * ONE + 0.5)


# Object sets


class ObjectSet:
    def __init__(self, objects, kinds, matcher="greedy", penalty=1.0, distance="scaled", labels=True):
        self.matcher, self.penalty = matcher, round(penalty * ONE)
        scale = Ranked if distance == "ranked" else Scale
        names = sorted({name for each in objects for name in each})
        scales = {name: scale([each.get(name) for each in objects], kinds.get(name)) for name in names}
        names.sort(key=lambda name: (scales[name].kind == "category", name != "distance"))
        self.scales = {name: scales[name] for name in names if labels or scales[name].kind != "category"}
        self.numbers = [name for name, each in self.scales.items() if each.kind != "category"]
        self.labels = [name for name in self.scales if name not in self.numbers]
        self.polar = distance == "plane" and {"distance", "direction"} <= set(self.numbers)
        if self.polar:
            self.numbers = [name for name in self.numbers if name not in ("distance", "direction")]
            self.axis = Scale([0, max(map(abs, scales["distance"].known)) or 1])
        self.terms = max(len(self.numbers) + self.polar, 1)

    def coded(self, objects):
        """The objects as codes, nearest first."""
        coded = [self._coded(each) for each in objects or ()]
        return sorted(coded, key=lambda each: [scale.place(each[n]) for n, scale in self.scales.items()])

    def _coded(self, given):
        codes = {name: scale.code(given.get(name)) for name, scale in self.scales.items()}
        if self.polar and None not in (given.get("distance"), given.get("direction")):
            angle = given["direction"] % 360 * (2 * np.pi / 360)
            codes["xy"] = tuple(self.axis.code(given["distance"] * f(angle)) for f in (np.cos, np.sin))
        return codes

    def apart(self, a, b):
        """The distance of two objects, out of `terms` * ONE."""
        if any(a[name] != b[name] for name in self.labels):
            return self.terms * ONE
        total = sum(self.scales[name].distance(a[name], b[name]) for name in self.numbers)
        if "xy" in a and "xy" in b:
            return total + min(
                math.isqrt(sum((p - q) ** 2 for p, q in zip(a["xy"], b["xy"], strict=True))), ONE
            )
        return total + (ONE if "xy" in a or "xy" in b else 0)

    def matched(self, few, many):
        if self.matcher == "sorted":
            return sum(map(self.apart, few, many))
        if self.matcher == "optimal":
            costs = np.array([[self.apart(a, b) for b in many] for a in few]).reshape(len(few), len(many))
            return int(costs[linear_sum_assignment(costs)].sum())
        left, total = list(many), 0
        for a in few:
            costs = [self.apart(a, b) for b in left]
            total += min(costs)
            del left[costs.index(min(costs))]
        return total

    def distance(self, query, case):
        few, many = (query, case) if len(query) <= len(case) else (case, query)
        penalties = self.terms * self.penalty * (len(many) - len(few))
        return (self.matched(few, many) + penalties) // (self.terms * max(len(many), 1))


# Elements


class Elements:
    """Observations score out of `unit`, and actions out of `action_unit`. Weights are small whole numbers."""

    def __init__(self, observations, kinds, weights=(), compare=(), **matching):
        weights, self.compare = dict(weights), dict(compare)
        names = [name for name in dict.fromkeys(n for o in observations for n in o) if weights.get(name, 1)]
        common = math.gcd(*(weights.get(name, 1) for name in names))
        self.weights = {name: weights.get(name, 1) // common for name in names}
        self.unit = max(sum(self.weights.values()), 1) * ONE
        self.action_unit = round(self.unit * weights.get("action", 1))
        self.parts = {}
        for name in names:
            values = [observation.get(name) for observation in observations]
            if any(isinstance(value, list) for value in values):
                self.parts[name] = ObjectSet([o for value in values for o in value or ()], kinds, **matching)
            elif name not in self.compare:
                self.parts[name] = Scale(values, kinds.get(name))

    def coded(self, observation):
        def code(part, value):
            return value if part is None else part.code(value) if type(part) is Scale else part.coded(value)

        return {name: code(self.parts.get(name), observation.get(name)) for name in self.weights}

    def observations(self, query, case):
        def distance(name):
            if name in self.compare:
                return chosen_distance(self.compare[name], query[name], case[name])
            return self.parts[name].distance(query[name], case[name])

        return self.unit - sum(weight * distance(name) for name, weight in self.weights.items())

    def actions(self, query, case):
        compare = self.compare.get("action", lambda a, b: a == b)
        return (ONE - chosen_distance(compare, query, case)) * self.action_unit // ONE

    def scores(self, query, case):
        """Two pasts position by position, as far back as the shorter one goes."""
        pairs = enumerate(zip(query, case, strict=False))
        return [(self.actions if depth % 2 else self.observations)(a, b) for depth, (a, b) in pairs]

    def whole(self, length):
        """What that many elements score when they are all equal."""
        return (length + 1) // 2 * self.unit + length // 2 * self.action_unit


# Pasts, compared position by position. A past is a list: observation, action, observation, ..., newest first.


def reactive(elements, query, case):
    return Fraction(elements.observations(query[0], case[0]), elements.unit)


def k_ordered(elements, query, case, k=11):
    return Fraction(sum(elements.scores(query[:k], case[:k])), elements.whole(k))


def ordered(elements, query, case):
    return Fraction(sum(elements.scores(query, case)), elements.whole(max(len(query), len(case))))


def weighted(elements, query, case):
    scores, decayed = elements.scores(query, case), 0
    for score in reversed(scores):
        decayed = score + decayed * round(2**20 / math.e) // 2**20
    padding = round((20 / (1 - 1 / math.e) + 10) * max(elements.unit, elements.action_unit))
    return Fraction(sum(scores) + 20 * decayed, elements.whole(len(scores)) + padding)


def tb(elements, query, case, threshold=0.99, action_threshold=0.99):
    """How many elements match, and the similarity of the first that does not; -1 if a past ran out."""
    scores = elements.scores(query, case)
    for depth, score in enumerate(scores):
        unit, bar = (elements.action_unit, action_threshold) if depth % 2 else (elements.unit, threshold)
        if score != unit and score <= bar * unit:
            return depth, Fraction(score, unit)
    return len(scores), -1


# Pasts as symbols. None stands for an action that has no weight.


def k_unordered(query, case, k=11):
    ours, theirs = Counter(_latest(query, k)), Counter(_latest(case, k))
    symbols = ours.keys() | theirs.keys()
    ratios = [720_720 * min(ours[s], theirs[s]) // max(ours[s], theirs[s]) for s in symbols]
    return Fraction(sum(ratios), 720_720 * len(symbols))


def unordered(query, case):
    return k_unordered(query, case, k=None)


def edit(query, case, k=11):
    ours, theirs = _latest(query, k), _latest(case, k)
    row = list(range(len(theirs) + 1))
    for i, a in enumerate(ours, 1):
        above, row = row, [i]
        for j, b in enumerate(theirs, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (a != b)))
    return 1 - Fraction(row[-1], max(len(ours), len(theirs)))


def compression(query, case, k=11):
    def size(symbols):
        data = b"".join((symbol * 0x9E3779 % 2**24).to_bytes(3) for symbol in symbols)
        deflate = zlib.compressobj(9, zlib.DEFLATED, -9, 2)
        return len(deflate.compress(data) + deflate.flush())

    ours, theirs = _latest(query, k)[::-1], _latest(case, k)[::-1]
    least, most = sorted([size(ours), size(theirs)])
    return min(max(1 - Fraction(size(theirs + ours) - least, most), 0), 1)


def _latest(past, k):
    return [symbol for symbol in past[:k] if symbol is not None]


class Alphabet:
    """Numbers the actions, then the observations, each in order of appearance, then what only a query has."""

    def __init__(self, elements, actions, observations, codebook):
        self.elements, self.actions, self.unseen = elements, list(dict.fromkeys(actions)), []
        self.nearest, self.entries = codebook is not None, [observations[case] for case in codebook or ()]
        for observation in () if self.nearest else observations:
            if elements.unit not in self._scores(observation):
                self.entries.append(observation)

    def _scores(self, observation):
        return [self.elements.observations(observation, entry) for entry in self.entries]

    def action(self, name):
        if not self.elements.action_unit:
            return None
        return self.actions.index(name) if name in self.actions else self._new(name)

    def observation(self, observation):
        scores = self._scores(observation)
        if self.nearest or self.elements.unit in scores:
            return len(self.actions) + scores.index(max(scores))
        return self._new(observation)

    def _new(self, element):
        if element not in self.unseen:
            self.unseen.append(element)
        return len(self.actions) + len(self.entries) + self.unseen.index(element)


# The learner

BY_POSITION = {
    "reactive": reactive,
    "tb": tb,
    "k-ordered": k_ordered,
    "ordered": ordered,
    "weighted": weighted,
}
BY_SYMBOL = {"k-unordered": k_unordered, "unordered": unordered, "edit": edit, "compression": compression}
NAMES = [*BY_POSITION, *BY_SYMBOL]


@dataclass
class Case:
    run: str
    step: int
    past: list
    label: object
    weight: float


@dataclass
class Decision:
    action: object
    shares: dict
    cases: list  # the run and the step of each voter, best first
    similarities: list


def decisions(
    name, runs, query, *, kinds=(), taught=(), codebook=None, neighbours=None, ties="first", **options
):
    """What the learner decides at each step of the query.

    `taught` names the runs that have labels, and `codebook` gives the cases that stand for the symbols.
    """
    runs = sorted(runs, key=lambda run: run.name not in taught)
    own = {key: options.pop(key) for key in ("k", "threshold", "action_threshold") if key in options}
    observations = [observation for run in runs for observation in run.observations]
    elements = Elements(observations, dict(kinds), **options)
    alphabet = None
    if name in BY_SYMBOL:
        actions = [a for run in runs for a in run.actions] + [a for run in runs for a in run.labels]
        alphabet = Alphabet(elements, actions, [elements.coded(each) for each in observations], codebook)
    cases = [
        Case(run.name, step, past, run.labels[step], float(run.weights[step]))
        for run in runs
        for step, past in enumerate(_pasts(run, elements, alphabet))
        if run.weights[step]
    ]
    count = neighbours or (1 if name in ("reactive", "tb") else 5)
    for past in _pasts(query, elements, alphabet):
        if alphabet:
            scores = [BY_SYMBOL[name](past, case.past, **own) for case in cases]
        else:
            scores = [BY_POSITION[name](elements, past, case.past, **own) for case in cases]
        # The sort is stable, so the earlier case wins a tie.
        ranked = sorted(zip(scores, cases, strict=True), key=lambda pair: pair[0], reverse=True)
        best = ranked[:count]
        best += [pair for pair in ranked[count:] if ties == "all" and pair[0] == best[-1][0]]
        if name == "tb":
            best = [((matched + max(part, 0)) / Fraction(len(past)), case) for (matched, part), case in best]
        yield vote(best)


def predict(name, runs, query, **options):
    return [decision.action for decision in decisions(name, runs, query, **options)]


def vote(best):
    votes = {}  # in the order of each action's nearest case, which wins equal votes
    for similarity, case in best:
        strength = similarity**2 if best[0][0] else 1
        votes[case.label] = votes.get(case.label, 0) + strength * Fraction(case.weight)
    return Decision(
        max(votes, key=votes.get),
        {label: float(each / sum(votes.values())) for label, each in votes.items() if each},
        [(case.run, case.step) for _, case in best],
        [float(similarity) for similarity, _ in best],
    )


def _pasts(run, elements, alphabet):
    past = []
    for step, observation in enumerate(run.observations):
        if step:
            action = run.actions[step - 1]
            past = [alphabet.action(action) if alphabet else action, *past]
        coded = elements.coded(observation)
        past = [alphabet.observation(coded) if alphabet else coded, *past]
        yield past
