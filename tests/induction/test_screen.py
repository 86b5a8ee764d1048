import math

import numpy as np
import pytest
import scripts

from watchlearn.induction.search.families import Family, Listed
from watchlearn.induction.search.screen import Screen
from watchlearn.programs.costs import cost, joint_cost
from watchlearn.programs.language import parse

EVENTS = [parse("event == 'a'"), parse("digit > 0")]
FAMILIES = [
    Family("cycle", EVENTS, EVENTS, (2, 5)),
    Family("last", [parse("digit")], EVENTS).against("same", parse("digit")),
    Family("recent", EVENTS, (3, 4)).against("minus", parse("digit")),
    Listed([parse("action"), parse("last(digit, event == 'b')")]),
]


def code_length(labels, names):
    """Each label in turn, by the counts of those before it."""
    return -sum(math.log((labels[:t].count(x) + 0.6 / names) / (t + 0.6)) for t, x in enumerate(labels))


def saving(values, labels, names):
    levels = np.unique(values)

    def length(groups):
        return sum(code_length(labels[groups == each].tolist(), names) for each in np.unique(groups))

    splits = [length(values), *(length(values > level) + math.log(len(levels)) for level in levels)]
    return max(code_length(labels.tolist(), names) - min(splits) - 1, 0)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_screen_saves_what_the_cues_that_it_stands_for_would(family, judge_of):
    judge = judge_of(scripts.record(scripts.two_digits))
    verdict = judge([parse("last(digit, event == 'a')")])
    screen = Screen(verdict, [], np.random.default_rng(0))
    leaves, labels = verdict.fitted[1][screen.steps], judge.labels[screen.steps]
    savings = screen([family])
    for index, delay in np.ndindex(len(family), 2):
        cue = family.cue(index, bool(delay))
        values = np.nan_to_num(judge.sample.signal(cue)[screen.steps], nan=-99)
        cells = [leaves == leaf for leaf in np.unique(leaves)]
        expected = sum(saving(values[cell], labels[cell], judge.names) for cell in cells)
        assert savings[index, delay, 0] == pytest.approx(expected)
        assert family.costs(frozenset())[index] == pytest.approx(cost(family.cue(index, False)))


def test_a_part_that_two_cues_share_is_paid_for_once():
    since, count = parse("since(a > 1 and b > 2)"), parse("count(a > 1 and b > 2)")
    assert joint_cost([since, count]) == cost(since) + cost(count) - cost(parse("a > 1 and b > 2")) + 2
