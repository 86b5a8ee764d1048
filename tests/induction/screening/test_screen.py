import numpy as np
import pytest
import scripts
from searching import saving, validator_of

from watchlearn.induction.screening.families import Grid, Listed
from watchlearn.induction.selection.additions import screen_of
from watchlearn.programs.costs import cost, joint_cost
from watchlearn.programs.operators import arithmetic, counters, history, logic
from watchlearn.programs.parser import parse

EVENTS = [parse("event == 'a'"), parse("digit > 0")]
FAMILIES = [
    Grid(counters.cycle, EVENTS, [logic.NEVER, *EVENTS], (2, 5)),
    Grid(history.last, [parse("digit")], EVENTS).against(logic.same, parse("digit")),
    Grid(history.recent, EVENTS, (3, 4)).against(arithmetic.minus, parse("digit")),
    Listed([parse("action"), parse("last(digit, event == 'b')")]),
]


def saving_by_label(values, labels):
    """The commonest label is told from the rest, then the next from what is left, and so on."""
    total = 0
    while len(set(labels)) > 1:
        is_commonest = labels == np.bincount(labels).argmax()
        total += saving(values, is_commonest)
        values, labels = values[~is_commonest], labels[~is_commonest]
    return total


def of_many_pasts(dice):
    """An expert of whom each family tells something."""
    events, kept = [], None
    while True:
        event, digit = dice.choice("aab"), dice.randrange(2)
        events.append(event)
        kept = digit if event == "a" else kept
        votes = events[-3:].count("a") + 2 * (kept == digit) + (events.count("a") % 2) * 2
        yield {"event": event, "digit": digit}, str(votes // 3)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_screen_saves_what_the_cues_that_it_stands_for_would(family):
    validator = validator_of(scripts.record(of_many_pasts))
    result = validator.validate([])
    screen = screen_of(validator, result, [], np.random.default_rng(0))
    leaves = validator.fit(result.columns).leaves[screen.steps]
    labels = validator.labels[screen.steps]
    savings = screen.gains(family)
    assert savings.max() > 10
    for index, delay in np.ndindex(len(family), 2):
        cue = family.cue(index, bool(delay))
        values = np.nan_to_num(validator.sample.signals[cue][screen.steps], nan=-99)
        cells = [leaves == leaf for leaf in np.unique(leaves)]
        expected = sum(saving_by_label(values[cell], labels[cell]) for cell in cells)
        assert savings[index, delay, 0] == pytest.approx(expected, abs=0.01)
        assert family.costs(frozenset())[index] == pytest.approx(cost(family.cue(index, False)))


def test_a_part_that_two_cues_share_is_paid_for_once():
    since, count = parse("since(a > 1 and b > 2)"), parse("count(a > 1 and b > 2)")
    assert joint_cost([since, count]) == cost(since) + cost(count) - cost(parse("a > 1 and b > 2")) + 2
