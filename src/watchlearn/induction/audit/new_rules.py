"""One more rule, or one more test, that would mend some of a program's errors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import xlogy

from watchlearn.induction.audit.replay import NameReplay, Replay
from watchlearn.induction.rounding import roundest
from watchlearn.programs.cue import Cue
from watchlearn.programs.inputs import present
from watchlearn.programs.kinds import LARGEST
from watchlearn.programs.operators import logic
from watchlearn.programs.program import Rule, RuleList

_RESULTS = 3  # that a new rule may give: the commonest among the errors
_FIRST_TESTS = 3
_MOST_TESTS = 3
_MOST_FEATURES = 40
_LEAST_ROWS = 2


def with_one_more(replay: Replay, rules: RuleList, is_judged: np.ndarray) -> Iterator[RuleList]:
    """Some rules with a new one at some place, or with a further test in one. Only some rows count."""
    answers = replay.answers(rules)
    places = replay.values(replay.cues(rules)[0])
    is_wrong = replay.is_wrong(answers) & is_judged
    if np.count_nonzero(is_wrong) < _LEAST_ROWS or rules.gives_odds:
        return
    tests = _Tests(replay, rules)
    wanted, counts = np.unique(replay.wanted[is_wrong], return_counts=True)
    for value in wanted[np.argsort(-counts)[:_RESULTS]].tolist():
        result = replay.target.values[value] if isinstance(replay, NameReplay) else value
        is_right = ~replay.is_wrong(np.full(len(answers), value))
        for place in np.unique(places[is_wrong & is_right]).astype(int).tolist():
            reaches = (places >= place) & is_judged
            for condition in tests.telling(reaches & is_right & is_wrong, reaches & ~is_right & ~is_wrong):
                yield rules.with_rule(place, Rule(result, condition), *rules.rules[place : place + 1])
    for place in np.unique(places[is_wrong]).astype(int).tolist():
        if place < len(rules.rules) - 1:
            rule = rules.rules[place]
            is_better_without = ~replay.is_wrong(replay.answers(rules.with_rule(place)))
            applies = (places == place) & is_judged
            for test in tests.telling(
                applies & ~is_wrong & ~is_better_without, applies & is_wrong & is_better_without, 1
            ):
                yield rules.with_rule(place, Rule(rule.result, logic.and_(rule.condition, test)))


class _Tests:
    """Tests of the features, of the output's last value, and of the values that some rules read."""

    def __init__(self, replay: Replay, rules: RuleList) -> None:
        cues = [
            *rules.tested(),
            *present(replay.cases.schema)[:_MOST_FEATURES],
            *filter(None, [replay.previous]),
        ]
        self._replay = replay
        self._values = {cue: replay.values(cue) for cue in cues}

    def telling(self, wanted: np.ndarray, unwanted: np.ndarray, most: int = _MOST_TESTS) -> Iterator[Cue]:
        """Conjunctions that hold at some rows and not at others, each with one test more than another."""
        if not (wanted.any() and unwanted.any()):
            return
        for first in self._best(wanted, unwanted)[:_FIRST_TESTS]:
            chosen = [first]
            yield first
            while len(chosen) < most:
                holds = self._replay.values(logic.all_of(chosen)) > 0
                further = self._best(wanted & holds, unwanted & holds)[:1] if (unwanted & holds).any() else []
                if not further:
                    break
                chosen += further
                yield logic.all_of(chosen)

    def _best(self, wanted: np.ndarray, unwanted: np.ndarray) -> list[Cue]:
        """Each value's test with the greatest information gain (as in Quinlan's FOIL), the best first."""
        rows = wanted | unwanted
        found = [
            pair for cue, own in self._values.items() for pair in self._of_value(cue, own[rows], wanted[rows])
        ]
        return [test for gain, test in sorted(found, key=lambda pair: -pair[0]) if gain > 0]

    def _of_value(self, cue: Cue, values: np.ndarray, is_wanted: np.ndarray) -> Sequence[tuple[float, Cue]]:
        is_known = np.abs(values) < LARGEST
        levels, codes = np.unique(values[is_known], return_inverse=True)
        if len(levels) < 2 or not is_wanted.any():
            return []
        counts = np.array([np.bincount(codes, is_wanted[is_known]), np.bincount(codes)])
        meanings = self._replay.signals.meanings
        is_named = meanings.is_nominal(cue) or len(levels) == 2
        one = counts if is_named else counts.cumsum(axis=1)[:, :-1]
        hits, sizes = np.stack([one, counts.sum(axis=1, keepdims=True) - one], axis=1)
        gains = xlogy(hits, hits / sizes / is_wanted.mean())
        side, place = map(int, np.unravel_index(gains.argmax(), gains.shape))
        if cue.is_event:
            test = cue if bool(levels[place]) != bool(side) else logic.negation(cue)
        elif is_named:
            place, side = (1 - place, 0) if side and len(levels) == 2 else (place, side)
            equal = logic.is_(cue, meanings.feature(cue).decode(levels[place]))
            test = logic.not_(equal) if side else equal
        else:
            test = (logic.at_most, logic.above)[side](
                cue, roundest(float(levels[place]), float(levels[place + 1]))
            )
        return [(float(gains.max()), test)]
