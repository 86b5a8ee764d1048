"""The search's loop, with proposers that offer fixed cues."""

import pytest
import scripts
from searching import first_round

from watchlearn.induction.loop import Search
from watchlearn.induction.proposer import Proposal
from watchlearn.induction.result import Stop
from watchlearn.programs.parser import parse

PARITY = "cycle(seen == 'dirt', 2)"  # all that the expert remembers
USELESS = "lag(hum, 2)"
ROUGH = "cycle(seen == 'dirt', hum > 0.995, 2)"  # it mends many errors, but not all


class Fixed:
    """It offers each of its cues in turn. It is no subclass of `Proposer`, which every search would then use.

    Args:
        spends: what it charges to the budget for each proposal.
        again: how often it asks to be called in all, even about the same rules.
    """

    is_promising = False

    def __init__(self, name, work, cues, calls, spends=0, again=0):
        self.name = name
        self.work = work
        self.n_offered = 0
        self._cues = cues
        self._calls = calls
        self._spends = spends
        self._again = again

    def is_needed(self, now):
        return self.name != "needless"

    def has_more(self, now):
        return self._calls.count(self.name) < self._again

    def propose(self, now):
        self._calls.append(self.name)
        for cue in self._cues:
            now.budget.spend(self._spends)
            self.n_offered += 1
            yield Proposal([parse(cue)])


@pytest.fixture
def first():
    return first_round(scripts.record(scripts.parity))


@pytest.fixture
def calls():
    """The names of the proposers, in the order in which they were asked."""
    return []


@pytest.mark.parametrize("slips", [0, 0.03])
def test_it_is_solved_once_the_rules_leave_only_slips(slips, calls):
    first = first_round(scripts.record(scripts.parity, slips=slips))
    search = Search(first, [Fixed("right", 10, [PARITY], calls)])
    assert search.run() is Stop.SOLVED
    assert search.rules.cues == [parse(PARITY)]
    assert search.rules.errors <= slips * len(first.rows)


def test_it_is_stuck_where_no_proposal_shortens_the_description(first, calls):
    search = Search(first, [Fixed("wrong", 10, [USELESS], calls), Fixed("silent", 20, [], calls)])
    assert search.run() is Stop.STUCK
    assert search.rules is first.rules
    assert calls == ["wrong", "silent"]


def test_it_stops_within_a_call_once_the_budget_is_spent(first, calls):
    greedy = Fixed("greedy", 10, [USELESS, PARITY], calls, spends=first.budget.left)
    search = Search(first, [greedy, Fixed("right", 20, [PARITY], calls)])
    assert search.run() is Stop.SPENT
    assert (calls, greedy.n_offered) == (["greedy"], 1)
    assert search.rules is first.rules


@pytest.mark.parametrize(("script", "stop"), [(scripts.reactive, Stop.SOLVED), (scripts.parity, Stop.SPENT)])
def test_without_a_budget_no_proposer_is_asked(script, stop, calls):
    search = Search(first_round(scripts.record(script), effort=0), [Fixed("right", 10, [PARITY], calls)])
    assert (search.run(), calls) == (stop, [])


def test_a_proposer_that_the_budget_cannot_pay_for_is_passed_over(first, calls):
    Search(first, [Fixed("dear", 3 * first.budget.left, [PARITY], calls)]).run()
    assert calls == []


def test_the_cheapest_proposer_is_asked_first(first, calls):
    Search(first, [Fixed(str(work), work, [], calls) for work in (300, 100, 200)]).run()
    assert calls == ["100", "200", "300"]


@pytest.mark.parametrize(
    ("spends", "found", "order"),
    [
        (0, ROUGH, ["cheap", "dear"]),
        (12_000, ROUGH, ["dear", "cheap"]),
        (5_000, PARITY, ["cheap", "dear"]),
    ],
)
def test_a_cheap_proposer_that_wastes_work_gives_way_until_the_rules_are_solved(
    first, calls, spends, found, order
):
    cheap = Fixed("cheap", 10, [USELESS], calls, spends)
    Search(first, [cheap, Fixed("dear", 9_000, [found], calls)]).run()
    assert calls == ["cheap", "dear", *order]


@pytest.mark.parametrize(("is_promising", "second"), [(False, "dear"), (True, "cheap")])
def test_a_promising_proposer_gives_way_more_slowly(first, calls, is_promising, second):
    cheap = Fixed("cheap", 10, [USELESS], calls, spends=6_000, again=3)
    cheap.is_promising = is_promising
    Search(first, [cheap, Fixed("dear", 9_000, [USELESS], calls)]).run()
    assert calls[:2] == ["cheap", second]


def test_a_large_gain_ends_the_round(first, calls):
    right = Fixed("right", 10, [PARITY, USELESS], calls)
    Search(first, [right, Fixed("later", 20, [], calls)]).run()
    assert calls[:2] == ["right", "right"]


def test_each_proposers_calls_wins_and_work_are_counted(first, calls):
    wrong = Fixed("wrong", 10, [USELESS], calls, spends=700)
    right = Fixed("right", 20, [PARITY], calls, spends=300)
    search = Search(first, [wrong, right, Fixed("dear", 1e12, [], calls)])
    search.run()
    counts = list(search.counts.values())
    assert [(each.proposer, each.calls, each.wins) for each in counts] == [
        ("wrong", 2, 0),
        ("right", 2, 1),
        ("dear", 0, 0),
    ]
    # Trying a proposal is charged to its proposer too.
    assert counts[0].work > 2 * 700 and counts[1].work > 2 * 300 and counts[2].work == 0
    assert sum(each.work for each in counts) < first.budget.work


def test_a_proposer_that_has_more_is_asked_again_after_the_cheaper_ones(first, calls):
    eager = Fixed("eager", 100, [USELESS], calls, spends=5_000, again=3)
    assert Search(first, [eager, Fixed("once", 1_000, [], calls)]).run() is Stop.STUCK
    assert calls == ["eager", "once", "eager", "eager"]


def test_a_proposer_that_is_not_needed_is_never_called(first, calls):
    search = Search(first, [Fixed("needless", 10, [PARITY], calls, again=3)])
    assert search.run() is Stop.STUCK
    assert calls == []
